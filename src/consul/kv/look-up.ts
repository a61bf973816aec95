/** The inputs that getKeys and getKeyPrefix share. */
import * as f from "../../model/fields.ts";
import { scopeName, token } from "../client/scope.ts";

export const namedKeys = (pathDescription: string) =>
  f.objectSet("The keys to read into `var`.", {
    name: f.string("The name of its value in `var`.").required(),
    path: f.string(pathDescription).required(),
    default: f.string("The value to give when the key is missing or empty."),
  });

export const lookUpScope = {
  datacenter: f.string("The datacenter to ask. The default is the provider's, then the agent's.").computed(),
  namespace: scopeName("The namespace to look in."),
  partition: scopeName("The admin partition to look in."),
  token,
};
