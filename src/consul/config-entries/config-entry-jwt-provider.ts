import * as f from "../../model/fields.ts";
import { defineTypedEntry } from "./typed.ts";

const tlsCertificates = f.object("How the key server's certificate is verified. Without it, it is not.", {
  caCertificateProviderInstance: f.object("Takes the CA from a certificate provider of Envoy's.", {
    instanceName: f.string("The provider's name."),
    certificateName: f.string("The certificate's name there."),
  }),
  trustedCa: f.object("The CA to trust. Give one of these.", {
    filename: f.string("A file on each proxy."),
    environmentVariable: f.string("An environment variable of each proxy."),
    inlineString: f.source("The CA, as PEM."),
    // Consul accepts text for these bytes, and returns them in base64.
    inlineBytes: f
      .string("The same, which Consul stores as bytes.")
      .convert<string>({ fromApi: (base64) => Buffer.from(base64, "base64").toString() }),
  }),
});

const remote = f.object("Fetches the keys from a server.", {
  uri: f.string("The URL of the key set.").required(),
  requestTimeoutMs: f.integer("How many milliseconds a fetch may take."),
  cacheDuration: f.duration("How long fetched keys are used."),
  fetchAsynchronously: f.boolean("Fetches them when the first request comes, and not before the proxy listens."),
  useSni: f.boolean("Sends the URL's host name as the TLS server name.").since("1.22"),
  retryPolicy: f.object("How a failed fetch is tried again.", {
    numRetries: f.integer("How often."),
    retryPolicyBackOff: f.object("The pauses between tries.", {
      baseInterval: f.duration("The first pause."),
      maxInterval: f.duration("The longest pause."),
    }),
  }),
  jwksCluster: f
    .object("How proxies connect to that server.", {
      discoveryType: f.string("How Envoy finds it, such as `STRICT_DNS` or `LOGICAL_DNS`."),
      connectTimeout: f.duration("How long a new connection may take."),
      tlsCertificates,
    })
    .since("1.16.1"),
});

const named = (what: string) => ({ name: f.string(`The ${what}'s name.`).required() });

export const configEntryJwtProvider = defineTypedEntry({
  name: "ConfigEntryJwtProvider",
  kind: "jwt-provider",
  description: "An issuer of JSON web tokens, which intentions and API gateways can ask for.",
  addition: true,
  example: {
    name: "sso",
    issuer: "https://sso.example",
    jsonWebKeySet: { remote: { uri: "https://sso.example/jwks" } },
  },
  fields: {
    jsonWebKeySet: f
      .object("The keys that verify tokens. Give `local` or `remote`.", {
        local: f.object("Keys that proxies have at hand. Give one of these.", {
          jwks: f.string("The key set, in base64."),
          filename: f.string("A file on each proxy that holds it."),
        }),
        remote,
      })
      .required(),
    issuer: f.string("What the `iss` claim must be."),
    audiences: f.stringList("If given, the `aud` claim must name one of these."),
    locations: f.objectList("Where requests carry the token. Each names one place.", {
      header: f.object("In a header.", {
        ...named("header"),
        valuePrefix: f.string("What comes before the token, such as `Bearer `."),
        forward: f.boolean("Passes the header on to the service."),
      }),
      queryParam: f.object("In the query.", named("parameter")),
      cookie: f.object("In a cookie.", named("cookie")),
    }),
    forwarding: f.object("Passes a verified token's claims on to the service.", {
      headerName: f.string("The header that carries them, in base64url.").required(),
      padForwardPayloadHeader: f.boolean("Pads that base64url."),
    }),
    clockSkewSeconds: f
      .integer("The tolerance when checking a token's times. Consul takes 30 for 0.")
      .default(30)
      .meaning((seconds) => seconds || 30),
    cacheConfig: f.object("Remembers verified tokens.", { size: f.integer("How many.") }),
  },
});
