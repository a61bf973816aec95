import type { ScenarioFactory } from "../../../support/lifecycle.ts";
import { storedUnder } from "../store.ts";

const scenario: ScenarioFactory = (agent, name) => {
  const moved = `${name}/v2/`;
  const contents = { subkeys: { a: "2", empty: "" }, subkeyCollection: [{ path: "f", value: "x", flags: 7 }] };
  const stored = { a: { value: "2" }, empty: { value: "" }, f: { value: "x", flags: 7 } };
  return {
    type: "KeyPrefix",
    rows: [
      { inputs: { pathPrefix: `${name}/`, subkeys: { a: "1", "b/c": "2" } }, stored: { a: { value: "1" } } },
      { inputs: { pathPrefix: `${name}/`, ...contents, adopt: true, cas: true, token: agent.token }, stored },
      { inputs: { pathPrefix: moved, ...contents, datacenter: "dc1" }, stored, replaces: true },
    ],
    stored: ({ id }) => storedUnder(agent, id),
    drift: () => agent.api("PUT", `/v1/kv/${moved}a`, "by hand"),
    listedBy: { prefix: moved },
  };
};

export default scenario;
