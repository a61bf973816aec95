/** What follows from `since`: which server release a refused or dropped input needs. */

import { apiPath } from "./api.ts";
import { type Change, diff } from "./diff.ts";
import { causeOfType, Refusal } from "./errors.ts";
import type { Field, Fields } from "./field.ts";
import { formatPath } from "./path.ts";
import { asBag, type Bag, isZero } from "./value.ts";

/** Orders versions such as `1.9.7` and `1.10.0` by their numbers. */
export const compareVersions = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

/** A resource or a function. */
export interface Member {
  name: string;
  since?: string;
  inputs: Fields;
}

/** The part of a package that this file needs. */
interface Package {
  displayName: string;
  resources: Member[];
  lacking?(refusal: Refusal, member: Member): string[] | undefined;
}

/** An input that needs a newer release, or another edition, than what holds it. */
interface Need {
  /** Dots lead into objects and lists. */
  path: string;
  /** The same path in the API's names. */
  apiPath: string;
  since: string;
}

const fieldsInside = ({ traits: { shape } }: Field): Fields =>
  shape.kind === "object" ? shape.fields : "item" in shape ? fieldsInside(shape.item) : {};

/** Whether a server of the `outer` release can still lack what the `inner` one brings. */
function isBeyond(inner: string, outer: string): boolean {
  const [version = "", outerVersion = ""] = [inner, outer].map((since) => since.replace(/^Enterprise ?/, ""));
  const isOtherEdition = inner.startsWith("Enterprise") && !outer.startsWith("Enterprise");
  return isOtherEdition || compareVersions(version, outerVersion) > 0;
}

/** Every input that says which release it needs, the outer ones first. */
export function needsOf(fields: Fields): Need[] {
  return Object.entries(fields).flatMap(([path, field]) => {
    const [name, { since }] = [apiPath(path, field).join("."), field.traits];
    const inner = needsOf(fieldsInside(field)).filter((need) => !since || isBeyond(need.since, since));
    return [
      ...(since ? [{ path, apiPath: name, since }] : []),
      ...inner.map((need) => ({ ...need, path: `${path}.${need.path}`, apiPath: `${name}.${need.apiPath}` })),
    ];
  });
}

const release = ({ displayName }: Pick<Package, "displayName">, since: string) =>
  `${displayName} ${since}${/\d$/.test(since) ? " or newer" : ""}`;

/** Gives `Routes[0].ExternalSNI` and `routes.external_sni` one spelling. */
const folded = (path: string) => path.toLowerCase().replace(/_|\[.*?\]/g, "");

/** The next step after a refusal, if the server said that it does not know a field or an endpoint. */
export function releaseAdvice(pkg: Package, member: Member, error: unknown): string[] {
  const refusal = causeOfType(Refusal, error);
  const lack = refusal && pkg.lacking?.(refusal, member);
  if (!lack) return [];
  if (lack.length === 0) {
    const needed = member.since ? release(pkg, member.since) : `${pkg.displayName} Enterprise, or a newer release`;
    return [`${member.name} needs ${needed}.`];
  }
  const advice = lack.map((key) => {
    const isKey = ({ apiPath }: Need) => `.${folded(apiPath)}`.endsWith(`.${folded(key)}`);
    const own = needsOf(member.inputs).find(isKey);
    // An input that is JSON has no declarations of its own, but another resource may have the same field.
    const since = own?.since ?? pkg.resources.flatMap(({ inputs }) => needsOf(inputs)).find(isKey)?.since;
    return since
      ? `${own?.path ?? key} needs ${release(pkg, since)}.`
      : `Check the spelling of ${key}; it may need a newer ${pkg.displayName}.`;
  });
  return [...new Set(advice)];
}

/** Whether the values set an input that needs a release. An older server may accept that, and drop it silently. */
export function needsRelease(fields: Fields, values: Bag): boolean {
  return Object.entries(fields).some(([key, field]) => {
    const { local, since } = field.traits;
    if (local || values[key] === undefined) return false;
    if (since) return diff({ [key]: field }, {}, values).length > 0;
    const inside = fieldsInside(field);
    return !isZero(inside) && [values[key]].flat().some((item) => needsRelease(inside, asBag(item)));
  });
}

/** Describes a change that is left after a write, if its input needs a newer release. */
export function unstoredProblem(pkg: Package, fields: Fields, { path, kind }: Change): string | undefined {
  const dotted = `${path.filter((step) => typeof step === "string").join(".")}.`;
  const need = needsOf(fields).findLast((need) => dotted.startsWith(`${need.path}.`));
  return need && kind !== "delete" ? notStored(pkg, formatPath(path), need.since) : undefined;
}

export const notStored = (pkg: Pick<Package, "displayName">, input: string, since: string): string =>
  `${pkg.displayName} did not store ${input}. It needs ${release(pkg, since)}: upgrade the servers, or leave it out.`;
