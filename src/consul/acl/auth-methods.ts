import { fromApi } from "../../model/api.ts";
import { milliseconds } from "../../model/duration.ts";
import * as f from "../../model/fields.ts";
import type { Bag } from "../../model/value.ts";
import { inBothForms } from "../client/two-forms.ts";

export interface ApiAuthMethod {
  Name: string;
  Config?: Bag;
}

export const authMethodFields = {
  type: f
    .string("The kind of identity that it trusts: `jwt`, `kubernetes`, `aws-iam` or `oidc`.")
    .required()
    .replaces(),
  displayName: f.string("Its name in the UI."),
  description: f.string("What the auth method is for."),
  maxTokenTtl: f
    .duration("How long the tokens that it makes live; `0s` is for ever.")
    .default("0s")
    .convert<string | undefined>({ toApi: (text) => (milliseconds(text) === 0 ? undefined : text) }),
  tokenLocality: f
    .string("Whether its tokens work in this datacenter only, which is the default, or in all.")
    .oneOf("local", "global")
    .meaning((locality) => locality || "local"),
  namespaceRules: f
    .objectList("Rules that choose the namespace of a login. The first match wins.", {
      selector: f.string("An expression that the identity must match."),
      bindNamespace: f.string("The namespace, which may interpolate the identity's values.").required(),
    })
    .since("Enterprise"),
};

export const configFields = {
  configJson: f.json("The settings for its type, as a JSON object.").derivedFrom("config"),
  config: f
    .stringMap("The settings for its type, where all of them are strings.")
    .derivedFrom("configJson")
    .deprecated("use configJson."),
};

/** Consul takes the keys of the settings in any case. */
const CREDENTIAL = /^(ServiceAccountJWT|OIDCClientSecret|PemKey)$/i;

const credentialsIn = (settings: unknown): string[] =>
  Object.entries(typeof settings === "object" && settings ? settings : {}).flatMap(([key, value]) =>
    typeof value === "string" && CREDENTIAL.test(key) ? [value] : credentialsIn(value),
  );

/** An auth method's values. Consul returns the method's credentials in plaintext, so they are passed to `hide`. */
export function authMethodValues(method: ApiAuthMethod, hide: (secret: string) => void) {
  const settings = method.Config ?? {};
  // `configJson` holds a line break as `\n`.
  for (const secret of credentialsIn(settings).flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]))
    hide(secret);
  return { ...fromApi(authMethodFields, method), ...inBothForms(settings) };
}
