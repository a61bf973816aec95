import { ignoring } from "../../http/errors.ts";
import * as f from "../../model/fields.ts";
import { isUuid } from "../../model/ownership.ts";
import type { ConsulClient } from "../client/client.ts";
import type { ApiToken } from "./holders.ts";

/** A UUID, which may end in the newline of the file that it was read from. */
export const uuid = (description: string) =>
  f
    .string(description)
    .validate((text) => (text === "" || isUuid(text.trim()) ? undefined : "must be a UUID"))
    .meaning((text) => text.trim())
    .convert({ toApi: (text) => text.trim() });

/** A caller with only `acl:read` is given a placeholder. */
export const secretOf = ({ SecretID }: ApiToken): string | undefined =>
  SecretID === "<hidden>" ? undefined : SecretID;

export const isBootstrapToken = ({ Description }: ApiToken): boolean =>
  Description === "Bootstrap Token (Global Management)";

/** The token that has this secret, if any. The request needs no permission. */
export const tokenWithSecret = (consul: ConsulClient, secret: string): Promise<ApiToken | undefined> =>
  consul
    .get<ApiToken>("/v1/acl/token/self", { token: secret.trim() })
    .catch(ignoring(/ACL not found|token does not exist/));
