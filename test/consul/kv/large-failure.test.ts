/** On the standalone build a failure has room for 47 kB of state, which is far less than these keys take. */
import { expect, test } from "vitest";
import { buildStandalone } from "../../../scripts/build/standalone.ts";
import { useConsul } from "../../support/agents.ts";
import { Provider, settingsFor } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { manyKeys, valuesUnder } from "./store.ts";

const [agent, bin] = await Promise.all([useConsul(), buildStandalone()]);
const values = manyKeys(10_000);

test.each([
  ["KeyPrefix", { pathPrefix: "KeyPrefix/", subkeys: values }],
  ["Keys", { keys: Object.entries(values).map(([key, value]) => ({ path: `Keys/${key}`, value, delete: true })) }],
])("a %s whose create fails midway leaves no key after a destroy, and takes nobody else's", async (type, inputs) => {
  await using proxy = await startProxy(agent);
  let writes = 0;
  proxy.fault = ({ body }) =>
    body.includes('"Verb":"cas"') && ++writes > 70 ? { status: 500, body: "disk is full" } : undefined;
  await using provider = await Provider.start("consul", settingsFor("consul", proxy), { bin });
  const resource = provider.resource(type);
  await expect(resource.up(inputs)).rejects.toThrow("disk is full");
  expect(resource.record.omitted).toMatch(/keys/);
  expect(Object.keys(await valuesUnder(agent, `${type}/`))).toHaveLength(70 * 128);
  await agent.api("PUT", `/v1/kv/${type}/k9999`, "theirs");

  await provider.configure();
  await resource.destroy();
  expect(await valuesUnder(agent, `${type}/`)).toEqual({ k9999: "theirs" });
});
