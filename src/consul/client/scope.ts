/** The fields that say where in a cluster an object lives. `client.in(inputs)` applies them. */
import * as f from "../../model/fields.ts";

export interface Scope {
  datacenter?: string;
  namespace?: string;
  partition?: string;
  token?: string;
}

/** `<partition>/<namespace>`, with the defaults spelt out. */
export const tenantOf = ({ partition, namespace }: Scope) => `${partition || "default"}/${namespace || "default"}`;

/** Splits an import ID that may begin with a datacenter or a partition. */
export function splitImportId(importId: string): [scope: string | undefined, id: string] {
  const [, scope, id] = /^(?:([^/]+)\/)?([^/]+)$/.exec(importId) ?? [];
  if (!id) throw new Error(`"${importId}" is not an import ID`);
  return [scope, id];
}

/** A namespace or partition name, for which none and `default` are the same. */
export const scopeName = (description: string) =>
  f
    .string(description)
    .since("Enterprise")
    .meaning((name) => name || "default");

export const partition = scopeName("The admin partition that holds it.")
  .replaces()
  .local()
  .inherited()
  .refersTo("AdminPartition", "name");

export const namespace = scopeName("The namespace that holds it.")
  .replaces()
  .local()
  .inherited()
  .refersTo("Namespace", "name");

export const datacenter = f
  .string("The datacenter that holds it. A new one defaults to the provider's, then the agent's.")
  .replaces()
  .local()
  .computed()
  .inherited();

export const token = f
  .string("An ACL token to use for this instead of the provider's.")
  .secret()
  .local()
  .deprecated("set the token on a provider instead.");
