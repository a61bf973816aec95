/** Joins what Terraform's state says of one object with what the cluster says. */
import { type Field, type Fields, findFields, isKept } from "../../../model/field.ts";
import { isUnder } from "../../../model/path.ts";
import { minimal } from "../../../model/spelling.ts";
import { type Bag, mapValues } from "../../../model/value.ts";
import { formatImportId, type ImportId } from "../../../plugin/import/id.ts";
import { withSecretMarks } from "../../../plugin/import/secret-marks.ts";
import { conceal, containsSecret, reveal } from "../../../plugin/secrets.ts";
import type { Importable } from "../object.ts";
import type { Reader } from "../reader.ts";
import type { Translation } from "./attributes.ts";
import { withOwnText } from "./jobs.ts";
import type { LinkList } from "./links.ts";
import type { Outcome } from "./outcome.ts";
import type { Instance } from "./state.ts";
import { type Declared, type TypeRules, typeRules } from "./types.ts";
import { MOUNT_FLAGS, unreadOptions, withUnread } from "./unread.ts";

/** An instance that is to be read. */
export interface Candidate extends Declared {
  instance: Instance;
  translation: Translation;
  links: Record<string, LinkList>;
  /** The object's region or datacenter, by the name of that property, if it is not the provider's. */
  elsewhere: Bag;
}

export interface ImportableInstance extends Importable, Outcome {}

/** Gives nothing for an object that is gone. */
export async function readCandidate(candidate: Candidate, reader: Reader): Promise<ImportableInstance | undefined> {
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
      : { ...withUnread(object, inputs, declared), differences: await differencesOf(object, candidate, rules, reader) };
  // The text that the import records may have Terraform's secrets in other places, under other names.
  const isOtherText = reveal(read.inputs.jobspec) !== inputs.jobspec;
  if (isOtherText && containsSecret([declared.jobspec, declared.hcl2])) importId.secret = { ...secret, jobspec: true };

  const mixed = Object.keys(links).filter((key) => links[key]?.own.length && links[key].attached.length);
  const warnings = [
    ...read.warnings,
    ...outcome.warnings,
    ...mixed.map((key) => `its ${key} also names links that attachments manage. Take each out of one of the two`),
  ];
  const program = rules.complete?.(outcome.inputs, candidate) ?? outcome.inputs;
  return { ...object, ...outcome, inputs: program, id: formatImportId(importId), warnings };
}

const shortened = (fields: Fields, inputs: Bag = {}): Bag =>
  mapValues(minimal(fields, inputs), (value, key) => (inputs[key] === undefined ? undefined : value));

function hintsOf({ translation: { resource }, links }: Candidate, declared: Bag): Bag {
  // The ID already has the name, and the datacenter is given only if it is not the provider's.
  const { name, datacenter, ...options } = unreadOptions(resource.inputs, declared);
  return { ...options, ...mapValues(links, ({ own, attached }) => (own.length > 0 ? [...own, ...attached] : null)) };
}

/** The fields in which the cluster differs from the state, of those that it reveals. */
async function differencesOf(
  object: Importable,
  candidate: Candidate,
  rules: TypeRules,
  reader: Reader,
): Promise<string[]> {
  const { translation, inputs, links } = candidate;
  if (rules.differences) return rules.differences(inputs, reveal(object.outputs));
  // A list that only attachments manage is compared by them, and not by its holder.
  const lists = mapValues(links, ({ own, attached }) =>
    own.length === 0 && attached.length > 0 ? null : [...own, ...attached],
  );
  const changes = await reader.changes(object, { ...(rules.comparable?.(inputs) ?? inputs), ...lists });
  const isHidden = (field: Field) => isKept(field) || (field.traits.secret && !field.traits.whenGiven);
  const hidden = [...findFields(object.resource.inputs, isHidden).map(([path]) => path), MOUNT_FLAGS];
  return changes
    .filter(({ path }) => !hidden.some((one) => isUnder(path, one.split("."))))
    .map(({ path }) => translation.spelled(path));
}
