import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { exactDuration, keyed, label, named } from "../kinds.ts";
import { consul, secrets, vault } from "./access.ts";
import { network } from "./network.ts";
import { placement, spreads } from "./placement.ts";
import { disconnect, migrate, reschedule, restart, update } from "./policies.ts";
import { scaling } from "./scaling.ts";
import { services } from "./service.ts";
import { ephemeralDisk, volume } from "./storage.ts";
import { task } from "./task.ts";

export const group = block(
  "Group",
  "Tasks that run together on one node. Each running copy is an allocation.",
  {
    name: label("Its name within the job."),
    count: f.integer("How many allocations to run. If left out, it starts at `scaling.min`, or else 1.").keepsZero(),
    tasks: named("The programs to run. Only a group with a gateway can do without.", task),
    meta: f.stringMap("Free-form labels, on top of the job's."),
    ...placement,
    spreads,
    networks: f.list("The network that its tasks share.", network),
    services,
    volumes: keyed("The volumes that its tasks can mount.", volume),
    ephemeralDisk,
    update,
    migrate,
    restart: restart.api("RestartPolicy"),
    reschedule: reschedule.api("ReschedulePolicy"),
    disconnect: disconnect.since("1.8"),
    scaling,
    shutdownDelay: exactDuration("The pause between withdrawing its services and stopping its tasks."),
    maxRunDuration: exactDuration("How long an allocation of a batch job may run before it is killed.").since("2.0.3"),
    consul,
    vault,
    secrets,
  },
  { obsolete: ["PreventRescheduleOnLost"] },
);
