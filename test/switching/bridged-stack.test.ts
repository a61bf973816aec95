/** Stacks with every published type, saved as the bridged providers would, under the real Pulumi CLI. */
import type { Deployment } from "@pulumi/pulumi/automation/index.js";
import { expect, test } from "vitest";
import { tokenOf } from "../../src/model/package.ts";
import type { Bag } from "../../src/model/value.ts";
import { steppe } from "../cli/command.ts";
import { declareResource, inline, useStack } from "../support/pulumi.ts";
import { BRIDGED_VERSIONS, bridged, isPublished, programOf, published, resourceOf } from "./bridged.ts";
import { fromState, resourcesIn, toState } from "./state.ts";
import { lastRows, type Suite, useRealSuites, useStandInSuites } from "./suites.ts";

const real = await useRealSuites();
const [nomadEnterprise, consulEnterprise, newerConsul] = await useStandInSuites(real);

async function useCase(servers: string, suites: Suite[], leastGenerated: number) {
  const { stack, directory, env } = await useStack(Object.fromEntries(suites.map(({ name, agent }) => [name, agent])));
  const members = (await lastRows(suites))
    .filter(({ name, type }) => isPublished(name, type))
    .map(({ name, type, file, inputs: given }, index) => {
      const inputs = published(name, type, given);
      const isNamed = index % 2 === 0 || !resourceOf(name, type).inputs.name?.traits.autoNamed || !inputs.name;
      return { name, type, inputs, isNamed, label: `${name}-${file}` };
    });
  return { servers, stack, host: { cwd: directory, env }, members, leastGenerated };
}

const cases = [
  await useCase("real agents", real.suites, 6),
  await useCase("the Enterprise stand-ins", [nomadEnterprise, consulEnterprise], 1),
  await useCase("a newer Consul's stand-in", [newerConsul], 0),
];

const idsIn = (deployment: Deployment) => Object.fromEntries(resourcesIn(deployment).map(({ urn, id }) => [urn, id]));

test.for(cases)(
  "a bridged stack on $servers has no change, with or without a refresh, and can go back",
  async (given) => {
    const { stack, host, members, leastGenerated } = given;
    const memberAt = (urn: string) => members.find(({ label }) => urn.endsWith(`::${label}`));
    const program = (inputsOf: (member: (typeof members)[number]) => Bag) =>
      inline(() => {
        for (const member of members) {
          const { name, type, label } = member;
          declareResource(tokenOf({ name }, type), label, inputsOf(member), { version: BRIDGED_VERSIONS[name] });
        }
      });

    await stack.up({ program: program(({ inputs }) => inputs) });
    const deployment = await stack.exportStack();
    for (const resource of resourcesIn(deployment)) {
      const member = memberAt(resource.urn);
      if (!member) continue;
      expect(resource.provider).toContain(`::default_${BRIDGED_VERSIONS[member.name].replaceAll(".", "_")}::`);
      const saved = { id: resource.id, inputs: fromState(resource.inputs), outputs: fromState(resource.outputs) };
      const { inputs, outputs } = bridged(member.name, member.type, saved, member.isNamed);
      Object.assign(resource, { inputs: toState(inputs), outputs: toState(outputs) });
    }
    await stack.importStack(deployment);
    // Only the bridged Nomad provider writes the delta.
    const mark = members.some(({ name }) => name === "nomad") ? "__pulumi_raw_state_delta" : "__defaults";
    expect(JSON.stringify(await stack.exportStack())).toContain(mark);

    const unchanged = { program: program(({ inputs, isNamed }) => programOf(inputs, isNamed)), diff: true };
    const same = { same: members.length + 1 };
    const before = await stack.preview(unchanged);
    expect(before.changeSummary, before.stdout).toEqual(same);
    const { resources } = JSON.parse((await steppe(["status", "--json"], host)).out);
    expect(resources, "steppe status").toMatchObject(members.map(() => ({ state: "ok" })));
    const refreshed = await stack.refresh();
    expect(refreshed.summary.resourceChanges, refreshed.stdout).toEqual(same);
    const after = await stack.up(unchanged);
    expect(after.summary.resourceChanges, after.stdout).toEqual(same);

    const written = await stack.exportStack();
    expect(idsIn(written)).toEqual(idsIn(deployment));
    expect(JSON.stringify(written)).not.toMatch(/__pulumi_raw_state_delta|__meta/);
    const generated = resourcesIn(written).filter(({ urn }) => memberAt(urn)?.isNamed === false);
    expect(generated.length).toBeGreaterThanOrEqual(leastGenerated);
    for (const { inputs } of generated) expect(inputs.__defaults).toContain("name");
  },
);
