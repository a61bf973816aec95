/** Inputs that only Terraform's state has. Options go into the import ID, and secrets only into the program. */
import { type Field, type Fields, findFields, isKept } from "../../../model/field.ts";
import { graft } from "../../../model/path.ts";
import { asBag, type Bag, isZero } from "../../../model/value.ts";
import { containsSecret, reveal } from "../../../plugin/secrets.ts";
import type { Importable } from "../object.ts";

/** Nomad says only whether a CSI volume has mount flags, and not which. */
export const MOUNT_FLAGS = "mountOptions.mountFlags";

const pathsOf = (fields: Fields, test: (field: Field) => unknown) => findFields(fields, test).map(([path]) => path);
const valueAt = (bag: Bag, path: string) => path.split(".").reduce<unknown>((value, key) => asBag(value)[key], bag);
const withValues = (target: Bag, source: Bag, paths: string[]): Bag =>
  paths.reduce((bag, path) => asBag(graft(bag, source, path.split("."))), target);

/** The version of a write-only input means nothing without its value, which the state lacks. */
const keptIn = (fields: Fields) => [
  ...pathsOf(fields, isKept).filter((path) => !path.endsWith("WoVersion")),
  MOUNT_FLAGS,
];

/** The state's inputs that the cluster does not reveal, and that are not secret. */
export function unreadOptions(fields: Fields, declared: Bag): Bag {
  const isOption = (path: string, value = valueAt(declared, path)) => value !== undefined && !containsSecret(value);
  return withValues(
    {},
    declared,
    keptIn(fields).filter((path) => isOption(path)),
  );
}

/** The imported inputs, with the secrets that the cluster does not reveal. `declared` is `inputs` with secret marks. */
export function withUnread({ resource, inputs: imported, outputs }: Importable, inputs: Bag, declared: Bag) {
  const fields = resource.inputs;
  const secrets = pathsOf(fields, ({ traits }) => traits.secret && !traits.whenGiven);
  const unreadSecrets = [...new Set([...secrets, ...keptIn(fields)])].filter(
    (path) => containsSecret(valueAt(declared, path)) && isZero(valueAt(reveal(outputs), path)),
  );
  const { unreadMaps = [], others = [] } = Object.groupBy(unreadSecrets, (path) =>
    fields[path]?.traits.shape.kind === "map" ? "unreadMaps" : "others",
  );
  const writeOnly = pathsOf(fields, ({ traits }) => traits.writeOnly && traits.local).filter((path) =>
    valueAt(inputs, `${path}Version`),
  );
  // An update of an imported CSI volume is refused until the program says what its secrets are.
  const noSecrets = fields.secrets && !inputs.secretsWoVersion ? { secrets: {} } : {};
  return {
    inputs: withValues({ ...imported, ...noSecrets }, declared, unreadSecrets),
    unreadMaps,
    warnings: [
      ...others.map(
        (path) => `the cluster does not reveal ${path}, so the first \`pulumi up\` takes it in with an update`,
      ),
      ...writeOnly.map((path) => `Terraform's state does not have the write-only ${path}. Add it to the program`),
    ],
  };
}
