/** The options and flags that change the order of the engine's calls, through the real Pulumi CLI. */
import { randomUUID } from "node:crypto";
import { expect, type TestContext, test } from "vitest";
import { byHand, hcl, noDeployment, useIdleNomad } from "../nomad/jobs/jobs.ts";
import { useConsul } from "../support/agents.ts";
import { failureOf } from "../support/eventually.ts";
import { fetchStored } from "../support/lifecycle.ts";
import { declareResource, inline, openStack } from "../support/pulumi.ts";

const [nomad, consul] = await Promise.all([useIdleNomad(), useConsul()]);
const hand = byHand(nomad);
const LONG = { timeout: 600_000 };

async function newStack({ onTestFinished }: TestContext) {
  const { stack, stop } = await openStack({ nomad, consul });
  onTestFinished(stop);
  const up = (program: () => unknown, options = {}) => stack.up({ program: inline(() => void program()), ...options });
  return { stack, up };
}

const [JOB, VARIABLE] = ["nomad:index/job:Job", "nomad:index/variable:Variable"];
const urnOf = (type: string, name: string) => `urn:pulumi:dev::steppe::${type}::${name}`;
const service = (id: string) => ({ jobspec: hcl(id, { job: noDeployment }) });
const itemsAt = async (path: string) => (await fetchStored(nomad, `/v1/var/${path}`))?.Items;

test.concurrent(
  "parts inside the same stack's whole outlast every kind of refresh, and strays do not",
  LONG,
  async (context) => {
    const { stack, up } = await newStack(context);
    const program = () => {
      const dependsOn = [
        declareResource(VARIABLE, "whole", { path: "nested", items: { own: "1" } }),
        declareResource("consul:index/keyPrefix:KeyPrefix", "whole", { pathPrefix: "nested/", subkeys: { own: "1" } }),
        declareResource("consul:index/configEntryServiceIntentions:ConfigEntryServiceIntentions", "whole", {
          name: "nested",
          sources: [{ name: "own", action: "allow" }],
        }),
      ];
      const parts = {
        "nomad:index/variableItem:VariableItem": { path: "nested", key: "part", value: "2" },
        "consul:index/keys:Keys": { keys: [{ path: "nested/part", value: "2" }] },
        "consul:index/serviceIntention:ServiceIntention": {
          sourceName: "part",
          destinationName: "nested",
          action: "deny",
        },
      };
      for (const [type, inputs] of Object.entries(parts)) declareResource(type, "part", inputs, { dependsOn });
    };
    const live = async () => [
      Object.keys(await itemsAt("nested")).sort(),
      (await consul.api<string[]>("GET", "/v1/kv/nested/?keys")).map((key) => key.split("/")[1]),
      (await consul.api("GET", "/v1/config/service-intentions/nested")).Sources.map(({ Name }) => Name).sort(),
    ];
    const unchanged = { same: 7 };
    await up(program);
    expect((await up(program, { refresh: true, runProgram: true })).summary.resourceChanges).toEqual(unchanged);
    expect((await up(program, { refresh: true })).summary.resourceChanges).toEqual(unchanged);

    await nomad.api("PUT", "/v1/var/nested", { Items: { ...(await itemsAt("nested")), stray: "3" } });
    await consul.api("PUT", "/v1/kv/nested/stray", "3");
    await consul.api("PUT", "/v1/connect/intentions/exact?source=stray&destination=nested", { Action: "allow" });
    await stack.refresh();
    expect((await up(program)).summary.resourceChanges).toEqual({ same: 4, update: 3 });
    expect(await live()).toEqual(Array(3).fill(["own", "part"]));
  },
);

