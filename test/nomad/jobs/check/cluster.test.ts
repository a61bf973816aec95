/** The checks that ask the cluster, and what the rest of the run makes. */
import { describe, expect, test } from "vitest";
import type { Bag } from "../../../../src/model/value.ts";
import { useConsul, useNomad } from "../../../support/agents.ts";
import { Provider, secret, settingsFor, UNKNOWN } from "../../../support/driver.ts";
import { byHand, hcl, update } from "../jobs.ts";
import { template } from "../watch/fixtures.ts";

const [nomad, consul] = await Promise.all([useNomad(), useConsul()]);
const hand = byHand(nomad);
const withConsul = { ...settingsFor("nomad", nomad), consul: settingsFor("consul", consul) };

await nomad.api("PUT", "/v1/var/nomad/jobs/shop", { Items: { password: "walrus", Keys2: "" } });
await nomad.api("PUT", "/v1/var/shared/db", { Items: { password: "walrus" } });
await consul.api("PUT", "/v1/kv/shop/currency", "walrus");

const reading = (path: string, item = "password") => `{{ with nomadVar "${path}" }}{{ .${item} }}{{ end }}`;
const jobReading = (data: string, id = "shop") => hcl(id, { task: template(data) });

/** The warnings of a job's preview, in a run that also has these resources, each from a provider process of its own. */
async function warningsOf(
  jobspec: string | Bag,
  others: [type: string, inputs: Bag][] = [],
  settings: Bag = withConsul,
) {
  await using provider = await Provider.start("nomad", settings);
  await using stack = new AsyncDisposableStack();
  for (const [index, [type, inputs]] of others.entries()) {
    const [name, agent] = type.startsWith("Key") ? (["consul", consul] as const) : (["nomad", nomad] as const);
    const other = stack.use(await Provider.start(name, settingsFor(name, agent), { beside: provider }));
    await other.resource(type, `other${index}`).check(inputs);
  }
  const job = provider.resource("Job");
  await job.preview(typeof jobspec === "string" ? { jobspec } : jobspec);
  expect(job.logged()).not.toContain("walrus");
  return job.logged("warning").replace(/^line \d+, (task "run"|group "web"): /gm, "");
}

const NO_VARIABLE = 'the variable "nomad/jobs/shop/web" does not exist, and this run does not make it';
const own = { path: "nomad/jobs/shop/web" };
const volume = (type: string, more = "") =>
  hcl("shop", { group: `volume "data" {\ntype = "${type}"\nsource = "uploads"\n${more}\n}` });
const csi = volume("csi", 'access_mode = "single-node-writer"\nattachment_mode = "file-system"');
const capabilities = [{ accessMode: "single-node-writer", attachmentMode: "file-system" }];
const rulesHcl = 'namespace "default" {\nvariables {\npath "shared/*" {\ncapabilities = ["read"]\n}\n}\n}';

