/** Every scenario's updates, against servers that seem to have a field that no release has. */
import { describe, expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../src/model/json.ts";
import { isBag, mapValues } from "../../src/model/value.ts";
import { enterprise } from "../consul/enterprise/stand-in.ts";
import { startFront } from "../consul/stand-in.ts";
import { startEnterprise } from "../nomad/cluster/enterprise/stand-in.ts";
import { startCsiPlugin } from "../nomad/volumes/csi/start.ts";
import { type Agent, stopAfterAll, useConsul, useNomad } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { scenariosIn } from "../support/lifecycle.ts";
import { startProxy } from "../support/proxy.ts";

const [nomad, consul] = await Promise.all([useNomad(), useConsul()]);
const nomadEnterprise = await stopAfterAll(startEnterprise(nomad));
const consulEnterprise = await stopAfterAll(startFront(consul, enterprise(consul)));

const EXCEPTED = {
  "the program gives the whole object": ["config-entry", "pack"],
  "a key is only its value and flags": ["keys", "key-prefix"],
};

const UNRELEASED = '"Unreleased":"kept"';

/** Adds the field to an answer, and to each stored object inside it. */
function amended(value: unknown, isAnswer = true): unknown {
  if (Array.isArray(value)) return value.map((item) => amended(item, isAnswer));
  if (!isBag(value)) return value;
  const inner = mapValues(value, (item) => amended(item, false));
  const isStored = isAnswer || "ModifyIndex" in value || "Precedence" in value;
  return isStored ? { ...inner, Unreleased: "kept" } : inner;
}

/** An agent whose reads have that field, and whose writes take it. */
async function startNewer(agent: Agent) {
  const proxy = await startProxy(agent);
  proxy.fault = async ({ method, url, body }) => {
    const sent = String(body).replace(/,"Unreleased":"kept"|"Unreleased":"kept",?/g, "");
    const reply = await agent.fetch(method, url, sent || undefined);
    const text = await reply.text();
    const headers = Object.fromEntries([...reply.headers].filter(([name]) => name.startsWith("x-")));
    const isObject = method === "GET" && reply.ok && /^[[{]/.test(text);
    return { status: reply.status, headers, body: isObject ? stringifyJson(amended(parseJson(text))) : text };
  };
  return proxy;
}

await startCsiPlugin(nomad);

const groups = [
  ["nomad", nomad, import.meta.glob("../nomad/{*,volumes/csi}/scenarios/*.ts")],
  ["nomad", nomadEnterprise, import.meta.glob("../nomad/cluster/enterprise/scenarios/{quote,sentinel}*.ts")],
  ["consul", consul, import.meta.glob("../consul/*/scenarios/*.ts")],
  [
    "consul",
    consulEnterprise,
    import.meta.glob("../consul/enterprise/stand-in-scenarios/{admin*,namespace,*attachment}.ts"),
  ],
] as const;

describe.each(groups)("%s", (product, agent, files) => {
  const scenarios = scenariosIn(files).filter(({ name }) => !Object.values(EXCEPTED).flat().includes(name));

  test.each(scenarios)("an update of $name keeps a field that it does not know", async ({ name, load }) => {
    const { type, rows } = await (await load())(agent, name);
    await using newer = await startNewer(agent);
    await using provider = await Provider.start(product, settingsFor(product, newer));
    // An attachment has no update of its own, but its create updates the holder.
    const index = type.endsWith("Attachment") ? 0 : rows.findIndex((row, index) => index > 0 && !row.replaces);
    const resource = provider.resource(type);
    if (index > 0) await resource.up(rows[index - 1].inputs);
    newer.requests = [];
    await resource.up(rows[index].inputs);
    const bodies = newer.requests.map(({ body }) => String(body));
    await resource.destroy();
    expect(bodies.join("\n")).toContain(UNRELEASED);
  });
});
