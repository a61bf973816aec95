/** Finds what would stop working under the bridged providers: in the project's SDKs, and in each stack's state. */
import pLimit from "p-limit";
import { messageOf } from "../../model/errors.ts";
import { additionsOf, tokenOf } from "../../model/package.ts";
import { asBag, asList, isZero } from "../../model/value.ts";
import type { Host } from "../host.ts";
import { isSteppeVersion, type PackageName, packages } from "../packages.ts";
import { type Project, packageEntry } from "../project.ts";
import { runPulumi } from "../pulumi.ts";
import { sdksOf } from "../sdks.ts";
import { type StackResource, stackResources } from "../stack.ts";

const STACKS_AT_ONCE = 4;

/** One sentence for each reason that the project still needs Steppe. */
export async function dependenceOnSteppe(project: Project, names: PackageName[], host: Host): Promise<string[]> {
  const unread = (what: string) => (error: unknown) => [
    `${what} could not be checked for what only Steppe has: ${messageOf(error)}`,
  ];
  const checkStacks = async (listing: string) => {
    const stacks = asList(JSON.parse(listing)).map((stack) => String(asBag(stack).name));
    const check = (stack: string) => stackWarnings(stack, names, host).catch(unread(`stack ${stack}`));
    return (await pLimit(STACKS_AT_ONCE).map(stacks, check)).flat();
  };
  const ofStacks = await runPulumi(["stack", "ls", "--json"], host).then(checkStacks, unread("the stacks"));
  return [...names.flatMap((name) => sdkWarnings(project, name)), ...ofStacks];
}

function sdkWarnings(project: Project, name: PackageName): string[] {
  const sdk = sdksOf(project, name).find(({ version }) => isSteppeVersion(name, version));
  const { source, version = "" } = packageEntry(project, name) ?? {};
  const isAdded = source && (/steppe|^[./]/i.test(source) || isSteppeVersion(name, version));
  const warnings = [
    sdk &&
      `the project uses Steppe's ${name} SDK (${sdk.file}), which needs Steppe. Install the published SDK instead.`,
    isAdded && `packages.${name} still names Steppe. Remove it to use the bridged provider.`,
  ];
  return warnings.filter((warning) => typeof warning === "string");
}

async function stackWarnings(stack: string, names: PackageName[], host: Host): Promise<string[]> {
  const resources = await stackResources(stack, host, { keepSecretsClosed: true });
  const used = new Set(names.flatMap((name) => additionsIn(resources, name)));
  const advice = "which only Steppe has. Run `steppe use`, take that out and run `pulumi up` before you go back.";
  return used.size > 0 ? [`stack ${stack} uses ${[...used].join(", ")}, ${advice}`] : [];
}

function additionsIn(resources: StackResource[], name: PackageName): string[] {
  const { members, inputs } = additionsOf(packages[name]);
  const ofType = (member: string) => {
    const token = member === "Provider" ? `pulumi:providers:${name}` : tokenOf({ name }, member);
    return resources.filter(({ type }) => type === token);
  };
  const usedInputs = Object.entries(inputs).flatMap(([member, paths]) =>
    paths
      .filter((path) => ofType(member).some((resource) => isGiven(resource.inputs, path.split("."))))
      .map((path) => `${member}.${path}`),
  );
  return [...members.filter((member) => ofType(member).length > 0), ...usedInputs].map((each) => `${name}.${each}`);
}

/** A path goes through every item of a list. */
function isGiven(value: unknown, path: string[]): boolean {
  const [key, ...rest] = path;
  if (key === undefined) return !isZero(value);
  return [value].flat().some((item) => isGiven(asBag(item)[key], rest));
}
