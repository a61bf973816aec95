import { own } from "../../model/value.ts";
import { SourceError } from "../source.ts";
import { type Call, callsIn, type FieldUse } from "./calls.ts";
import { parseTaskTemplate, type TaskTemplate } from "./parse.ts";

/** One thing that a template reads from outside its task. */
export interface Read {
  /**
   * A Nomad variable, a Consul key, a secret that only the client sees (from Vault, or a certificate's key), or
   * whatever a file or a plugin on the client gives.
   */
  readonly kind: "variable" | "key" | "secret" | "client";
  /** The function that reads it, such as `nomadVar`. */
  readonly function: string;
  /** The path, without what follows `@` or `?`. It is `undefined` if the template computes it. */
  readonly path: string | undefined;
  /** A variable's namespace, if the template names one. Otherwise it is the job's. */
  readonly namespace?: string;
  /** A variable's region or a key's datacenter, namespace or partition, if the template names one. */
  readonly elsewhere?: string;
  /** The path is a prefix, under which the function lists. */
  readonly isPrefix: boolean;
  /** The task does not start until the object exists. `nomadVarExists` and `keyOrDefault` do not wait. */
  readonly waits: boolean;
  /** The read is in a branch, a loop or a definition, so it may never run. */
  readonly isConditional: boolean;
  /** The items that the template takes from a variable by name. */
  readonly items: readonly FieldUse[];
  /** Its offset in the template's text. */
  readonly at: number;
}

const READERS: Record<string, { kind: Read["kind"]; waits?: true; isPrefix?: true }> = {
  nomadVar: { kind: "variable", waits: true },
  nomadVarExists: { kind: "variable" },
  nomadVarList: { kind: "variable", isPrefix: true },
  nomadVarListSafe: { kind: "variable", isPrefix: true, waits: true },
  key: { kind: "key", waits: true },
  keyExists: { kind: "key" },
  keyOrDefault: { kind: "key" },
  ls: { kind: "key", isPrefix: true },
  tree: { kind: "key", isPrefix: true },
  safeLs: { kind: "key", isPrefix: true, waits: true },
  safeTree: { kind: "key", isPrefix: true, waits: true },
  secret: { kind: "secret", waits: true },
  secrets: { kind: "secret", isPrefix: true },
  pkiCert: { kind: "secret", waits: true },
  caLeaf: { kind: "secret", waits: true },
  file: { kind: "client", waits: true },
  plugin: { kind: "client" },
};

/** What a variable offers besides its items. */
const VARIABLE_METHODS = new Set(["Keys", "Values", "Tuples", "Metadata", "Parent", "ItemsMap"]);

/**
 * What a task's template calls, in the order of its text. Gives `undefined` where that cannot be known: the template
 * does not parse, or it is a file on the client (`source`).
 */
export function callsOf(template: TaskTemplate): Call[] | undefined {
  if (!template.EmbeddedTmpl) return undefined;
  try {
    return callsIn(parseTaskTemplate(template));
  } catch (error) {
    if (error instanceof SourceError) return undefined;
    throw error;
  }
}

export const readsAmong = (calls: readonly Call[]): Read[] => calls.flatMap((call) => readOf(call) ?? []);

function readOf({ name, args, at, isConditional, fields }: Call): Read | undefined {
  const reader = own(READERS, name);
  if (!reader) return undefined;
  const { kind, waits = false, isPrefix = false } = reader;
  const items = name === "nomadVar" ? fields.filter((field) => !VARIABLE_METHODS.has(field.name)) : [];
  const query = args.length === 0 ? "" : args[0];
  const place = query === undefined ? { path: undefined } : placeOf(kind, query);
  return { kind, function: name, ...place, isPrefix, waits, isConditional, items, at };
}

/** consul-template takes `path@namespace.region` for a variable, and `key?ns=name@datacenter` for a key. */
function placeOf(kind: Read["kind"], query: string): Pick<Read, "path" | "namespace" | "elsewhere"> {
  if (kind === "key") {
    const [, path = "", elsewhere] = /^\/?([^@?]*)(.+)?$/s.exec(query) ?? [];
    return { path, elsewhere };
  }
  if (kind !== "variable") return { path: query };
  const [path = "", scope] = query.trim().split("@");
  const [namespace, elsewhere] = scope?.split(".") ?? [];
  return { path: path.split("/").filter(Boolean).join("/"), namespace, elsewhere };
}
