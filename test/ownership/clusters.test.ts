/** Objects of the same names on two clusters. */
import { expect, test } from "vitest";
import { type Agent, useConsul, useNomad } from "../support/agents.ts";
import { Provider, settingsFor } from "../support/driver.ts";
import { type Family, families } from "./families.ts";

const [nomad, consul] = await Promise.all([
  Promise.all([useNomad({ client: false }), useNomad({ client: false })]),
  Promise.all([useConsul(), useConsul()]),
]);
const agents = { nomad, consul };

const readerOf = (family: Family) => async (agent: Agent, name: string) =>
  (await family.list(agent)).find((stored) => stored.name === name);

const cases = families
  .filter(({ title }) => !["Consul policy", "Consul token", "batch job", "pack's job"].includes(title))
  .flatMap((family) => Object.keys(family.types).map((type) => ({ ...family, type, read: readerOf(family) })));

test.each(cases)(
  "a $type is never taken for its namesake on another cluster",
  async ({ product, type, types, read, make }) => {
    const [own, other] = agents[product];
    const name = type.toLowerCase();
    await using first = await Provider.start(product, settingsFor(product, own));
    await using second = await Provider.start(product, settingsFor(product, other), { beside: first });
    const newRun = () => Promise.all([first.configure(), second.configure()]);
    const resource = await first.create(type, types[type](name, "own"), "own");
    // Clusters that have seen the same writes could give both objects the same create index.
    const { id } = await read(own, name);
    for (let index = 0, count = 0; index <= Number(id); count++) {
      await make(other, `${name}-${count}`, "padding");
      index = Number((await read(other, `${name}-${count}`)).id);
    }
    const namesake = await second.create(type, types[type](name, "other"), "namesake");

    await newRun();
    resource.provider = second;
    await expect(resource.up(types[type](name, "edited"))).rejects.toThrow("another cluster");
    await expect(resource.destroy()).rejects.toThrow("another cluster");

    // One stack has both, and the one that it keeps does not spare the other.
    await newRun();
    resource.provider = first;
    await namesake.up(types[type](name, "other"));
    await resource.destroy();
    expect([await read(own, name), (await read(other, name)).text]).toEqual([undefined, "other"]);
  },
);

test.each(cases)(
  "a $type is not forgotten because another cluster lacks it",
  async ({ product, type, types, read }) => {
    const [own, other] = agents[product];
    const name = `lone-${type.toLowerCase()}`;
    await using first = await Provider.start(product, settingsFor(product, own));
    await using second = await Provider.start(product, settingsFor(product, other));
    const resource = await first.create(type, types[type](name, "own"));

    resource.provider = second;
    await expect(resource.destroy()).rejects.toThrow("another cluster");
    await expect(resource.up(types[type](name, "edited"))).rejects.toThrow("another cluster");
    expect([(await read(own, name)).text, await read(other, name)]).toEqual(["own", undefined]);

    await expect(resource.refresh()).rejects.toThrow(`${product}:acceptNewCluster`);

    await second.configure({ ...settingsFor(product, other), acceptNewCluster: true });
    expect((await resource.up(types[type](name, "moved"))).op).toBe("replace");
    expect([(await read(own, name)).text, (await read(other, name)).text]).toEqual(["own", "moved"]);
  },
);
