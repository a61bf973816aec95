import { expect, test } from "vitest";
import { startConsul, startNomad } from "../support/agents.ts";
import { languages, openExample } from "./example.ts";

test.for(languages)(
  "one up takes a fresh cluster to its first job in %s",
  { timeout: 400_000 },
  async (language, context) => {
    const [nomad, consul] = await Promise.all([startNomad({ acl: "fresh" }), startConsul({ acl: "fresh" })]);
    for (const agent of [nomad, consul]) context.onTestFinished(agent.stop);
    const config = { nomadAddress: { value: nomad.address }, consulAddress: { value: consul.address } };
    const example = await openExample(language, "bootstrap", { config });

    await example.up();
    const { nomadToken, consulToken } = await example.stack.outputs();
    expect([nomadToken?.secret, consulToken?.secret]).toEqual([true, true]);
    const allocations = await nomad.fetch("GET", "/v1/job/hello/allocations", undefined, nomadToken?.value);
    expect(await allocations.json()).toMatchObject([{ ClientStatus: "complete" }]);
    const owner = () => consul.fetch("GET", "/v1/kv/cluster/owner?raw", undefined, consulToken?.value);
    expect(await (await owner()).text()).toBe("platform");

    await example.expectNoChanges();
    await example.destroy();
    expect((await owner()).status).toBe(404);
  },
);
