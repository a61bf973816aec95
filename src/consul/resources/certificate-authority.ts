import { ignoring } from "../../http/errors.ts";
import * as f from "../../model/fields.ts";
import { canonicalJson, parseJson } from "../../model/json.ts";
import { asBag, type Bag, isZero, mapValues } from "../../model/value.ts";
import { defineResource } from "../define.ts";

const PATH = "/v1/connect/ca/configuration";
const id = "consul-ca";

/** What a cluster starts with. */
const INITIAL: Bag = {
  IntermediateCertTTL: "8760h",
  LeafCertTTL: "72h",
  RootCertTTL: "87600h",
  RotationPeriod: "2160h",
};

interface ApiAuthority {
  Provider: string;
  Config: Bag | null;
}

/** The settings in both forms, but `config` only where it can hold them. */
function inBothForms(settings: Bag) {
  const isFlat = Object.values(settings).every((value) => typeof value !== "object");
  return { configJson: canonicalJson(settings), config: isFlat ? mapValues(settings, String) : {} };
}

export const certificateAuthority = defineResource({
  name: "CertificateAuthority",
  description: "The authority that signs the service mesh's certificates. Deleting it leaves the settings as they are.",
  example: { connectProvider: "consul", configJson: '{"LeafCertTTL": "24h", "IntermediateCertTTL": "8760h"}' },
  importId: id,
  inputs: {
    connectProvider: f.string("The kind of authority, such as `consul`, `vault` or `aws-pca`.").required(),
    configJson: f
      .json("The authority's settings as a JSON object, which replaces all earlier ones.")
      .whenGiven()
      .secret(),
    config: f.stringMap("The settings as a flat map.").whenGiven().secret().deprecated("use configJson instead."),
  },

  id: () => id,
  identity: () => id,
  trim: ({ connectProvider, configJson }) => ({ connectProvider, configJson }),
  check: ({ config, configJson }) => [
    isZero(config) === isZero(configJson) && "exactly one of configJson and config must be given",
  ],
  // The form that the program does not use is recorded too, and is no difference.
  diff: (wanted, _, { changes }) => ({
    changes: changes.filter(({ path }) => path[0] !== (wanted.configJson ? "config" : "configJson")),
  }),

  async write({ connectProvider, config, configJson }, { client }) {
    const settings = asBag(configJson ? parseJson(configJson) : config);
    await client.put(PATH, { Provider: connectProvider, Config: settings });
    return inBothForms(settings);
  },
  async read(_, { client }) {
    const { Provider, Config } = await client.get<ApiAuthority>(PATH);
    return { id, connectProvider: Provider, ...inBothForms(Config ?? {}) };
  },
  delete: async () => {},
  async list(_, { client }) {
    const live = await client.get<ApiAuthority>(PATH).catch(ignoring(/Connect must be enabled/));
    if (!live) return [];
    const isInitial = Object.entries(live.Config ?? {}).every(([key, value]) => value === INITIAL[key]);
    return live.Provider === "consul" && isInitial ? [] : [{ id, name: id }];
  },
});
