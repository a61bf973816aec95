/** The summary of a job that `Job` and `getJob` both give. */
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { asBag } from "../../model/value.ts";
import type { LiveJob } from "./api.ts";
import { mapGroups } from "./content.ts";

const updateStrategies = f
  .single("How new versions are rolled out.", {
    autoRevert: f.boolean("Whether a failed deployment goes back to the last stable version."),
    canary: f.integer("How many canaries a new version starts with."),
    healthCheck: f.string("What decides that an allocation is healthy."),
    healthyDeadline: f.nanoseconds("How long an allocation has to become healthy."),
    maxParallel: f.integer("How many allocations are replaced at once."),
    minHealthyTime: f.nanoseconds("How long an allocation must stay healthy to count."),
    stagger: f.nanoseconds("The pause between sets of allocations."),
  })
  .api("Update");

export const summary = {
  type: f.string("The scheduler type: `service`, `batch`, `system` or `sysbatch`."),
  region: f.string("The region that holds the job."),
  datacenters: f.stringList("The datacenters that it may run in."),
  priority: f.integer("Its scheduling priority."),
  allAtOnce: f.boolean("Whether it is placed either whole or not at all."),
  parentId: f.string("The ID of the job that launched it, if any."),
  status: f.string("`pending`, `running` or `dead`."),
  statusDescription: f.string("Nomad's comment on the status."),
  stop: f.boolean("Whether it has been stopped."),
  stable: f.boolean("Whether this version was deployed successfully."),
  version: f.integer("The number of its current version."),
  submitTime: f.string("When this version was submitted, in nanoseconds since 1970."),
  createIndex: f.integer("The Raft index at which it was created."),
  constraints: f.objectList("The constraints on the whole job.", {
    ltarget: f.string("The attribute that is tested.").api("LTarget"),
    operand: f.string("The test."),
    rtarget: f.string("The value that it is tested against.").api("RTarget"),
  }),
  // A job without updates has a block of zeros, and programs index it.
  updateStrategies: updateStrategies.keepsZero(),
  periodicConfigs: f
    .single("The schedule of a periodic job.", {
      enabled: f.boolean("Whether it is launched on this schedule."),
      prohibitOverlap: f.boolean("Whether a launch waits for the previous one to end."),
      spec: f.string("The cron expression, when the job gives it as `cron`."),
      specType: f.string("The syntax of the schedule."),
      timezone: f.string("The time zone of the schedule.").api("TimeZone"),
    })
    .api("Periodic"),
  taskGroups: f.objectList("Its task groups.", {
    name: f.string("The group's name."),
    count: f.integer("How many allocations it has."),
    meta: f.stringMap("The group's metadata."),
    updateStrategies,
    tasks: f.objectList("Its tasks.", {
      name: f.string("The task's name."),
      driver: f.string("The driver that runs it."),
      meta: f.stringMap("The task's metadata."),
      volumeMounts: f.objectList("The volumes that it mounts.", {
        volume: f.string("The volume's name in the group."),
        destination: f.string("Where it is mounted."),
        readOnly: f.boolean("Whether the mount is read-only."),
      }),
    }),
    volumes: f.objectList("The volumes that it asks for, by name.", {
      name: f.string("The volume's name in the group."),
      type: f.string("`host` or `csi`."),
      source: f.string("The name or ID of the volume in the cluster."),
      readOnly: f.boolean("Whether it is claimed read-only."),
    }),
  }),
};

export function summarize(job: LiveJob) {
  const listed = mapGroups(job, (group) => {
    const volumes = asBag(group.Volumes);
    return {
      ...group,
      Volumes: Object.keys(volumes)
        .sort()
        .map((name) => volumes[name]),
    };
  });
  return fromApi(summary, listed);
}
