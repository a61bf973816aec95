/** Consul 1.14.11 refuses to remove a service's protocol while a gateway needs it, but does not name the gateway. */

import { isRefusal } from "../../http/errors.ts";
import { shellWord } from "../../model/text.ts";
import type { ConsulClient } from "../client/client.ts";

interface Gateway {
  Name: string;
  Listeners?: { Services?: { Name: string }[] | null }[] | null;
}

const NEEDED_BY_LISTENER = /service "(?:[^"]*\/)?([^"]+)" has protocol "\w+", which does not match defined listener/;

/** A `catch` handler that names those gateways, in place of the general advice. */
export const namingGateways =
  (consul: ConsulClient) =>
  async (error: unknown): Promise<never> => {
    if (!isRefusal(error, NEEDED_BY_LISTENER)) throw error;
    const service = NEEDED_BY_LISTENER.exec(error.text)?.[1];
    const gateways = await consul.list<Gateway>("/v1/config/ingress-gateway").catch(() => []);
    const advice = gateways
      .filter(({ Listeners }) => Listeners?.some(({ Services }) => Services?.some(({ Name }) => Name === service)))
      .map(
        ({ Name }) =>
          `The ingress-gateway entry "${Name}" lists "${service}". Nomad writes such an entry for a job's gateway, ` +
          "and leaves it when the job stops. If nothing uses it, run " +
          `\`consul config delete -kind ingress-gateway -name ${shellWord(Name)}\`. ` +
          "If a program manages it, change it there first.",
      );
    throw advice.length > 0 ? error.original.withAdvice(...advice) : error;
  };