test.concurrent(
  "a forced replacement runs a job anew, and overwrites only the resource's own object",
  LONG,
  async (context) => {
    const { up } = await newStack(context);
    const forced = ["trigger", "with", "deleted"];
    const program = (replacementTrigger: number) => () => {
      const cause = declareResource(VARIABLE, "cause", { path: "cause", items: { a: "1" } }, { replacementTrigger });
      const options = {
        trigger: { replacementTrigger },
        with: { replaceWith: [cause] },
        deleted: { deletedWith: cause },
      };
      for (const name of forced) {
        declareResource(
          JOB,
          `batch-${name}`,
          { jobspec: hcl(`batch-${name}`, { job: 'type = "batch"' }) },
          options[name],
        );
        declareResource(VARIABLE, name, { path: name, items: { a: "own" } }, options[name]);
      }
      declareResource(JOB, "rolled", service("rolled"), { replacementTrigger });
    };
    const versions = (ids = [...forced.map((name) => `batch-${name}`), "rolled"]) =>
      Promise.all(ids.map((id) => hand.get(id).then(({ Version, Stop }) => !Stop && Version)));
    await up(program(1));
    await up(program(2));
    expect(await versions()).toEqual([1, 1, 1, 1]);
    await up(program(2), { replace: ["batch-trigger", "rolled"].map((name) => urnOf(JOB, name)) });
    await up(program(2), { refresh: true, expectNoChanges: true });
    expect(await versions()).toEqual([2, 1, 1, 2]);

    for (const path of forced) {
      await nomad.api("DELETE", `/v1/var/${path}`);
      await nomad.api("PUT", `/v1/var/${path}`, { Items: { a: "theirs" } });
    }
    const failure = await failureOf(up(program(3), { continueOnError: true }));
    for (const path of forced) {
      expect(failure).toContain(`already has "${path}@default"`);
      expect(await itemsAt(path)).toEqual({ a: "theirs" });
    }
  },
);

test.concurrent(
  "a rename that is refused under --continue-on-error leaves the old resource in the state",
  LONG,
  async (context) => {
    const { stack, up } = await newStack(context);
    const program = (name: string) => () => {
      declareResource(VARIABLE, name, { path: "renamed", items: { a: "1" } });
      declareResource("consul:index/keyPrefix:KeyPrefix", name, { pathPrefix: "renamed/", subkeys: { a: "1" } });
    };
    await up(program("before"));
    expect(await failureOf(up(program("after"), { continueOnError: true }))).toContain("was to take over");
    expect((await up(program("before"))).summary.resourceChanges).toEqual({ same: 3 });
    await stack.destroy();
    expect([await itemsAt("renamed"), await fetchStored(consul, "/v1/kv/renamed/a")]).toEqual([undefined, undefined]);
  },
);

test.concurrent(
  "a job is its resource's, whatever is targeted and whichever backend has the same stack",
  LONG,
  async (context) => {
    const [own, namesake] = await Promise.all([newStack(context), newStack(context)]);
    const isRunning = async () => (await hand.get("targeted")).Stop === false;
    const program = (name: string) => () => declareResource(JOB, name, service("targeted"));
    await own.up(program("before"));
    for (const name of ["after", "before"]) await own.up(program("after"), { target: [urnOf(JOB, name)] });
    expect(await isRunning()).toBe(true);

    expect(await failureOf(namesake.up(program("after")))).toContain(
      "a stack steppe/dev that cannot be shown to be this one",
    );
    await namesake.stack.destroy();
    expect(await isRunning()).toBe(true);
    await own.stack.destroy();
    expect(await isRunning()).toBe(false);
  },
);

test.concurrent(
  "a resource that is renamed through an alias can be deleted before its replacement",
  LONG,
  async (context) => {
    const { up } = await newStack(context);
    const accessorId = randomUUID();
    const program = (name: string, replacementTrigger: number) => () => {
      const options = { aliases: [{ name: "before" }], deleteBeforeReplace: true, replacementTrigger };
      declareResource("consul:index/aclToken:AclToken", name, { accessorId }, options);
      declareResource(VARIABLE, name, { path: "aliased", items: { a: "1" } }, options);
    };
    const createIndexes = async () => [
      (await consul.api("GET", `/v1/acl/token/${accessorId}`)).CreateIndex,
      (await nomad.api("GET", "/v1/var/aliased")).CreateIndex,
    ];
    await up(program("before", 1));
    const before = await createIndexes();
    await up(program("after", 2));
    expect((await createIndexes()).map((index, at) => index > before[at])).toEqual([true, true]);
  },
);
