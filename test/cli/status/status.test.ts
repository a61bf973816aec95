/** One stack on real agents, which each test disturbs a little more. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { byHand, hcl, noRetry, update } from "../../nomad/jobs/jobs.ts";
import { stopAfterAll, useConsul, useNomad } from "../../support/agents.ts";
import { eventually } from "../../support/eventually.ts";
import { startProxy } from "../../support/proxy.ts";
import { declareResource, useStack } from "../../support/pulumi.ts";
import { steppe, useDirectories } from "../command.ts";

const directoryWith = useDirectories();
const [nomad, consul] = await Promise.all([useNomad(), useConsul()]);
const [toNomad, toConsul] = await Promise.all([stopAfterAll(startProxy(nomad)), stopAfterAll(startProxy(consul))]);
const hand = byHand(nomad);

const web = (rev: string) => hcl("web", { rev, group: `count = 2\n${update("canary = 1")}` });
const readsFile = hcl("agent", { job: 'type = "system"', group: update(), task: 'meta {\n motd = file("motd")\n }' });

class ConsulProvider extends pulumi.ProviderResource {}

function program() {
  const job = (name: string, inputs: object) => declareResource("nomad:index/job:Job", name, inputs);
  job("web", { jobspec: web("a"), waitFor: "healthy" });
  job("api", { jobspec: hcl("api", { group: `count = 1\n${update()}` }), detach: false });
  job("agent", { jobspec: readsFile, hcl2: { allowFs: true }, waitFor: "healthy" });
  job("migrate", {
    jobspec: hcl("migrate", { job: 'type = "batch"', group: noRetry, script: "true" }),
    waitFor: "complete",
  });
  declareResource("nomad:index/variable:Variable", "db", { path: "db", items: { hiddenName: "made-up-old" } });
  const ignoring = { ignoreChanges: ["description"] };
  declareResource("nomad:index/namespace:Namespace", "shop", { name: "shop", description: "ours" }, ignoring);

  // The stack's configuration knows nothing of Consul.
  const provider = new ConsulProvider("consul", "own", {
    address: toConsul.address,
    token: pulumi.secret(consul.token),
  });
  const keys = [
    { path: "shop/gone", value: "1" },
    { path: "shop/currency", value: "EUR" },
  ];
  const secrets = [{ path: "shop/password", value: pulumi.secret("made-up-key") }];
  declareResource("consul:index/keys:Keys", "secrets", { keys: secrets }, { provider });
  declareResource("consul:index/keys:Keys", "settings", { keys }, { provider });
  const defaults = { kind: "service-defaults", name: "web", configJson: "{}" };
  declareResource("consul:index/configEntry:ConfigEntry", "web", defaults, { provider });
}

const project = await useStack({ nomad: toNomad, program });
writeFileSync(join(project.directory, "motd"), "hello");
await project.stack.up();

async function status(...args: string[]) {
  const result = await steppe(["status", ...args], { cwd: project.directory, env: project.env });
  expect(result.out + result.err).not.toMatch(new RegExp(`made-up|hiddenName|${nomad.token}|${consul.token}`));
  return result;
}

const running = async (id: string) =>
  (await hand.get(id, "/allocations")).filter(({ ClientStatus }) => ClientStatus === "running").length;

test("a stack that is as declared passes, and nothing is written", async () => {
  const before = await project.cli("stack", "export");
  toNomad.requests.length = toConsul.requests.length = 0;
  const { code, out } = await status();
  expect([code, out.replace(/Stack \S*dev/, "Stack dev")]).toEqual([
    0,
    `Job      Namespace  Version  Healthy  Canaries  Status
agent    default    0        1/1                ok
api      default    0        1/1                ok
migrate  default    0        1/1                ok: finished
web      default    0        2/2                ok

Stack dev: 9 resources, all as declared; 4 jobs, all healthy.
`,
  ]);
  const requests = [...toNomad.requests, ...toConsul.requests];
  const writes = requests.filter(({ method, url }) => method !== "GET" && !/^.v1.(jobs.parse|txn)/.test(url));
  const verbs = requests.flatMap(({ body }) => String(body).match(/(?<="Verb":")[^"]*/g) ?? []);
  expect([writes, verbs.filter((verb) => !verb.startsWith("get"))]).toEqual([[], []]);
  expect(await project.cli("stack", "export")).toBe(before);
});

