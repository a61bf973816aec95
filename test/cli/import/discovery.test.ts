import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { enterprise } from "../../consul/enterprise/stand-in.ts";
import { startFront } from "../../consul/stand-in.ts";
import { type Agent, freePort, useConsul, useNomad } from "../../support/agents.ts";
import { startProxy } from "../../support/proxy.ts";
import { fillConsul, fillNomad } from "../../switching/by-hand.ts";
import { steppe, useDirectories } from "../command.ts";

const directoryWith = useDirectories();
const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
await Promise.all([fillNomad(nomad), fillConsul(consul)]);
const env = {
  NOMAD_ADDR: nomad.address,
  NOMAD_TOKEN: nomad.token,
  CONSUL_HTTP_ADDR: consul.address,
  CONSUL_HTTP_TOKEN: consul.token,
};

/** `found` has a line for each resource, with any UUID as `*`. */
async function importing(line: string, cwd = directoryWith()) {
  const { code, out, err } = await steppe(["import", ...line.split(" "), "--json"], { cwd, env });
  const report = JSON.parse(out || err);
  const found = report.resources.map(
    ({ type, id }: Record<string, string>) => `${type.split(":").at(-1)} ${id.replace(/^[\da-f-]{36}$/, "*")}`,
  );
  return { ...report, code, found };
}

const makeToken = (agent: Agent, body: object) =>
  agent.api<{ SecretID: string; AccessorID: string }>("PUT", "/v1/acl/token", body);

describe("nomad", () => {
  const jobs = ["Web@é/1@default", "nightly@default", "report@default", "site@default", "web@default", "web@shop"];

  test("built-in objects and the children of jobs are left out", async () => {
    const cwd = directoryWith({ "Pulumi.yaml": "name: a\nruntime: { name: go }\n", "imported.txt": "" });
    const { code, out, err } = await steppe(["import", "nomad", "--exclude-type", "Variable"], { cwd, env });
    expect([code, out]).toEqual([
      0,
      expect.stringMatching(
        /^Wrote 7 resources to nomad-import.json.\nNext, run: pulumi import --file nomad-import.json --out imported2.txt\n.*Check that `pulumi preview`/,
      ),
    ]);
    expect(err).toContain("     6  Job\n");
    expect(JSON.parse(readFileSync(join(cwd, "nomad-import.json"), "utf8")).resources).toContainEqual({
      type: "nomad:index/job:Job",
      name: "jobShopWeb",
      logicalName: "shop-web",
      id: "web@shop",
    });
    const rest = ["Namespace shop", "Variable web/db@default", "Variable web/db@shop"];
    expect((await importing("nomad")).found).toEqual([...jobs.map((id) => `Job ${id}`), ...rest]);
  });

  test.each([
    ["--namespace shop", ["Job web@shop", "Namespace shop", "Variable web/db@shop"]],
    ["--prefix web --exclude-type variable", ["Job web@default", "Job web@shop"]],
    ["--type nomad:index/namespace:Namespace,acl-policy", ["Namespace shop"]],
    ["--type Job --prefix site --spec", ["Job spec:site@default"]],
  ])("%s", async (filters, found) => {
    expect(await importing(`nomad ${filters}`)).toMatchObject({ code: 0, found });
  });

  test("a limited token gets what it can read, and is told what it could not see", async () => {
    const Rules = 'namespace "shop" {\n policy = "read"\n variables {\n path "*" { capabilities = ["list"] }\n }\n}';
    await nomad.api("PUT", "/v1/acl/policy/shop", { Name: "shop", Rules });
    const { SecretID } = await makeToken(nomad, { Type: "client", Policies: ["shop"] });
    const { code, found, unseen } = await importing(`nomad --token ${SecretID} --type Job,Variable,AclToken`);
    expect([code, found]).toEqual([3, ["Job web@shop"]]);
    expect(unseen).toEqual(
      expect.arrayContaining([
        { reason: expect.stringContaining("not a management token") },
        { type: "AclToken", reason: "the token may not read this" },
        { type: "Variable", id: "web/db@shop", reason: "the token may not read this" },
      ]),
    );
  });

  test("a stopped job is left out, and named", async () => {
    await nomad.api("DELETE", "/v1/job/site");
    expect(await importing("nomad --type Job --prefix site")).toMatchObject({
      found: [],
      skipped: [{ id: "site@default", reason: expect.stringContaining("it is stopped") }],
    });
  });

  test("the token in use is left out", async () => {
    const { SecretID, AccessorID } = await makeToken(nomad, { Type: "management", Name: "mine" });
    const skipped = [{ type: "AclToken", id: AccessorID, reason: expect.stringContaining("token in use") }];
    expect(await importing(`nomad --token ${SecretID} --prefix mine`)).toMatchObject({ code: 0, found: [], skipped });
  });
});

