/** Joins what Terraform's state says of one object with what the cluster says. */
import { type Fields, findFields, isKept } from "../../../model/field.ts";
import { minimal } from "../../../model/settle.ts";
import { asBag, type Bag, isZero, mapValues } from "../../../model/value.ts";
import { formatImportId, type ImportId } from "../../../plugin/import/id.ts";
import { withSecretMarks } from "../../../plugin/import/secret-marks.ts";
import { conceal, containsSecret, reveal } from "../../../plugin/secrets.ts";
import type { Found } from "../discover.ts";
import type { Reader } from "../reader.ts";
import type { Translation } from "./attributes.ts";
import { withOwnText } from "./jobs.ts";
import type { LinkList } from "./links.ts";
import type { Instance } from "./state.ts";
import { type Declared, type TypeRules, typeRules } from "./types.ts";

/** An instance that is to be read. */
export interface Candidate extends Declared {
  instance: Instance;
  translation: Translation;
  links: Record<string, LinkList>;
  /** Its region or datacenter, by the name of that property, where it is not the provider's. */
  elsewhere: Bag;
}

export interface Outcome extends Pick<Found, "inputs" | "whollySecret"> {
  /** The fields in which the cluster differs from the state. */
  differences: string[];
  warnings: string[];
}

export interface Taken extends Found, Outcome {}

/** Gives nothing for an object that is gone. */
export async function takeObject(candidate: Candidate, reader: Reader): Promise<Taken | undefined> {
  const { instance, translation, inputs, links } = candidate;
  const { resource } = translation;
  const rules = typeRules[`${reader.provider.pkg.name}.${resource.name}`] ?? {};
  const own = rules.importId?.(candidate) ?? {};
  const secret = own.secret ?? candidate.secret;
  const shortest = minimal(resource.inputs, inputs);
  const declared = conceal(resource.inputs, shortest, { like: [withSecretMarks(resource.inputs, shortest, secret)] });

  const importId: ImportId = {
    id:
      own.id ??
      resource.importIdOf?.({ ...inputs, id: String(instance.attributes?.id) }) ??
      String(instance.attributes?.id),
    inputs: { ...hintsOf(candidate, declared), ...shortened(resource.inputs, own.inputs), ...candidate.elsewhere },
    secret,
  };
  const read = await reader.read(resource, formatImportId(importId));
  if (!read) return undefined;
  const whollySecret = Object.keys(secret).filter((key) => secret[key] === true);
  const object = {
    id: importId.id,
    name: instance.label,
    resource,
    inputs: read.inputs,
    outputs: read.outputs,
    whollySecret,
  };

  const outcome =
    resource.name === "Job"
      ? await withOwnText(object, declared, reader)
      : await withUnread(object, candidate, declared, rules, reader);
  // The text that the import records may have Terraform's secrets in other places, under other names.
  const isOtherText = reveal(read.inputs.jobspec) !== inputs.jobspec;
  if (isOtherText && containsSecret([declared.jobspec, declared.hcl2])) importId.secret = { ...secret, jobspec: true };

  const mixed = Object.keys(links).filter((key) => links[key]?.own.length && links[key].attached.length);
  const warnings = [
    ...read.warnings,
    ...outcome.warnings,
    ...mixed.map((key) => `its ${key} also names links that attachments manage. Take each out of one of the two`),
  ];
  return { ...object, ...outcome, id: formatImportId(importId), warnings };
}

const shortened = (fields: Fields, inputs: Bag = {}): Bag =>
  mapValues(minimal(fields, inputs), (value, key) => (inputs[key] === undefined ? undefined : value));

/** Nomad says of a CSI volume only whether it has mount flags. */
const isUnread = (fields: Fields, key: string): boolean =>
  key === "mountFlags" || Boolean(fields[key] && isKept(fields[key]) && !key.endsWith("WoVersion"));

/** The inputs that the cluster cannot tell, and that an import ID may hold since they are no secret. */
function hintsOf({ translation: { resource }, links }: Candidate, declared: Bag): Bag {
  const unread = (fields: Fields, values: Bag): Bag =>
    mapValues(values, (value, key) => {
      const shape = fields[key]?.traits.shape;
      if (isUnread(fields, key)) return containsSecret(value) ? undefined : value;
      const inner = shape?.kind === "object" ? unread(shape.fields, asBag(value)) : {};
      return isZero(inner) ? undefined : inner;
    });
  // The ID itself has the name, and only another datacenter than the provider's needs saying.
  const { name, datacenter, ...options } = unread(resource.inputs, declared);
  return { ...options, ...mapValues(links, ({ own, attached }) => (own.length > 0 ? [...own, ...attached] : null)) };
}

/** The imported inputs, with the secrets that only the state has. */
async function withUnread(
  object: Found,
  candidate: Candidate,
  declared: Bag,
  rules: TypeRules,
  reader: Reader,
): Promise<Outcome> {
  const { resource } = object;
  const { translation, inputs, links } = candidate;
  const live = reveal(object.outputs);
  const carried: string[] = [];
  const carry = (fields: Fields, imported: Bag, known: Bag, wanted: Bag, path: string[]): Bag => ({
    ...imported,
    ...mapValues(wanted, (value, key) => {
      const { shape, secret, whenGiven } = fields[key]?.traits ?? {};
      if (!containsSecret(value) || whenGiven) return undefined;
      if (shape?.kind === "object" && !secret && asBag(value) === value) {
        return carry(shape.fields, asBag(imported[key]), asBag(known[key]), asBag(value), [...path, key]);
      }
      if (!(secret || isUnread(fields, key)) || !isZero(known[key])) return undefined;
      carried.push([...path, key].join("."));
      return value;
    }),
  });
  const program = carry(resource.inputs, object.inputs, live, declared, []);
  const writeOnly = findFields(resource.inputs, ({ traits }) => traits.writeOnly && traits.local)
    .map(([path]) => path)
    .filter((path) => `${path}Version`.split(".").reduce<unknown>((bag, key) => asBag(bag)[key], inputs));
  // An update of an imported CSI volume is refused until the program says what its secrets are.
  if (resource.inputs.secrets && !inputs.secretsWoVersion) program.secrets ??= {};

  // A list that is left wholly to attachments is theirs to answer for.
  const lists = mapValues(links, ({ own, attached }) =>
    own.length > 0 ? [...own, ...attached] : attached.length ? null : [],
  );
  const comparable = { ...(rules.comparable?.(inputs) ?? inputs), ...lists };
  const differences =
    rules.differences?.(inputs, live) ??
    (await reader.changes(object, comparable))
      .filter(({ path }) => !isUnread(resource.inputs, String(path[0])) && !/Wo(Version)?$/.test(path.join(".")))
      .filter(({ path }) => !carried.some((one) => path.join(".").startsWith(one)))
      .map(({ path }) => translation.spelled(path));
  return {
    inputs: program,
    differences,
    warnings: [
      ...carried.map(
        (path) => `the cluster does not reveal ${path}, so the first \`pulumi up\` takes it in with an update`,
      ),
      ...writeOnly.map((path) => `Terraform's state does not have the write-only ${path}. Add it to the program`),
    ],
  };
}
