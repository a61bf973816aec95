/** What the resources and the function for Nomad variables share. */
import { path } from "../http/path.ts";
import * as f from "../model/fields.ts";
import type { NomadClient } from "./client.ts";

export interface ApiVariable {
  Path: string;
  Namespace: string;
  Items: Record<string, string>;
  ModifyIndex: number;
}

export const variablePath = f
  .string("The variable's path, such as `nomad/jobs/web`.")
  .required()
  .replaces()
  .validate((text) => {
    if (!/^[\w~/-]{1,128}$/.test(text)) return "must be 1 to 128 letters, digits, or characters from -_~/";
    if (/^\/|\/\//.test(text)) return 'cannot start with "/" or hold "//"';
    const isReserved = /^nomad(\/|$)/.test(text) && !/^nomad\/(jobs(\/|$)|job-templates\/.)/.test(text);
    return isReserved ? "can only be under nomad/ as nomad/jobs, nomad/jobs/… or nomad/job-templates/…" : undefined;
  });

export const variableUrl = (variable: { path: string }): string => path`/v1/var/${variable.path.split("/")}`;

export const findVariable = (client: NomadClient, variable: { path: string; namespace: string }) =>
  client.find<ApiVariable>(variableUrl(variable), { query: { namespace: variable.namespace } });
