/** The page on permissions, against every type that a real server supports. */
import { describe, expect, test } from "vitest";
import { tokenWith } from "../consul/acl/support.ts";
import { useSingle } from "../faults/catalogue.ts";
import { type Managed, Provider, settingsFor, useProvider } from "../support/driver.ts";
import { codeIn, pages } from "./pages.ts";

const [nomadPolicy, consulPolicy] = codeIn("hcl").filter(({ name }) => name.includes("permissions"));
const { text } = pages.find(({ file }) => file.endsWith("permissions.md"));
const NAMES_THE_NEED = /This needs (the|a|any) |lacks permission '/;

async function prepare(product: "nomad" | "consul", policy: string) {
  const { agent, entries } = await useSingle(product);
  const admin = await useProvider(product, agent);
  const members = [];
  for (const entry of entries) {
    const { type, rows: given } = await entry.prepare(`least-${entry.name}`);
    // A resource's own token would stand in for the provider's.
    const rows = given.map(({ inputs: { token, ...inputs } }) => ({ inputs }));
    members.push({ type, rows, resource: await admin.create(type, rows[0].inputs) });
  }
  let count = 0;
  async function providerWith(Rules: string) {
    const Name = `policy-${++count}`;
    if (product === "nomad") await agent.api("POST", `/v1/acl/policy/${Name}`, { Name, Rules });
    const { SecretID } =
      product === "nomad"
        ? await agent.api<{ SecretID: string }>("POST", "/v1/acl/token", { Type: "client", Policies: [Name] })
        : await tokenWith(agent, Name, Rules);
    return Provider.start(product, settingsFor(product, agent, SecretID));
  }
  const row = new RegExp(`^\\| ${product}'s ([^|]*)`, "im").exec(text)[1];
  return { product, policy, members, providerWith, exceptions: row.match(/(?<=`)\w+(?=`)/g) };
}

const products = await Promise.all([prepare("nomad", nomadPolicy.code), prepare("consul", consulPolicy.code)]);

describe.concurrent.each(products)("$product", ({ product, policy, members, providerWith, exceptions }) => {
  /** For each type, the error or the denial in a warning that some work meets with a token of these rules. */
  async function complaints(rules: string, work: (resource: Managed, rows) => Promise<unknown>) {
    await using provider = await providerWith(rules);
    const found = members.map(async ({ type, rows, resource: { saved, urn } }) => {
      const resource = provider.resource(type, urn.split("::").at(-1));
      resource.saved = saved;
      const warnings = () => /^.*(denied|may not|cannot see).*/is.exec(resource.logged("warning"))?.[0];
      const complaint = await work(resource, rows).then(warnings, (error) => error.message);
      return complaint ? [[type, complaint]] : [];
    });
    return Object.fromEntries((await Promise.all(found)).flat());
  }
  const preview = async (resource: Managed, rows) => {
    expect(await resource.refresh()).not.toBe("gone");
    await resource.preview(rows.at(-1).inputs);
  };

  test("the least policy previews all but the types that the page excepts", async () => {
    const found = await complaints(policy, preview);
    const tested = exceptions.filter((type) => members.some((member) => member.type === type));
    expect(Object.keys(found).sort(), JSON.stringify(found, null, 1)).toEqual(tested.sort());
  });

  test.each(policy.split("\n").filter((line) => line.includes("#")))("it needs %s", async (line) => {
    const without = policy.replace(line, "").replace(/variables \{\s*\}/, "");
    const found = await complaints(without, preview);
    expect(Object.keys(found).filter((type) => !exceptions.includes(type))).not.toEqual([]);
  });

  test.each([
    ["refresh", (resource: Managed) => resource.refresh()],
    ["update", (resource: Managed, rows) => resource.up(rows.at(-1).inputs)],
    ["delete", (resource: Managed) => resource.destroy()],
  ])("a denied %s names what it needs, for every type", async (_, work) => {
    const nothing = product === "nomad" ? 'agent { policy = "deny" }' : 'keyring = "deny"';
    for (const rules of [nothing, policy]) {
      const vague = Object.values(await complaints(rules, work)).filter((words) => !NAMES_THE_NEED.test(words));
      expect(vague).toEqual([]);
    }
  });
});