test("drift is given by field, without secrets, and not where the program ignores it", async () => {
  await nomad.api("PUT", "/v1/var/db", { Items: { hiddenName: "made-up-new" } });
  await nomad.api("PUT", "/v1/namespace/shop", { Name: "shop", Description: "theirs" });
  await consul.api("DELETE", "/v1/kv/shop/gone");
  await consul.api("PUT", "/v1/kv/shop/currency", "USD");
  await consul.api("PUT", "/v1/kv/shop/password", "made-up-other");
  await consul.api("DELETE", "/v1/config/service-defaults/web");

  const { code, out } = await status("--json", "--stack", "dev");
  const { ok, resources } = JSON.parse(out);
  const secret = { change: "changed", declared: "[secret]", live: "[secret]" };
  const found = Object.fromEntries(
    resources.map(({ type, name, state, fields }) => [`${type} ${name}`, [state, ...fields]]),
  );
  expect([code, ok, found]).toEqual([
    4,
    false,
    {
      ...Object.fromEntries(["web", "api", "agent", "migrate"].map((name) => [`nomad.Job ${name}`, ["ok"]])),
      "nomad.Namespace shop": ["ok"],
      "nomad.Variable db": ["drifted", { path: "items", ...secret }],
      "consul.ConfigEntry web": ["missing"],
      "consul.Keys settings": [
        "drifted",
        { path: 'keys["shop/gone"]', change: "missing" },
        { path: 'keys["shop/currency"].value', change: "changed", declared: '"EUR"', live: '"USD"' },
      ],
      "consul.Keys secrets": ["drifted", { path: 'keys["shop/password"].value', ...secret }],
    },
  ]);
});

test("a job that was edited shows its canaries and Nomad's diff, and one that was stopped is unhealthy", async () => {
  await hand.register(web("b"));
  await hand.stop("api");
  await eventually(async () => expect(await running("web")).toBe(3));
  const { code, out } = await status();
  expect(code).toBe(4);
  expect(out).toMatch(/^api +default +1 +0\/1 +UNHEALTHY: stopped$/m);
  expect(out).toMatch(/^web +default +1 +2\/2 +1 +ok: awaits promotion$/m);
  expect(out).toMatch(/nomad.Job web: drifted\n {4}jobspec: changed\n.*REV.*"b"/s);
  expect(out).toContain('    keys["shop/currency"].value: changed (declared "EUR", now "USD")\n');
});

test("a drained cluster is unhealthy, in Markdown too", async () => {
  const [{ ID }] = await nomad.api("GET", "/v1/nodes");
  await nomad.api("POST", `/v1/node/${ID}/drain`, { DrainSpec: { Deadline: -1 } });
  await eventually(async () => expect([await running("web"), await running("agent")]).toEqual([0, 0]));
  const { code, out } = await status("--stack", "dev", "--markdown");
  expect(code).toBe(4);
  expect(out).toContain("| agent | default | 0 | 0/0 |  | UNHEALTHY: no node runs it |\n");
  expect(out).toMatch(/^\| web \| default \| 1 \| 0\/2 \|.* UNHEALTHY/m);
  expect(out).toMatch(/^- consul.ConfigEntry web: missing$/m);
  expect(out).toMatch(/4 jobs, 3 unhealthy\.\*\*\n$/);
});

test("a cluster that cannot be read gives exit code 1, and the other is still reported", async () => {
  toConsul.fault = ({ headers: { "x-consul-token": token } }) =>
    token ? { status: 403, body: `ACL not found: ${token}` } : undefined;
  const { code, out } = await status();
  expect([code, out]).toEqual([1, expect.stringMatching(/Could not look:\n {2}consul\..*\n.*403.*\[secret\]/)]);
  expect(out).toContain("nomad.Variable db: drifted");
  expect(out).toContain("3 not read");
});

test("so does one that is down", async () => {
  await toConsul.stop();
  const { code, out } = await status();
  expect([code, out]).toEqual([1, expect.stringMatching(/Could not look:\n.*\n {4}cannot reach Consul at/)]);
});

test("so does a stack that cannot be read, or no stack", async () => {
  const env = { ...project.env, PULUMI_CONFIG_PASSPHRASE: "wrong" };
  const results = await Promise.all([
    status("--stack", "absent"),
    steppe(["status"], { cwd: project.directory, env }),
    steppe(["status"], { cwd: directoryWith() }),
  ]);
  const reasons = [/stack absent could not be read: no stack named/, /passphrase/, /no stack is selected/];
  expect(results).toEqual(reasons.map((reason) => ({ code: 1, out: "", err: expect.stringMatching(reason) })));
});
