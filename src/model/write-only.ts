/** A secret input's second form, which stays out of the outputs: `<name>Wo`, and `<name>WoVersion` to say that it changed. */
import type { Field } from "./field.ts";
import * as f from "./fields.ts";
import { asBag, isZero } from "./value.ts";

type Pair<N extends string, T> = Record<`${N}Wo`, Field<T, "optional">> &
  Record<`${N}WoVersion`, Field<number, "optional">>;

/** Declares the two inputs. `value` gives the first one's type. */
export const writeOnlyForm = <N extends string, T>(name: N, value: Field<T, "optional">) =>
  ({
    [`${name}Wo`]: value
      .describe(`${value.traits.description} It is instead of \`${name}\`, and is kept out of the outputs.`)
      .secret()
      .writeOnly()
      .local()
      .addition(),
    [`${name}WoVersion`]: f
      .integer(`Raise it when \`${name}Wo\` changes, which is never compared.`)
      .local()
      .addition()
      .validate((version) => (version >= 1 ? undefined : "must be 1 or more")),
    // The compiler widens a computed key to `string`.
  }) as Pair<N, T>;

/** Checks the rules between the two forms, among the values of one object. */
export function checkWriteOnly(name: string, object: object | undefined) {
  const [plain, hidden, version] = ["", "Wo", "WoVersion"].map((suffix) => !isZero(asBag(object)[name + suffix]));
  return [
    plain && hidden && `${name} and ${name}Wo exclude each other`,
    hidden !== version && `${name}Wo and ${name}WoVersion need each other`,
  ];
}
