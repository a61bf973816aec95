/** Policies for the Nomad Autoscaler. */
import * as f from "../../../../model/fields.ts";
import { block } from "../block.ts";
import { freeForm } from "../free-form.ts";

const policy = {
  enabled: f.boolean("Whether the autoscaler may act on it.").assumed(true),
  policy: freeForm("The autoscaler's own settings.").keepsZero(),
};

const serverSet = ["ID", "Namespace", "Target", "Type", "CreateIndex", "ModifyIndex"];

export const scaling = block(
  "Scaling",
  "The bounds of a group's count, and how an autoscaler moves it.",
  {
    min: f.integer("The lowest count; the group's `count` if left out.").keepsZero(),
    max: f.integer("The highest count.").required(),
    ...policy,
  },
  { write: (body) => ({ ...body, Type: "horizontal" }), serverSet },
);

export const taskScaling = block(
  "TaskScaling",
  "How an autoscaler sizes one of a task's resources. Needs Nomad Enterprise.",
  {
    name: f.enumeration("The resource.", ["cpu", "mem"]).required(),
    min: f.integer("The least that it may recommend.").keepsZero(),
    max: f.integer("The most that it may recommend.").keepsZero(),
    ...policy,
  },
  {
    write: ({ Name, ...body }) => ({ ...body, Type: `vertical_${Name}` }),
    read: (object) => ({ ...object, Name: String(object.Type).replace("vertical_", "") }),
    serverSet,
  },
);
