/** The Nomad variables that a job reads: whether they will exist, have their items, and may be read. */
import { oncePerRun } from "../../../http/per-run.ts";
import { UNKNOWN_PART } from "../../../model/ownership.ts";
import { closestName, typosOf } from "../../../model/suggest.ts";
import { type ApiVariable, itemName, keyDigest, variableName, variableUrl } from "../../variables/api.ts";
import { ownVariablePaths } from "../variable-access.ts";
import { type CheckContext, skipIfRefused } from "./cluster.ts";
import { type Finding, finding } from "./finding.ts";
import { workloadPolicyName } from "./names.ts";
import { type CertainRead, certainReads } from "./reads.ts";
import { mayBe } from "./run.ts";
import type { Task } from "./tasks.ts";

const UNKNOWN_ITEM = keyDigest(UNKNOWN_PART);

interface Address {
  path: string;
  namespace: string;
}

export async function checkVariables(tasks: readonly Task[], checkContext: CheckContext): Promise<Finding[]> {
  const addressOf = ({ path, namespace }: CertainRead) => ({
    path,
    namespace: namespace || checkContext.handle.address.namespace,
  });
  const byVariable = Map.groupBy(certainReads(tasks, "variable"), (read) => variableName(addressOf(read)));
  const findings = [...byVariable.values()].flatMap((reads) => {
    const address = addressOf(reads[0] as CertainRead);
    return [checkContents(reads, address, checkContext), checkAccess(reads, address, checkContext)];
  });
  return (await Promise.all(findings)).flat();
}

const describe = ({ path, namespace }: Address) =>
  `the variable "${path}"${namespace === "default" ? "" : ` in namespace "${namespace}"`}`;

async function checkContents(reads: CertainRead[], address: Address, checkContext: CheckContext): Promise<Finding[]> {
  const { handle, run } = checkContext;
  const waiting = reads.find(({ waits }) => waits);
  if (!waiting) return [];
  const options = handle.options({ namespace: address.namespace });
  const found = await handle.client.find<ApiVariable>(variableUrl(address), options).then(
    (variable) => ({ variable }),
    (error) => skipIfRefused(error),
  );
  if (!found) return [];
  const live = Object.keys(found.variable?.Items ?? {});
  const absent = reads.flatMap(({ part, items }) =>
    items.filter(({ name, isRequired }) => isRequired && !live.includes(name)).map((item) => ({ ...item, part })),
  );
  if (found.variable && absent.length === 0) return [];

  const mayMake = (test: (announced: string) => boolean) =>
    run.mayMake(["Variable", "VariableItem"], "variable ", test);
  const isOfVariable = (other: string) => mayBe(other.replace(/ item \w+$/, ""), variableName(address));
  if (!found.variable && !(await mayMake(isOfVariable))) {
    const message = `${describe(address)} does not exist, and this run does not make it`;
    const suggestion = closestName(address.path, await otherPaths(address, checkContext));
    const details = { offset: waiting.offset, suggestion, advice: "The task waits until it does." };
    return [finding("warning", waiting.part, message, details)];
  }

  const findings = absent.map(async ({ name, part, at }) => {
    const wanted = itemName(address, name);
    if (await mayMake((other) => mayBe(other, wanted) || (isOfVariable(other) && other.endsWith(UNKNOWN_ITEM))))
      return [];
    // A run announces only the digests of its items' names.
    const made = new Set(run.names(variableName(address)));
    const suggestion = closestName(name, live) ?? typosOf(name).find((typo) => made.has(itemName(address, typo)));
    const message = `${describe(address)} has no item "${name}", which renders as nothing`;
    return [finding("warning", part, message, { offset: at, suggestion })];
  });
  return (await Promise.all(findings)).flat();
}

async function otherPaths({ namespace }: Address, { handle, run }: CheckContext): Promise<string[]> {
  const listed = await handle.client.list<ApiVariable>("/v1/vars", handle.options({ namespace })).catch(skipIfRefused);
  const made = run.names("variable ").map((name) => /^variable ([^@]+)@(\S+)/.exec(name) ?? []);
  return [
    ...(listed ?? []).map(({ Path }) => Path),
    ...made.flatMap(([, path = "", itsNamespace]) => (itsNamespace === namespace ? path : [])),
  ];
}

async function checkAccess(reads: CertainRead[], address: Address, checkContext: CheckContext): Promise<Finding[]> {
  const { id: jobId, namespace } = checkContext.handle.address;
  for (const { task, part, offset } of reads) {
    const [group, name] = [task.group.get("Name").text, task.block.get("Name").text];
    const own = address.namespace === namespace ? ownVariablePaths(jobId, group, name) : [];
    if (own.includes(address.path)) continue;
    const workloads = [{}, { jobId }, { jobId, group }, { jobId, group, task: name }];
    const names = workloads.map((workload) => workloadPolicyName({ namespace, ...workload }));
    if (await mayHavePolicy(names, checkContext)) continue;

    const message = `the task may not read ${describe(address)}, since no policy is for its job`;
    const advice = `Move it to ${ownVariablePaths(jobId, group, name)[1]}, or add:\n${policyFor(address, namespace, jobId)}`;
    return [finding("warning", part, message, { offset, advice, suggestion: closestName(address.path, own) })];
  }
  return [];
}

function policyFor(variable: Address, namespace: string, jobId: string): string {
  const rules = `namespace "${variable.namespace}" {
    variables {
      path "${variable.path}" { capabilities = ["read"] }
    }
  }`;
  return `new nomad.AclPolicy("${jobId.replace(/[^a-z\d]+/gi, "-")}-variables", {
  jobAcl: { namespace: ${JSON.stringify(namespace)}, jobId: ${JSON.stringify(jobId)} },
  rulesHcl: \`${rules.replace(/[`$\\]/g, "\\$&")}\`,
});`;
}

async function mayHavePolicy(names: string[], checkContext: CheckContext): Promise<boolean> {
  const live = await workloadPolicies(checkContext);
  if (!live || names.some((name) => live.has(name))) return true;
  return checkContext.run.mayMake(["AclPolicy"], "policy for ", (other) => names.some((name) => mayBe(other, name)));
}

interface PolicyStub {
  JobACL?: { Namespace: string; JobID: string; Group: string; Task: string } | null;
}

const askOnce = oncePerRun<Set<string> | undefined>();

/** This is `undefined` without ACLs, and where the list proves nothing: only a management token sees every policy. */
const workloadPolicies = ({ handle: { client } }: CheckContext) =>
  askOnce(client, "", async () => {
    const token = await client.get<{ Type?: string; AccessorID?: string }>("/v1/acl/token/self").catch(skipIfRefused);
    const isManagement = token?.Type === "management";
    const policies = isManagement ? await client.list<PolicyStub>("/v1/acl/policies").catch(skipIfRefused) : undefined;
    // An older server leaves the workload out of its list.
    if (!policies || policies.some(({ JobACL }) => JobACL === undefined)) return undefined;
    const names = policies.flatMap(({ JobACL: acl }) =>
      acl ? workloadPolicyName({ namespace: acl.Namespace, jobId: acl.JobID, group: acl.Group, task: acl.Task }) : [],
    );
    return new Set(names);
  });
