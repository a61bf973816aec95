import * as f from "../../../../model/fields.ts";
import { freeForm } from "../free-form.ts";
import { duration, exactDuration } from "../kinds.ts";
import { logs, resources } from "./resources.ts";
import { volumeMounts } from "./storage.ts";

/** What an ordinary task and a Connect proxy's task have in common. */
export const processFields = {
  config: freeForm("The driver's settings."),
  user: f.string("The user that it runs as."),
  env: f.stringMap("Its environment variables."),
  meta: f.stringMap("Free-form labels, on top of those of the group and job."),
  resources,
  logs,
  volumeMounts,
  killSignal: f.string("The signal that asks it to stop."),
  killTimeout: exactDuration("How long it has to stop before it is killed.").assumed("5s"),
  shutdownDelay: duration("The pause between withdrawing its services and asking it to stop."),
};
