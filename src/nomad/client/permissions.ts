/** Nomad's "Permission denied" names nothing, so this says what each request needs, as Nomad's API docs list it. */

interface Request {
  method: string;
  path: string;
  namespace: string;
  query: Record<string, unknown>;
}

type Need = (request: Request, name: string) => string;

const management: Need = () => "a management token";
const inNamespace =
  (capability: string): Need =>
  ({ namespace }) =>
    `the capability ${capability} in ${namespace === "*" ? "a namespace" : `the namespace ${namespace}`}`;
const orSubmit = (capability: string) => inNamespace(`${capability} or submit-job`);
const rule =
  (block: string): Need =>
  ({ method }) =>
    `the rule ${block} { policy = "${method === "GET" ? "read" : "write"}" }`;
const byMethod =
  (where: (request: Request, name: string) => string, deletion: string): Need =>
  (request, name) =>
    `the capability ${{ GET: "read", DELETE: deletion }[request.method] ?? "write"} on ${where(request, name)}`;
const both =
  (...needs: Need[]): Need =>
  (request, name) =>
    needs.map((need) => need(request, name)).join(", and ");
const pluginRead: Need = () => 'the rule plugin { policy = "read" }';

/** The first pattern that matches `<method> <path after /v1/>` wins. Its group is the object's name. */
const NEEDS: [RegExp, Need][] = [
  [/ jobs\/parse$/, () => "the capability parse-job or submit-job in any namespace"],
  [/^GET jobs$/, inNamespace("list-jobs")],
  [/^GET (job\/|deployment|allocation|evaluation|service|client\/allocation\/)/, inNamespace("read-job")],
  [/^GET client\/fs\/logs\//, inNamespace("read-logs")],
  [/ jobs$/, both(orSubmit("register-job"), () => "sentinel-override too for policyOverride")],
  [/^DELETE job\//, (request, name) => orSubmit(request.query.purge ? "purge-job" : "deregister-job")(request, name)],
  [/ job\/.*\/plan$/, orSubmit("plan-job")],
  [/ job\/.*\/scale$/, orSubmit("scale-job")],
  [/ job\/.*\/evaluate$/, orSubmit("evaluate-job")],
  [/ job\/.*\/revert$/, orSubmit("revert-job")],
  [/ job\/.*\/dispatch$/, inNamespace("dispatch-job")],
  [/ deployment\/fail\//, orSubmit("fail-deployment")],
  [/ deployment\/promote\//, orSubmit("promote-deployment")],
  [/ scaling\/policies$/, inNamespace("list-scaling-policies")],
  [/ scaling\/policy\//, inNamespace("read-scaling-policy")],
  [/ var\/(.*)/s, byMethod(({ namespace }, path) => `the variable ${path} in the namespace ${namespace}`, "destroy")],
  [/ vars$/, ({ namespace }) => `the capability list on the variables in the namespace ${namespace}`],
  [
    /^GET volumes$/,
    (request, name) =>
      inNamespace(request.query.type === "host" ? "host-volume-read" : "csi-list-volume")(request, name),
  ],
  [/^GET volume\/csi\//, inNamespace("csi-read-volume")],
  [/ volume\/csi\//, both(inNamespace("csi-write-volume"), pluginRead)],
  [/^GET volume\/host\//, inNamespace("host-volume-read")],
  [/^DELETE volume\/host\//, inNamespace("host-volume-delete")],
  [/ volume\/host\/register$/, inNamespace("host-volume-register")],
  [/ volume\/host\//, inNamespace("host-volume-create")],
  [/ plugin/, pluginRead],
  [/^GET namespace\/(.*)/, (_, name) => `any capability in the namespace ${name}`],
  [/ node\/pool\/(.*)/, byMethod((_, name) => `node_pool "${name}"`, "delete")],
  [/ (node|client\/metadata|acl\/identity\/)/, rule("node")],
  [/ operator\//, rule("operator")],
  [/ agent\//, rule("agent")],
  [/ quota/, rule("quota")],
  [/ (acl\/(?!login|bootstrap|token\/self)|namespace|sentinel)/, management],
];

export function neededFor(request: Request): string | undefined {
  const line = `${request.method} ${request.path.slice("/v1/".length)}`;
  for (const [pattern, need] of NEEDS) {
    const match = pattern.exec(line);
    if (match) return need(request, decodeURIComponent(match[1] ?? ""));
  }
  return undefined;
}
