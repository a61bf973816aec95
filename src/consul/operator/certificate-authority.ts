import { ignoring } from "../../http/errors.ts";
import * as f from "../../model/fields.ts";
import { withUnmodelled } from "../../model/unmodelled.ts";
import type { Bag } from "../../model/value.ts";
import { checkForms, diffGivenForm, fromEitherForm, inBothForms } from "../client/two-forms.ts";
import { defineResource } from "../define.ts";

const PATH = "/v1/connect/ca/configuration";
const id = "consul-ca";

/** The configuration that a new cluster has. */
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

  identity: { id: () => id, builtIn: true },
  trim: ({ connectProvider, configJson }) => ({ connectProvider, configJson }),
  check: checkForms,
  diff: diffGivenForm,

  async write({ connectProvider, ...forms }, { client }) {
    const settings = fromEitherForm(forms);
    const body = { Provider: connectProvider, Config: settings };
    // The CA's `State` belongs to the old CA provider, and the flag that forces a change must not carry over.
    await client.put(
      PATH,
      withUnmodelled({}, body, await client.get<object>(PATH), /^(State|ForceWithoutCrossSigning)$/),
    );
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