describe("consul", () => {
  const typed = [
    "ConfigEntryServiceDefaults ledger",
    "ConfigEntryServiceIntentions ledger",
    "ConfigEntryServiceRouter ledger",
  ];
  const catalog = ["Node east", "Node west", "Service east/ledger", "Service west/ledger"];

  test("each object has one owner, and keys, the agent's node and Nomad's services are left out", async () => {
    const found = ["Intention *", "AclPolicy *", ...typed, ...catalog, "ConfigEntry terminating-gateway/out"];
    expect(await importing("consul")).toMatchObject({ code: 0, found, unseen: [], warnings: [] });
    expect((await steppe(["import", "consul"], { cwd: directoryWith(), env })).out).toContain("No keys were taken");
  });

  test.each([
    ["--prefix shop/db", ["Keys shop/db/host"]],
    [
      "--type Keys --keys shop/db/ --keys /shop/",
      ['Keys ["shop/","shop/a,b","shop/currency","shop/logo"]', "Keys shop/db/host"],
    ],
    ["--type Node, --keys shop/db/", ["Keys shop/db/host", "Node east", "Node west"]],
    ["--prefix shop/ --prefer KeyPrefix", ["KeyPrefix shop/"]],
    ["--prefix out --prefer ConfigEntryTerminatingGateway", ["ConfigEntryTerminatingGateway out"]],
    [
      "--type ServiceIntention,ConfigEntry",
      [
        "ServiceIntention */ledger",
        "ServiceIntention web/ledger",
        "ServiceIntention web/old",
        ...["service-defaults/ledger", "service-router/ledger", "terminating-gateway/out"].map(
          (id) => `ConfigEntry ${id}`,
        ),
      ],
    ],
  ])("%s", async (filters, found) => {
    expect(await importing(`consul ${filters}`)).toMatchObject({ code: 0, found });
  });

  test.each(["Keys", "KeyPrefix"])("%s warns of a key that is not text", async (type) => {
    const { warnings } = await importing(`consul --type ${type} --keys shop/`);
    expect(warnings).toMatchObject([{ type, reason: expect.stringMatching(/^"shop.logo" has bytes/) }]);
  });

  test("a project with Steppe's SDK gets the typed entries that only that has", async () => {
    const files = { "Pulumi.yaml": "name: a\n", "node_modules/@pulumi/consul/package.json": '{"version":"3.100.0"}' };
    expect((await importing("consul --prefix out", directoryWith(files))).found).toEqual([
      "ConfigEntryTerminatingGateway out",
    ]);
  });

  test("on a stand-in for Enterprise, every namespace is gone through", async () => {
    await using standIn = await startFront(consul, enterprise(consul));
    await standIn.api("PUT", "/v1/namespace", { Name: "team" });
    const { found } = await importing(`consul --address ${standIn.address} --type Namespace,AclPolicy`);
    expect(found).toContain("Namespace team");
    const lists = standIn.calls.filter(({ path }) => path === "/v1/acl/policies");
    expect(lists.map(({ query }) => query.get("ns")).sort()).toEqual(["default", "team"]);
  });

  test("keys that the token's policies hide are reported", async () => {
    await consul.api("PUT", "/v1/acl/policy", { Name: "db", Rules: 'key_prefix "shop/db/" { policy = "read" }' });
    const { SecretID } = await makeToken(consul, { Policies: [{ Name: "db" }] });
    const { code, found, unseen } = await importing(`consul --token ${SecretID} --type Keys --keys shop/`);
    expect([code, found]).toEqual([3, ["Keys shop/db/host"]]);
    expect(unseen).toContainEqual({ type: "Keys", reason: expect.stringContaining("cannot see all") });
  });
});

