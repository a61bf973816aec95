/** Renames, reverts and two stacks of one program, through the real Pulumi CLI. */
import { ProviderResource } from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { useConsul, useNomad } from "../support/agents.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { declareResource, inline, useStack } from "../support/pulumi.ts";

const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const [{ stack: dev }, { stack: other }] = await Promise.all([
  useStack({ nomad, consul }),
  useStack({ nomad, consul }),
]);

class Explicit extends ProviderResource {}

interface Shape {
  name: string;
  adopt?: true;
  /** The run fails once the resources have been made. */
  fails?: true;
  /** Other types, through an explicit Consul provider and another version of the Nomad SDK. */
  moved?: true;
  rules?: string;
}

const program = ({ name, adopt, fails, moved, rules = "" }: Shape) => ({
  program: inline(() => {
    const provider = moved && new Explicit("consul", "explicit", { address: consul.address, token: consul.token });
    const deny = { action: "deny" };
    const made = [
      declareResource(
        "nomad:index/variable:Variable",
        name,
        { path: "shop", items: { a: "1" }, adopt },
        { version: moved && "2.6.1" },
      ),
      declareResource(
        "consul:index/keyPrefix:KeyPrefix",
        name,
        { pathPrefix: "shop/", subkeys: { a: "1" }, adopt },
        { provider },
      ),
      moved
        ? declareResource(
            "consul:index/serviceIntention:ServiceIntention",
            name,
            { sourceName: "web", destinationName: "shop", ...deny, adopt },
            { provider },
          )
        : declareResource("consul:index/configEntryServiceIntentions:ConfigEntryServiceIntentions", name, {
            name: "shop",
            sources: [{ name: "web", ...deny }],
            adopt,
          }),
      declareResource(
        "consul:index/aclPolicy:AclPolicy",
        name,
        { name: "shop", rules, adopt },
        { provider, replaceOnChanges: ["rules"] },
      ),
    ];
    if (fails)
      declareResource(
        "consul:index/aclPolicy:AclPolicy",
        "broken",
        { rules: 'operator = "no such level"' },
        { dependsOn: made },
      );
  }),
});

const stored = () =>
  Promise.all([
    fetchStored(nomad, "/v1/var/shop"),
    fetchStored(consul, "/v1/kv/shop/a").then((keys) => keys?.[0]),
    fetchStored(consul, "/v1/config/service-intentions/shop"),
    fetchStored(consul, "/v1/acl/policy/name/shop", /ACL not found/),
  ]).then((objects) => objects.map((object) => object?.CreateIndex));

await dev.up(program({ name: "first" }));
const made = await stored();

test("another stack of the same program is warned and refused, and its destroy takes nothing", async () => {
  expect(made).not.toContain(undefined);
  const { stdout } = await other.preview(program({ name: "first" }));
  expect(stdout.split("Diagnostics:")[1].match(/The update will fail/g)).toHaveLength(4);
  await expect(other.up({ ...program({ name: "first" }), continueOnError: true })).rejects.toThrow("already has");
  await other.destroy();
  expect(await stored()).toEqual(made);
});

test("a rename with neither an alias nor adopt is refused, and deletes nothing", async () => {
  await expect(dev.up(program({ name: "second" }))).rejects.toThrow("aliases");
  await dev.up(program({ name: "first" }));
  expect(await stored()).toEqual(made);
});

test("a rename with adopt, in a run that fails elsewhere and is then reverted, deletes nothing", async () => {
  await expect(dev.up(program({ name: "second", adopt: true, fails: true }))).rejects.toThrow('AclPolicy "broken"');
  const { summary } = await dev.up(program({ name: "first" }));
  expect(summary.resourceChanges).toMatchObject({ delete: 4 });
  expect(await stored()).toEqual(made);
});

test("a rename that also changes the type, the SDK version or the provider deletes nothing", async () => {
  const { summary } = await dev.up(program({ name: "third", adopt: true, moved: true }));
  expect(summary.resourceChanges).toMatchObject({ delete: 4 });
  expect(await stored()).toEqual(made);
});

test("replaceOnChanges replaces a named policy, and a destroy then removes everything", async () => {
  await dev.up(program({ name: "third", moved: true, rules: 'operator = "read"' }));
  expect((await stored())[3]).toBeGreaterThan(made[3]);
  await dev.destroy({ refresh: true });
  expect(await stored()).toEqual(made.map(() => undefined));
});
