/** What the types need beyond the general rule, by which an object is imported as the cluster has it. */
import type { Entries } from "../../../consul/kv/entry.ts";
import * as list from "../../../consul/kv/key-list.ts";
import * as prefix from "../../../consul/kv/prefix.ts";
import { asBag, asList, type Bag, mapValues } from "../../../model/value.ts";
import type { ImportId, SecretPlaces } from "../../../plugin/import/id.ts";
import { secretsIn } from "../../../plugin/import/secret-text.ts";
import { Secret } from "../../../plugin/secrets.ts";

/** An object as Terraform's state has it. */
export interface Declared {
  attributes: Bag;
  inputs: Bag;
  secret: SecretPlaces;
}

export interface TypeRules {
  /** Corrects the ID and the secret places, and adds to the inputs that the ID carries. */
  importId?(declared: Declared): Partial<ImportId>;
  /** Adds to the imported inputs what was too secret for the ID. */
  complete?(imported: Bag, declared: Declared): Bag;
  /** The inputs to compare with the cluster. */
  comparable?(inputs: Bag): Bag;
  /** Compares the inputs in the type's own way, and names what differs. */
  differences?(declared: Bag, live: Bag): string[];
}

export const JOB_SOURCE = ["jobspec", "json", "hcl2"];

/** Terraform marks a whole set when one value in it is sensitive. The paths in it are no secret, and stay readable. */
const valuesOnly = (secret: SecretPlaces, key: string): SecretPlaces =>
  secret[key] ? { ...secret, [key]: { value: true } } : secret;

function changedKeys(before: Entries, after: Entries): string[] {
  const differs = (path: string, [was, is] = [before.get(path), after.get(path)]) =>
    was?.value !== is?.value || (was?.flags !== undefined && was.flags !== (is?.flags ?? 0));
  const fate = (path: string) => (after.has(path) ? (before.has(path) ? "" : " (added)") : " (gone)");
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => differs(path))
    .map((path) => `key ${path}${fate(path)}`);
}

// The inputs have been normalized by the very fields that these types describe.
const keysIn = ({ keys }: Bag) => asList(keys) as list.Key[];
const asPrefix = (inputs: Bag) => inputs as Bag & prefix.Prefix;

const hasSecretDefault = (key: list.Key, { secret }: Declared): boolean =>
  key.default !== "" && (Boolean(secret.keys) || secretsIn(key.default, key.path).length > 0);

/** The state has the settings in both forms, of which an import takes the JSON. */
const twoForms: TypeRules = {
  importId: ({ secret }) =>
    secret.config || secret.configJson ? { secret: { ...secret, config: true, configJson: true } } : {},
  comparable: (inputs) => (inputs.configJson ? { ...inputs, config: undefined } : inputs),
};

export const typeRules: Record<string, TypeRules> = {
  "nomad.Job": {
    importId: ({ attributes: { id, namespace }, inputs }) => ({
      // The ID follows the job, also where `deregister_on_id_change` is off.
      id: `${id}@${namespace || "default"}`,
      inputs: mapValues(inputs, (value, key) => (JOB_SOURCE.includes(key) ? undefined : value)),
    }),
  },
  "nomad.Variable": {
    // The state does not have the items that `items_wo` wrote.
    differences: ({ items, itemsWoVersion }, live) => {
      const [was, is] = [asBag(items), asBag(live.items)];
      const changed = Object.keys({ ...was, ...is }).filter((key) => was[key] !== is[key]);
      return itemsWoVersion ? [] : changed.map((key) => `item ${key}`);
    },
  },
  "consul.AclAuthMethod": twoForms,
  "consul.CertificateAuthority": twoForms,
  "consul.CatalogEntry": {
    importId: ({ inputs: { node, services } }) => ({
      inputs: {
        node,
        services: asList(services)
          .map(asBag)
          .map(({ id, name }) => ({ id, name })),
      },
    }),
  },
  "consul.Keys": {
    importId(declared) {
      const keys = keysIn(declared.inputs).map((key) => ({
        ...key,
        flags: 0,
        // An entry with a name is written only if it has a value, which the import then replaces with the cluster's.
        value: key.name && key.value ? "?" : undefined,
        default: hasSecretDefault(key, declared) ? "" : key.default,
      }));
      return { inputs: { keys }, secret: valuesOnly(declared.secret, "keys") };
    },
    complete(imported, declared) {
      const withheld = keysIn(declared.inputs).filter((key) => hasSecretDefault(key, declared));
      const defaults = new Map(withheld.map((key) => [key.path, new Secret(key.default)]));
      const keys = keysIn(imported).map((key) =>
        defaults.has(key.path) ? { ...key, default: defaults.get(key.path) } : key,
      );
      return defaults.size > 0 ? { ...imported, keys } : imported;
    },
    differences: (declared, live) => changedKeys(list.entriesOf(keysIn(declared)), list.entriesOf(keysIn(live))),
  },
  "consul.KeyPrefix": {
    // Only the sensitive keys keep the form that they had, so that their secret marks still apply.
    importId({ inputs, secret }) {
      const { subkeys = {}, subkeyCollection = [] } = asPrefix(inputs);
      const listed = secret.subkeyCollection ? subkeyCollection.map(({ path }) => ({ path })) : [];
      const paths = new Set(listed.map(({ path }) => path));
      const isHeld = (path: string) => (secret.subkeys === true || asBag(secret.subkeys)[path]) && !paths.has(path);
      const mapped = mapValues(subkeys, (_, path) => (isHeld(path) ? "" : undefined));
      return {
        inputs: { subkeys: mapped, subkeyCollection: listed },
        secret: valuesOnly(secret, "subkeyCollection"),
      };
    },
    differences: (declared, live) =>
      changedKeys(prefix.entriesOf(asPrefix(declared)), prefix.entriesOf(asPrefix(live))),
  },
};