test.each([
  ["nomad --type Jobs", /no type "Jobs". Its types are AclAuthMethod, /],
  ["nomad --keys a/", /--keys does not apply to nomad/],
  ["consul --type Keys", /keys need a prefix/],
  ["consul --keys /", /--keys needs a prefix/],
  ["consul --prefix /", /--prefix needs a prefix/],
  ["consul --keys a/ --exclude-type Keys", /--keys needs the type/],
  ["nomad --type Job --exclude-type Job", /leaves no type/],
  ["nomad --out .", /--out takes a file, and .* is a directory/],
  ["nomad --out absent/a.json", /absent, which does not exist/],
  ["consul --type Keys,KeyPrefix --keys a/", /Keys and KeyPrefix would own the same objects/],
  ["consul --type AclTokenRoleAttachment", /belong to the role, token or namespace/],
])("`import %s` is a wrong command line", async (line, message) => {
  const result = await steppe(["import", ...line.split(" ")], { cwd: directoryWith(), env });
  expect(result).toEqual({ code: 2, out: "", err: expect.stringMatching(message) });
});

test.each([
  ["nomad --namespace shpo", 'there is no namespace "shpo". The cluster has default, shop.'],
  ["consul --namespace team", "namespaces and partitions need Consul Enterprise"],
  ["consul --partition east", "namespaces and partitions need Consul Enterprise"],
  [`nomad --address ${consul.address}`, "is Consul, not Nomad"],
  [`consul --address ${nomad.address}`, "is Nomad, not Consul"],
])("a wrong scope or product is not taken for an empty cluster: %#", async (line, message) => {
  const cwd = directoryWith();
  const result = await steppe(["import", ...line.split(" ")], { cwd, env });
  expect([result, readdirSync(cwd)]).toEqual([{ code: 1, out: "", err: expect.stringContaining(message) }, []]);
});

test.each([
  ["consul --type Node --keys absent/", "No keys were taken under absent/."],
  ["nomad --type Job --prefix web --spec", "need Steppe's SDK"],
  ["nomad --type Namespace --set region=global", "Pulumi does not see --address, --token or --set"],
])("`import %s` ends with a hint", async (line, hint) => {
  expect((await steppe(["import", ...line.split(" ")], { cwd: directoryWith(), env })).out).toContain(hint);
});

test("a type that a proxy hides behind its 404 page is reported", async () => {
  await using proxy = await startProxy(nomad);
  proxy.breakNext(/^GET .v1.jobs/, { status: 404, body: "404 page not found" });
  expect(await importing(`nomad --address ${proxy.address} --type Job`)).toMatchObject({
    code: 3,
    unseen: [{ type: "Job", reason: expect.stringContaining("404") }],
  });
});

test("a token that a server echoes is not shown", async () => {
  await using proxy = await startProxy(nomad);
  proxy.fault = ({ url }) => (url.includes("/token/self") ? { status: 400, body: `bad ${nomad.token}` } : undefined);
  const { err } = await steppe(["import", "nomad", "--address", proxy.address], { cwd: directoryWith(), env });
  expect(err).toContain("bad [secret]");
});

test("a failure writes nothing, and a file of another kind is never overwritten", async () => {
  const cwd = directoryWith({ "notes.json": "{}" });
  writeFileSync(join(cwd, "nomad-import.json"), '{"resources":[]}');
  const lines = [
    ["--out", "notes.json"],
    ["--token", "0c1f3a52-7777-4d0e-9a55-5a1f2b3c4d5e"],
    ["--address", `127.0.0.1:${await freePort()}`],
  ];
  const results = await Promise.all(lines.map((line) => steppe(["import", "nomad", ...line], { cwd, env })));
  expect(results).toMatchObject(
    [/not an import file/, /403/, /cannot reach Nomad/].map((message) => ({
      code: 1,
      err: expect.stringMatching(message),
    })),
  );
  expect(["notes.json", "nomad-import.json"].map((file) => readFileSync(join(cwd, file), "utf8"))).toEqual([
    "{}",
    '{"resources":[]}',
  ]);
});
