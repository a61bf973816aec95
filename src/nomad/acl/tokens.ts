/** What the resources and functions for ACL tokens share. */
import { path } from "../../http/path.ts";
import * as f from "../../model/fields.ts";

export interface ApiToken {
  AccessorID: string;
  SecretID: string;
  Name: string;
  Type: string;
  Global: boolean;
  Roles: unknown[] | null;
  ModifyIndex: number;
  ExpirationTTL?: string;
  ExpirationTime?: string | null;
}

export const tokenUrl = (accessorId: string): string => path`/v1/acl/token/${accessorId}`;

export const isBootstrapToken = ({ Name, Type, Global }: ApiToken): boolean =>
  Name === "Bootstrap Token" && Type === "management" && Global;

export const hasExpired = ({ ExpirationTime }: ApiToken): boolean => Date.parse(ExpirationTime ?? "") < Date.now();

const toSecond = (time: string) => new Date(time).toISOString().slice(0, 19);

export const accessorId = f.string("The token's public ID.").stable();
export const secretId = f.string("The secret that authenticates as the token.").secret().stable();

export const tokenTimes = {
  createTime: f
    .string("When it was made, such as `2030-01-02 15:04:05.123 +0000 UTC`.")
    .stable()
    .convert<string>({
      fromApi: (time) => `${toSecond(time).replace("T", " ")}${/\.\d+/.exec(time)?.[0] ?? ""} +0000 UTC`,
    }),
  expirationTime: f
    .string("When it expires, in RFC 3339 form; empty if it never does.")
    .stable()
    .convert<string>({ fromApi: (time) => `${toSecond(time)}Z` }),
};

/** A token as the functions describe it. */
export const tokenSummary = {
  name: f.string("The token's name."),
  type: f.string("`client` or `management`."),
  policies: f.stringList("The names of its policies."),
  roles: f.objectList("Its roles.", { id: f.string("The role's ID."), name: f.string("The role's name.") }),
  global: f.boolean("Whether it is valid in every region."),
  ...tokenTimes,
};
