import { expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { useProvider } from "../../support/driver.ts";

const agent = await useNomad({ client: false });
const provider = await useProvider("nomad", agent);

// Nomad stores `team` before `team-a`, and orders their page tokens the other way round.
test("a list across namespaces whose page token would repeat ends, and misses nothing", async () => {
  const counts = { team: 500, "team-a": 2 };
  const ids = Object.entries(counts).flatMap(([namespace, length]) =>
    Array.from({ length }, (_, index) => [`v${index}`, namespace]),
  );
  for (const Name of Object.keys(counts)) await agent.api("PUT", `/v1/namespace/${Name}`, { Name });
  for (const [path, namespace] of ids) {
    await agent.api("PUT", `/v1/var/${path}?namespace=${namespace}`, { Items: { a: "b" } });
  }
  expect((await provider.list("Variable")).map(({ id }) => id)).toEqual(ids.map((id) => id.join("@")).sort());
});
