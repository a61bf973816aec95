/** What the objects that live in a namespace share. */
import * as f from "../../model/fields.ts";

export const namespaceField = f
  .string("The namespace that holds it.")
  .default("default")
  .replaces()
  .refersTo("Namespace", "name");

export const namespaceFilter = { namespace: f.string("The namespace to look in; `*` is all of them.").default("*") };

/** Splits `<id>@<namespace>` at the last `@`, since an ID may hold one too. */
export function splitNamespace(importId: string): { id: string; namespace: string } {
  const [, id, namespace] = /^(.+)@([^@]+)$/s.exec(importId) ?? [];
  if (!id || !namespace) throw new Error("it needs both an ID and a namespace");
  return { id, namespace };
}
