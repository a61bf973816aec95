import type { ValueOf } from "../../../../model/field.ts";
import * as f from "../../../../model/fields.ts";
import { SERVER_FIELDS } from "../../api.ts";
import { block } from "../block.ts";
import { label, named } from "../kinds.ts";
import { secrets, vault } from "./access.ts";
import { group } from "./group.ts";
import { placement, spreads } from "./placement.ts";
import { migrate, reschedule, update } from "./policies.ts";

const periodic = block(
  "Periodic",
  "Launches a batch job on a schedule.",
  {
    crons: f.stringList("Cron expressions. It is launched whenever any of them matches.").api("Specs"),
    cron: f.string("A single cron expression: the older form of `crons`.").api("Spec"),
    timeZone: f.string("The time zone of the expressions, such as `Europe/Oslo`.").assumed("UTC"),
    prohibitOverlap: f.boolean("Skip a launch while the last one is still running."),
    enabled: f.boolean("Whether launches happen at all.").assumed(true),
  },
  { write: (body) => ({ ...body, SpecType: "cron" }), serverSet: ["SpecType"] },
);

const parameterized = block("Parameterized", "Makes a batch job a template that runs each time it is dispatched.", {
  payload: f
    .enumeration("Whether a dispatch carries a payload.", ["optional", "required", "forbidden"])
    .assumed("optional"),
  metaRequired: f.stringList("The metadata keys that a dispatch must give.").keepsZero(),
  metaOptional: f.stringList("The metadata keys that a dispatch may give.").keepsZero(),
});

const region = block("Region", "One of the regions of a multi-region job.", {
  name: label("The region's name."),
  count: f.integer("The count here of the groups whose own count is 0.").keepsZero(),
  datacenters: f.stringList("The datacenters to use here."),
  nodePool: f.string("The node pool to use here."),
  meta: f.stringMap("Labels for this region, on top of the job's."),
});

const multiregion = block("Multiregion", "Deploys a job to several regions. Needs Nomad Enterprise.", {
  strategy: block("MultiregionStrategy", "How a rollout moves through the regions.", {
    maxParallel: f.integer("How many regions deploy at a time; all if left out."),
    onFailure: f.enumeration("Which regions fail with one that does; those after it if left out.", [
      "fail_all",
      "fail_local",
    ]),
  }),
  regions: named("The regions, in the order of the rollout.", region),
});

const link = block("Link", "A link on the job's page.", {
  label: f.string("The text to show."),
  url: f.string("Where it leads.").api("Url"),
});

const ui = block("Ui", "What Nomad's web interface shows about a job.", {
  description: f.string("A description, in Markdown."),
  links: f.list("Links to related pages.", link),
});

export const job = block(
  "",
  "A Nomad job, in the words of the HCL job specification.",
  {
    id: label("The job's ID, unique within its namespace."),
    name: f.string("The name to show; the ID if left out."),
    type: f.enumeration("The scheduler that places it.", ["service", "batch", "system", "sysbatch"]).assumed("service"),
    namespace: f.string("The namespace that it is in.").assumed("default"),
    region: f.string("The region that it runs in; that of the provider or its server if left out."),
    datacenters: f.stringList("The datacenters that it may use. `*` is a wildcard.").assumed(["*"]),
    nodePool: f.string("The node pool that it may use.").assumed("default"),
    priority: f.integer("Its rank when jobs compete for room. Higher wins.").assumed(50),
    allAtOnce: f.boolean("Place either all of its allocations or none."),
    meta: f.stringMap("Free-form labels, which tasks also find in their environment."),
    groups: named("The groups of tasks to run.", group)
      .validate((groups) => (groups.length === 0 ? "must not be empty" : undefined))
      .required()
      .api("TaskGroups"),
    ...placement,
    spreads,
    update,
    migrate,
    reschedule,
    periodic: periodic.keepsZero(),
    parameterized: parameterized.keepsZero().api("ParameterizedJob"),
    multiregion: multiregion.keepsZero(),
    ui: ui.keepsZero().api("UI").since("1.8"),
    vault,
    secrets,
  },
  { serverSet: [...SERVER_FIELDS, "ParentID", "Dispatched", "DispatchIdempotencyToken", "Payload"] },
);

export type JobSpec = ValueOf<typeof job>;
export type Group = JobSpec["groups"][number];
export type Task = NonNullable<Group["tasks"]>[number];
export type Service = NonNullable<Group["services"]>[number];
