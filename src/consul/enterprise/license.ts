import { isRefusal } from "../../http/errors.ts";
import { fromApi } from "../../model/api.ts";
import * as f from "../../model/fields.ts";
import { defineResource } from "../define.ts";

/** The bridged provider's form of a time, which is Go's: `2030-01-02 15:04:05 +0000 UTC`. */
function goTime(time: string): string {
  const [, date, clock, hours, minutes] = /^(.+)T(.+?)(?:Z|([+-]\d\d):(\d\d))$/.exec(time) ?? [];
  const offset = hours ? `${hours}${minutes} ${hours}${minutes}` : "+0000 UTC";
  return date ? `${date} ${clock} ${offset}` : time;
}

const time = (description: string, name: string) =>
  f.string(description).api(`License.${name}`).convert({ fromApi: goTime });

const outputs = {
  valid: f.boolean("Whether Consul accepts the licence."),
  licenseId: f.string("The licence's ID.").api("License.license_id"),
  customerId: f.string("The ID of its holder.").api("License.customer_id"),
  installationId: f.string("The installation that it is for, or `*` for any.").api("License.installation_id"),
  issueTime: time("When it was issued.", "issue_time"),
  startTime: time("When it begins.", "start_time"),
  expirationTime: time("When it ends.", "expiration_time"),
  product: f.string("The product that it is for.").api("License.product"),
  features: f.stringList("What it unlocks.").api("License.features"),
  warnings: f.stringList("What Consul has to say about it."),
};

const PATH = "/v1/operator/license";
const SINCE_1_10 = "Consul 1.10 and newer read the licence from license_path or CONSUL_LICENSE on each server.";

function stateOf(reply: object) {
  const state = fromApi(outputs, reply);
  return { ...state, id: state.licenseId };
}

export const license = defineResource({
  name: "License",
  description: "A datacenter's licence. Only a Consul before 1.10 lets it be written.",
  since: "Enterprise",
  deprecated: SINCE_1_10,
  example: { license: "02MV4UU43BK5…" },
  importId: "<any text>",
  inputs: {
    license: f.source("The signed licence.").required().secret().unreadable().csharpName("ConsulLicense"),
    datacenter: f.string("The datacenter, where it is not the provider's.").replaces().local(),
  },
  outputs: { ...outputs, __written: f.string("The ID of the licence that was last written.").internal() },

  identity: { owns: () => "license" },
  diff(_, old, { changes }) {
    const isDisplaced = old.__written && old.__written !== old.licenseId;
    return {
      changes: changes.length === 0 && isDisplaced ? [{ path: ["license"], kind: "update", replaces: false }] : changes,
    };
  },

  async write(inputs, { client, old }) {
    const consul = client.in(inputs);
    const reply = await consul.put<object>(PATH, Buffer.from(inputs.license.trim())).catch((error) => {
      if (!isRefusal(error, 405)) throw error;
      // After an import, the update only has to record the license's text.
      if (old && !old.license) return consul.get<object>(PATH);
      throw error.withAdvice(SINCE_1_10);
    });
    const state = stateOf(reply);
    return { ...state, __written: state.licenseId };
  },
  read: async (known, { client }) => stateOf(await client.in(known).get<object>(PATH)),
  async delete(old, { client, log }) {
    await client
      .in(old)
      .delete(PATH)
      .catch((error) => (isRefusal(error, 405) ? log.warn(`The licence stays. ${SINCE_1_10}`) : Promise.reject(error)));
  },
  async list(_, { client }) {
    const id = (await client.isEnterprise()) && stateOf(await client.get<object>(PATH)).id;
    return id ? [{ id, name: "license" }] : [];
  },
});
