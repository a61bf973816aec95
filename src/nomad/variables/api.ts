/** What the resources and the function for Nomad variables share. */

import { hash } from "node:crypto";
import { ignoring } from "../../http/errors.ts";
import { path } from "../../http/path.ts";
import { oncePerRun } from "../../http/per-run.ts";
import * as f from "../../model/fields.ts";
import { canonicalJson } from "../../model/json.ts";
import { withUnmodelled } from "../../model/unmodelled.ts";
import { asBag, isZero } from "../../model/value.ts";
import type { NomadClient } from "../client/client.ts";
import { findReplicated } from "../client/replication.ts";
import { namespaceUrl } from "../cluster/governance.ts";

export type Items = Record<string, string>;

export interface ApiVariable {
  Path: string;
  Namespace: string;
  /** A variable that was created as a lock may have no items. */
  Items?: Items;
  Lock?: object | null;
  ModifyIndex: number;
}

interface VariableAddress {
  path: string;
  namespace: string;
}

export const variablePath = f
  .string("The variable's path, such as `nomad/jobs/web`.")
  .required()
  .replaces()
  .validate((text) => {
    if (!/^[\w~/-]{1,128}$/.test(text)) return "must be 1 to 128 letters, digits, or characters from -_~/";
    if (/^\/|\/\//.test(text)) return 'cannot start with "/" or hold "//"';
    const isReserved = /^nomad(\/|$)/.test(text) && !/^nomad\/((jobs|sentinel)(\/|$)|job-templates\/.)/.test(text);
    return isReserved
      ? "can only be under nomad/ as nomad/jobs[/…], nomad/sentinel[/…] or nomad/job-templates/…"
      : undefined;
  });

export const variableUrl = (variable: { path: string }): string => path`/v1/var/${variable.path.split("/")}`;

export const findVariable = (client: NomadClient, variable: VariableAddress) =>
  client.find<ApiVariable>(variableUrl(variable), { query: { namespace: variable.namespace } });

/**
 * Changes some items and keeps the rest, whoever else is writing. A variable that is left with none is removed. Returns
 * the variable's new modify index, if that is known.
 */
export function editItems(
  client: NomadClient,
  variable: VariableAddress,
  edit: (items: Items) => Promise<Items> | Items,
  lookUp?: () => Promise<unknown>,
) {
  const { namespace } = variable;
  return client.exclusively(variableName(variable), async () => {
    let refusedIndex: number | undefined;
    while (true) {
      const live = await findVariable(client, variable);
      const { Items: before = {}, ModifyIndex: cas = 0 } = live ?? {};
      const after = await edit(before);
      if (canonicalJson(after) === canonicalJson(before)) return cas;
      // Index 0 stands for "absent". A variable can be absent again after others have created and removed it.
      if (cas > 0 && cas === refusedIndex) throw new Error("Nomad refuses the write. Is the variable held as a lock?");
      if (cas === 0) await requireNamespace(client, namespace);

      const edited = withUnmodelled({}, { Namespace: namespace, Items: after }, live, /^Lock$/);
      const [method, body] = isZero(after) ? ["DELETE"] : ["PUT", edited];
      const request = client.request(method, variableUrl(variable), { body, query: { namespace, cas }, lookUp });
      const reply = await request.catch(ignoring(409));
      if (reply) return modifyIndexOf(reply.body);
      refusedIndex = cas;
    }
  });
}

export const modifyIndexOf = (variable: unknown): number | undefined =>
  Number(asBag(variable).ModifyIndex) || undefined;

const namespaces = oncePerRun<void>();

/** Nomad 1.11.3 would store a variable in a missing namespace, where no job could ever read it. */
export const requireNamespace = (client: NomadClient, name: string) =>
  namespaces(client, name, async () => {
    if (
      name === "default" ||
      (await findReplicated(client, namespaceUrl(name)).catch((error) => ignoring(403)(error) ?? true))
    )
      return;
    throw new Error(`there is no namespace "${name}". Make it with a Namespace, and pass that Namespace's name.`);
  });

const MAX_BYTES = 64 * 1024;

export const sizeProblem = (items: Items) =>
  Buffer.byteLength(Object.entries(items).flat().join("")) > MAX_BYTES &&
  "the keys and values are over Nomad's limit of 64 KiB for one variable";

export const variableId = ({ path, namespace }: VariableAddress): string => `${path}@${namespace}`;

export const variableName = (variable: VariableAddress): string => `variable ${variableId(variable)}`;

/** The keys of a variable are as secret as its values. */
export const keyDigest = (key: string): string => hash("sha256", key);

export const itemName = (variable: VariableAddress, key: string): string =>
  `${variableName(variable)} item ${keyDigest(key)}`;
