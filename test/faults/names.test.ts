import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { consul } from "../../src/consul/index.ts";
import { type Bag, isZero } from "../../src/model/value.ts";
import { nomad } from "../../src/nomad/index.ts";
import { Provider, settingsFor, useProvider } from "../support/driver.ts";
import { type Known, known } from "../support/lifecycle.ts";
import { holds } from "../support/property.ts";
import { useSingle } from "./catalogue.ts";
import { inventory } from "./inventory.ts";
import { Member } from "./stack.ts";

const singles = await Promise.all([useSingle("nomad"), useSingle("consul")]);
const providers = {
  nomad: await useProvider("nomad", singles[0].agent),
  consul: await useProvider("consul", singles[1].agent),
};

const SUB_PATHS = ["summary", "versions", "create", "delete", "detach", "execute", "explain", "clone"];

/** Other names, which a careless URL or a lenient server would take for this one. */
const lookalikes = (name: string) => [
  ...["/", "?x=1", "#x", "%", "%00", "/.", "/x/..", "\nx"].map((end) => name + end),
  ...["/", "./", "x/../", "name/"].map((start) => start + name),
  ...SUB_PATHS.map((end) => `${name}/${end}`),
  `%${name.charCodeAt(0).toString(16)}${name.slice(1)}`,
  name.slice(0, -2),
];

function expectClear(error: Error): undefined {
  expect(error.message).not.toMatch(/bug in Steppe|undefined|\[object|URI malformed/);
}

/** By design, Consul drops a key's leading slash, and an intention's import ID is percent-encoded. */
const isSameName = (type: string, other: string) =>
  (type === "Keys" && other.startsWith("/")) || (type === "ServiceIntention" && other.startsWith("%"));

/** These need other entries under the same name first. Their URLs are made as those of all config entries are. */
const DEPENDENT = /Router|Splitter|Resolver|IngressGateway/;

async function expectNoImport(provider: Provider, { scenario, name }: Member, state: Known) {
  const { type, importId = ({ id }) => id } = scenario;
  const id = importId(state);
  const [own] = id.includes(name) ? [name] : (/[\da-f-]{36}/.exec(id) ?? []);
  for (const other of own ? [...lookalikes(own), `name/${name}`].filter((other) => !isSameName(type, other)) : []) {
    const found = await provider
      .import(
        type,
        id.replace(own, () => other),
      )
      .catch(expectClear);
    // Any prefix can be imported, but must then be empty.
    const isFound = type === "KeyPrefix" ? !isZero(found?.outputs.subkeys) : Boolean(found);
    expect(isFound, `importing ${type} ${JSON.stringify(other)}`).toBe(false);
  }
}

/** The scenario's first inputs under another name. A job is not waited for, and checks would clash by their own IDs. */
function renamed({ scenario, name }: Member, other: string): Bag | undefined {
  const { checks, waitFor, ...inputs } = scenario.rows[0].inputs;
  const key = Object.keys(inputs).find((key) => JSON.stringify(inputs[key]).includes(name));
  if (!key) return undefined;
  const inQuotes = (text: string) => JSON.stringify(text).slice(1, -1);
  const written = inQuotes(key === "jobspec" ? inQuotes(other) : other);
  const text = JSON.stringify(inputs[key]).replace("count = 1", "count = 0");
  return { ...inputs, [key]: JSON.parse(text.replaceAll(name, () => written)) };
}

describe.each(singles)("on $product", ({ product, agent, entries }) => {
  test.concurrent.each(entries)(
    "names that look like that of a $name never reach it",
    async ({ name: file, prepare }) => {
      await using provider = await Provider.start(product, settingsFor(product, agent));
      const name = `near-${file}`;
      const bystander = new Member(provider, await prepare(name), name);
      const { type, rows, stored } = bystander.scenario;
      await bystander.up(rows[0].inputs);
      await provider.configure();
      const state = known(bystander);
      await expectNoImport(provider, bystander, state);

      const isNamed = !/^[\da-f-]{36}/.test(state.id) && !DEPENDENT.test(type) && JSON.stringify(state).includes(name);
      for (const other of isNamed && !/^(default|global|mesh)$/.test(state.id) ? lookalikes(name) : []) {
        const [stranger, inputs] = [provider.resource(type), renamed(bystander, other)];
        if (!inputs || isSameName(type, other)) continue;
        const isMade = await stranger.up(inputs, { timeout: 20 }).catch(expectClear);
        const what = `${type} ${JSON.stringify(other)}`;
        if (isMade) expect(await stranger.refresh(), what).toEqual([]);
        await stranger.destroy();
        expect(await stored(state), `after ${what}`).toMatchObject(rows[0].stored);
      }
      await provider.configure();
      expect(await bystander.refresh()).toEqual([]);
      await bystander.destroy();
    },
  );

  test("no name made an object that could not be removed", async () => {
    // What a scenario prepares has a plain name.
    const odd = (await inventory(product, agent)).filter((line) => / .*[/?#%\n]/s.test(line));
    expect(odd).toEqual([]);
  });

  test('a token that is imported as "self" is known by its own ID', async () => {
    const { AccessorID } = await agent.api<{ AccessorID: string }>("GET", "/v1/acl/token/self");
    expect((await providers[product].import("AclToken", "self")).id).toBe(AccessorID);
  });

  const pieces = fc.constantFrom(..."/@:,?&=#%. \n\0*", "..", "%2F", "%E0", "spec:", "default", "a", "é", "\ud800");
  const importIds = fc.array(pieces, { minLength: 1, maxLength: 7 }).map((parts) => parts.join(""));

  test.concurrent.each({ nomad, consul }[product].resources)(
    "any import ID of $name is parsed or refused in words",
    async ({ name, parseId }) => {
      await holds(
        fc.property(importIds, (importId) => {
          try {
            parseId?.(importId);
          } catch (error) {
            expect(error.constructor).toBe(Error);
          }
        }),
      );
      const imports = fc.asyncProperty(importIds, async (importId) => {
        const resource = providers[product].resource(name);
        const failure = await resource.import(importId.toWellFormed()).catch((error) => error);
        // Only settings and built-in objects can have such an ID, and they are then really there.
        if (!failure) return void expect(await resource.refresh()).toEqual([]);
        expectClear(failure);
        expect(failure.message).not.toMatch(/answered (405|30\d)|HTML page|not JSON/);
      });
      await holds(imports, 15);
    },
  );
});

test("a node whose name is the start of another node's ID is a node of its own", async () => {
  const [{ agent }, provider] = [singles[1], providers.consul];
  const other = { ID: "db01beef-0000-4000-8000-000000000001", Node: "bystander", Address: "192.0.2.1" };
  await agent.api("PUT", "/v1/catalog/register", { ...other, Service: { Service: "ledger" } });
  for (const type of ["Node", "CatalogEntry"])
    await expect(provider.import(type, "db01")).rejects.toThrow("does not exist");
  await expect(provider.import("Service", "db01/ledger")).rejects.toThrow("does not exist");

  const node = await provider.create("Node", { name: "db01", address: "192.0.2.2" });
  await node.destroy();
  expect(await agent.api("GET", "/v1/catalog/node/bystander")).toMatchObject({ Node: other, Services: { ledger: {} } });
});
