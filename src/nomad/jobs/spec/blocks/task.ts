import * as f from "../../../../model/fields.ts";
import { asBag, asList, type Bag, isZero } from "../../../../model/value.ts";
import { block } from "../block.ts";
import { driverProblem, drivers } from "../drivers/index.ts";
import { label, named } from "../kinds.ts";
import { consul, identity, secrets, vault } from "./access.ts";
import { artifact, dispatchPayload, template } from "./files.ts";
import { placement } from "./placement.ts";
import { restart } from "./policies.ts";
import { processFields } from "./process.ts";
import { taskScaling } from "./scaling.ts";
import { services } from "./service.ts";
import { csiPlugin } from "./storage.ts";

const lifecycle = block("Lifecycle", "When a task runs, relative to its group's main tasks.", {
  hook: f.enumeration("The moment at which it starts.", ["prestart", "poststart", "poststop"]).required(),
  sidecar: f.boolean("Keep it running as long as the main tasks, rather than run it once."),
});

const action = block("Action", "A command that operators can run inside a task.", {
  name: label("The name by which it is run."),
  command: f.string("The program.").required(),
  args: f.stringList("Its arguments.").keepsZero(),
});

const schedule = block("Schedule", "The times of day at which a task runs. Needs Nomad Enterprise.", {
  cron: block("ScheduleCron", "A daily window.", {
    start: f.string("When it opens, as a cron expression."),
    end: f.string("When it closes, as a minute and an hour."),
    timezone: f.string("The time zone of both, such as `Europe/Oslo`."),
  }).required(),
});

const isForNomad = (identity: unknown) => (asBag(identity).Name ?? "default") === "default";

/** The API keeps the identity for Nomad itself apart from the others. */
const splitIdentities = ({ Identities, ...body }: Bag): Bag => ({
  ...body,
  Identity: asList(Identities).find(isForNomad),
  Identities: asList(Identities).filter((identity) => !isForNomad(identity)),
});

/** Every stored task has an identity for Nomad, which is worth showing only if something is set on it. */
function joinIdentities({ Identity, Identities, ...object }: Bag): Bag {
  const { Name: _, Audience, ...settings } = asBag(Identity);
  const own = String(Audience) === "nomadproject.io" ? settings : { ...settings, Audience };
  return { ...object, Identities: [...(Object.values(own).every(isZero) ? [] : [own]), ...asList(Identities)] };
}

export const task = block(
  "Task",
  "One program, run by a driver.",
  {
    name: label("Its name within the group."),
    driver: f.string(
      "The driver that runs it, with its settings in `config`. Five drivers also have typed properties.",
    ),
    ...drivers,
    ...processFields,
    ...placement,
    leader: f.boolean("Stop the group's other tasks when this one ends."),
    kind: f.string("Its part in the service mesh, such as `connect-proxy:<service>`. Nomad sets this as needed."),
    lifecycle,
    restart: restart.api("RestartPolicy"),
    services,
    templates: f.list("The files to render for it.", template),
    artifacts: f.list("The files to download for it.", artifact),
    dispatchPayload,
    identities: named("Its workload identities.", identity).validate((identities) =>
      identities.filter(({ name }) => !name || name === "default").length > 1
        ? 'may have only one identity that has no name or is named "default"'
        : undefined,
    ),
    vault,
    consul,
    secrets,
    actions: named("The commands that operators can run in it.", action),
    scalings: named("How an autoscaler sizes its resources.", taskScaling).api("ScalingPolicies"),
    csiPlugin,
    schedule: schedule.since("Enterprise 1.8"),
  },
  { write: splitIdentities, read: joinIdentities },
).validate(driverProblem);