describe.concurrent("a preview", () => {
  test.each<[string, string, string | RegExp, [string, Bag][]?]>([
    ["a missing variable", jobReading(reading(own.path)), `${NO_VARIABLE}. The task waits until it does.`],
    [
      "a slip from a variable that exists",
      jobReading(reading("shared/bd")),
      /"shared\/bd" does not exist.*did you mean shared\/db\?/,
    ],
    [
      "a slip from one that the run makes",
      jobReading(reading(own.path)),
      `${NO_VARIABLE}; did you mean nomad/jobs/shop/wbe?`,
      [["Variable", { path: "nomad/jobs/shop/wbe", items: { a: UNKNOWN } }]],
    ],
    [
      "a missing item",
      jobReading(reading("nomad/jobs/shop", "pasword")),
      'the variable "nomad/jobs/shop" has no item "pasword", which renders as nothing; did you mean password?',
    ],
    [
      "an item that the run's variable lacks",
      jobReading(reading(own.path, "pasword")),
      /^[^\n]* has no item "pasword".*did you mean password\?$/,
      [["Variable", { ...own, items: { password: UNKNOWN } }]],
    ],
    [
      "a secret block",
      hcl("shop", { task: `secret "db" {\nprovider = "nomad"\npath = "${own.path}"\n}` }),
      new RegExp(NO_VARIABLE),
    ],
    [
      "another job's policy",
      jobReading(reading("shared/db")),
      /may not read the variable "shared\/db"/,
      [["AclPolicy", { rulesHcl, jobAcl: { jobId: "other" } }]],
    ],
    [
      "another namespace",
      jobReading('{{ nomadVarExists "nomad/jobs/shop@prod" }}'),
      /may not read .* in namespace "prod"/,
    ],
    [
      "a missing key",
      jobReading('{{ key "shop/curency" }}'),
      'the Consul key "shop/curency" does not exist, and this run does not make it; did you mean shop/currency?',
    ],
    [
      "a key that the run's prefix lacks",
      jobReading('{{ key "till/limt" }}'),
      /did you mean till\/limit\?/,
      [["KeyPrefix", { pathPrefix: "till/", subkeys: { limit: "1" } }]],
    ],
    [
      "a driver that no node has",
      hcl("shop").replace("raw_exec", "dokcer"),
      /^no node has the driver "dokcer" \(they have raw_exec\); did you mean docker\?/,
    ],
    ["a missing host volume", volume("host"), /^no node has the host volume "uploads", and this run does not make it/],
    ["a missing CSI volume", csi, /missing CSI Volume uploads/],
  ])("warns of %s", async (_, jobspec, warning, others = []) => {
    const warnings = await warningsOf(jobspec, others);
    if (typeof warning === "string") expect(warnings).toBe(warning);
    else expect(warnings).toMatch(warning);
  });

  const guarded = `{{ if nomadVarExists "${own.path}" }}${reading(own.path)}{{ end }}{{ keyOrDefault "no" "a" }}`;
  test.each<[string, string, [string, Bag][]?]>([
    ["what exists", jobReading(`${reading("nomad/jobs/shop")}{{ key "shop/currency" }}`)],
    [
      "guarded reads",
      jobReading(`${guarded}{{ with nomadVar "nomad/jobs/shop" }}{{ or .port.Value "80" }}{{ .Keys }}{{ end }}`),
    ],
    [
      "computed reads",
      jobReading('{{ nomadVar (env "NOMAD_JOB_ID") }}{{ key (print "a/" (env "NOMAD_DC")) }}{{ key "a@dc2" }}'),
    ],
    ["a variable of the run", jobReading(reading(own.path)), [["Variable", { ...own, items: { password: "a" } }]]],
    ["a variable whose items are unknown", jobReading(reading(own.path)), [["Variable", { ...own, items: UNKNOWN }]]],
    [
      "write-only items that are unknown",
      jobReading(reading(own.path)),
      [["Variable", { ...own, itemsWo: UNKNOWN, itemsWoVersion: 1 }]],
    ],
    [
      "a variable whose path is unknown",
      jobReading(reading(own.path)),
      [["Variable", { path: UNKNOWN, items: { password: "a" } }]],
    ],
    [
      "an item of the run",
      jobReading(reading(own.path, "port")),
      [["VariableItem", { ...own, key: "port", value: "1" }]],
    ],
    [
      "an item whose key is unknown",
      jobReading(reading("nomad/jobs/shop", "port")),
      [["VariableItem", { path: "nomad/jobs/shop", key: UNKNOWN, value: "1" }]],
    ],
    [
      "a policy of the run",
      jobReading(reading("shared/db")),
      [["AclPolicy", { rulesHcl, jobAcl: { jobId: "shop", group: "web" } }]],
    ],
    [
      "a policy whose job is unknown",
      jobReading(reading("shared/db")),
      [["AclPolicy", { rulesHcl, jobAcl: { jobId: UNKNOWN } }]],
    ],
    [
      "a key of the run",
      jobReading('{{ key "/till/limit" }}'),
      [["Keys", { keys: [{ path: "till/limit", value: UNKNOWN }] }]],
    ],
    [
      "a prefix whose keys are unknown",
      jobReading('{{ key "till/limit" }}'),
      [["KeyPrefix", { pathPrefix: "till/", subkeys: UNKNOWN }]],
    ],
    [
      "a host volume of the run",
      volume("host"),
      [["DynamicHostVolume", { name: "uploads", pluginId: "mkdir", capabilities }]],
    ],
    [
      "a CSI volume of the run",
      csi,
      [["CsiVolume", { volumeId: "uploads", name: "uploads", pluginId: "a", capabilities }]],
    ],
  ])("has no word for %s", async (_, jobspec, others = []) => {
    expect(await warningsOf(jobspec, others)).toBe("");
  });

  test("skips what the token may not see, and Consul where none is named", async () => {
    const jobspec = jobReading(`${reading("shared/bd")}{{ key "shop/curency" }}`).replace("raw_exec", "dokcer");
    const secretId = await hand.token("default", "submit-job", "read-job", "list-jobs");
    expect(await warningsOf(jobspec, [], settingsFor("nomad", nomad, secretId))).toMatch(
      /^group "web" cannot place[^\n]*$/,
    );
    const unseen = { ...withConsul, consul: { address: consul.address } };
    expect(await warningsOf(jobReading('{{ key "shop/curency" }}'), [], unseen)).toBe("");
  });

  test("shows the policy to add, with which the task starts", async () => {
    const jobspec = hcl("reader", { job: update(), task: template(reading("shared/db")) });
    const withSecret = { jobspec: `variable "a" {}\n${jobspec}`, hcl2: { vars: { a: secret("hunter2") } } };
    const [, code] = /Move it to nomad\/jobs\/reader, or add:\n(.*)/s.exec(await warningsOf(withSecret)) ?? [];
    await using provider = await Provider.start("nomad", withConsul);
    let made: Promise<unknown> | undefined;
    class AclPolicy {
      constructor(name: string, inputs: Bag) {
        made = provider.create("AclPolicy", inputs, name);
      }
    }
    new Function("nomad", `${code}`)({ AclPolicy });
    await made;
    expect(await warningsOf(jobspec)).toBe("");
    const job = await provider.create("Job", { jobspec, waitFor: "healthy", purgeOnDestroy: true });
    await job.destroy();
  });
});
