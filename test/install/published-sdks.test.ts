import { join } from "node:path";
import { expect, test } from "vitest";
import { type Agent, useConsul, useNomad } from "../support/agents.ts";
import { ifFull } from "../support/full.ts";
import { openStack, type TestStack } from "../support/pulumi.ts";
import { adoptPython, publishedSdk } from "../support/python.ts";
import { program } from "./programs/published.ts";

// The default providers get one cluster and the explicit ones another, so a mix-up would show.
const [nomad, otherNomad, consul, otherConsul] = await Promise.all([
  useNomad({ client: false }),
  useNomad({ client: false }),
  useConsul(),
  useConsul(),
]);

const config = (prefix: string) => ({
  prefix: { value: prefix },
  nomadAddress: { value: otherNomad.address },
  nomadToken: { value: otherNomad.token, secret: true },
  consulAddress: { value: otherConsul.address },
  consulToken: { value: otherConsul.token, secret: true },
});

async function names(agent: Agent, path: string, prefix: string): Promise<string[]> {
  const objects = await agent.api<{ Name: string }[]>("GET", path);
  return objects.map(({ Name }) => Name).filter((name) => name.startsWith(prefix));
}

const onConsul = (prefix: string) =>
  Promise.all([consul, otherConsul].map((agent) => names(agent, "/v1/config/service-defaults", prefix)));
const onNomad = (prefix: string) =>
  Promise.all([nomad, otherNomad].map((agent) => names(agent, "/v1/namespaces", prefix)));
const oneOnEach = (prefix: string) => [[`${prefix}-default`], [`${prefix}-explicit`]];

async function refreshAndDestroy(project: TestStack) {
  await project.cli("refresh", "--yes", "--skip-preview", "--expect-no-changes");
  await project.cli("destroy", "--yes", "--skip-preview");
}

test("a program on @pulumi/consul 3.15.1 runs unchanged", async ({ onTestFinished }) => {
  const project = await openStack({ consul, config: config("node"), program });
  onTestFinished(project.stop);

  const { outputs, stdout } = await project.stack.up();
  expect(stdout).not.toContain("warning");
  expect(outputs.consul?.value).toEqual([{ owner: "node" }, { owner: "node" }]);
  expect(await onConsul("node")).toEqual(oneOnEach("node"));

  await project.stack.preview({ expectNoChanges: true });
  await refreshAndDestroy(project);
  expect(await onConsul("node")).toEqual([[], []]);
});

test.for([["2.4.0", "3.12.5"], ...ifFull(["2.5.1", "3.13.0"], ["2.6.1", "3.15.2"])] as const)(
  "a program on pulumi-nomad %s and pulumi-consul %s runs unchanged",
  { timeout: 400_000 },
  async ([nomadVersion, consulVersion], { onTestFinished }) => {
    const prefix = `python-${nomadVersion.replaceAll(".", "")}`;
    const sdks = await Promise.all(
      [`pulumi-nomad==${nomadVersion}`, `pulumi-consul==${consulVersion}`].map(publishedSdk),
    );
    const project = await openStack({ nomad, consul, config: config(prefix) });
    onTestFinished(project.stop);
    const pulumi = await adoptPython(project, sdks, join(import.meta.dirname, "programs", "published.py"));

    expect(await pulumi("up", "--yes", "--skip-preview")).not.toContain("warning");
    expect(JSON.parse(await project.cli("stack", "output", "--json", "--show-secrets"))).toEqual({
      nomad: Array(2).fill({ group: "report", owner: "python" }),
      consul: Array(2).fill({ owner: "python" }),
    });
    expect(await onNomad(prefix)).toEqual(oneOnEach(prefix));
    expect(await onConsul(prefix)).toEqual(oneOnEach(prefix));

    await pulumi("preview", "--expect-no-changes");
    await refreshAndDestroy(project);
    expect([await onNomad(prefix), await onConsul(prefix)].flat(2)).toEqual([]);
  },
);
