/** How a driver's settings are declared. */
import type { Field, Fields } from "../../../../model/field.ts";
import * as f from "../../../../model/fields.ts";
import { mapValues } from "../../../../model/value.ts";

/** A driver's settings, or a block among them, whose SDK type is `JobSpec<name>`. Each value is sent as it is given. */
export const settings = <F extends Fields>(name: string, description: string, fields: F) =>
  f.object(description, mapValues(fields, (field) => field.keepsZero()) as F).sharedTypeName(`JobSpec${name}`);

/** A setting's name in `config`: `networkMode` is `network_mode`, unless the field names itself. */
export const configName = (key: string, { traits }: Field): string =>
  traits.api ?? key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A rule for a text. The client fills in `${…}` first, so a text that has one is not checked. */
export const unlessInterpolated = (isValid: (text: string) => boolean, problem: string) => (text: string) =>
  text === "" || /[$%]\{/.test(text) || isValid(text) ? undefined : problem;

export const requiredText = (description: string) =>
  f
    .string(description)
    .required()
    .validate((text) => (text === "" ? "must not be empty" : undefined));

export const count = (description: string) =>
  f.integer(description).validate((number) => (number < 0 ? "must not be negative" : undefined));

export const capabilities = {
  capAdd: f.stringList("Linux capabilities to grant, among those that the client allows."),
  capDrop: f.stringList("Linux capabilities to take away."),
};
