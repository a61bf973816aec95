/** What `--from` makes of state files, good and bad. It needs no Terraform and no Pulumi. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { steppe, useDirectories } from "../cli/command.ts";
import { useConsul } from "../support/agents.ts";
import { block, sensitive, stateOf } from "./state.ts";

const directoryWith = useDirectories();
const consul = await useConsul();
const env = { CONSUL_HTTP_ADDR: consul.address, CONSUL_HTTP_TOKEN: consul.token };

async function from(state: string | Buffer, ...options: string[]) {
  const cwd = directoryWith({ "Pulumi.yaml": "name: shop\nruntime: python\n", "terraform.tfstate": state });
  const result = await steppe(["import", "consul", "--from", "terraform.tfstate", "--json", ...options], { cwd, env });
  const read = (file: string) => (existsSync(join(cwd, file)) ? readFileSync(join(cwd, file), "utf8") : undefined);
  return { ...result, ...JSON.parse(result.out || "{}"), read };
}

const keyAt = (path: string, value = "1") => ({ id: "consul", datacenter: "dc1", key: [{ path, value, flags: 0 }] });
for (const path of ["a", "b", "c", "d", "e"]) await consul.api("PUT", `/v1/kv/${path}`, "1");
const plain = stateOf(block("consul_keys.a", { attributes: keyAt("a") }));

test.each([
  ["", "is empty"],
  ['resource "consul_keys" "a" { token = "made-up" }', "is no Terraform state"],
  [plain.replace('"1"', '"made-up"').slice(0, -9), `not valid JSON at line ${plain.split("\n").length - 2}`],
  ['{ "name": "shop", "version": 4 }', "is no Terraform state"],
  [Buffer.from("PK\x03\x04\x14\0\xff", "latin1"), "a saved plan"],
  ['{ "serial": 1, "lineage": "x", "meta": {}, "encrypted_data": "AA==", "encryption_version": "v0" }', "is encrypted"],
  ['{ "format_version": "1.0", "values": {} }', "`show -json`"],
  ['{ "version": 3, "serial": 1, "backend": { "type": "s3" } }', "settings of a backend"],
  [stateOf(block("consul_keys.a", {}, { name: 'a"\n}' })), "is damaged"],
  [stateOf(block("consul_keys.a", {}, { instances: "many" })), "is damaged"],
])("a file that cannot be read is refused with what to run, case %#", async (state, problem) => {
  const { code, err, read } = await from(state);
  expect([code, err, read("consul-import.json")]).toEqual([1, expect.stringContaining(problem), undefined]);
  expect(err).toContain("tofu state pull | steppe import consul --from -");
  expect(err).not.toContain("made-up");
});

test.each([
  [3, "terraform refresh"],
  [5, "Upgrade Steppe"],
])("version %i of the format is refused", async (version, advice) => {
  const { code, err } = await from(JSON.stringify({ version, serial: 1 }));
  expect([code, err]).toEqual([1, expect.stringMatching(`has version ${version} .*${advice}`)]);
});

test.each([
  ["a byte order mark and CRLF", `\uFEFF${plain.replaceAll("\n", "\r\n")}`],
  ["UTF-16, from PowerShell", Buffer.from(`\uFEFF${plain}`, "utf16le")],
  ["Terraform 0.12's name for the provider", plain.replace(/"provider\[.*"/, '"provider.consul"')],
  ["a provider that has only an alias", plain.replace('consul\\"]', 'consul\\"].east')],
])("a state with %s gives the same program", async (_, state) => {
  const [expected, found] = await Promise.all([from(plain), from(state)]);
  expect(expected.read("consul_import.py")).toContain('consul.Keys(\n    "a"');
  expect(found.read("consul_import.py")).toBe(expected.read("consul_import.py"));
});

const provider = 'provider["registry.opentofu.org/hashicorp/consul"]';
const aliased = [
  block("consul_keys.a", { attributes: keyAt("a") }, { provider: `${provider}.east` }),
  block("module.m.consul_keys.b", { attributes: keyAt("b") }, { provider: `module.m.${provider}` }),
  block(
    "consul_keys.each",
    { index_key: "c", attributes: keyAt("c"), provider: `${provider}.dc["c"]` },
    { provider: undefined },
  ),
];

test("of several configurations of the provider, one must be the default or be named", async () => {
  const unclear = await from(stateOf(...aliased));
  expect([unclear.code, unclear.err]).toEqual([2, expect.stringContaining('east, module.m, dc["c"]. Name one')]);
  const named = await from(stateOf(...aliased), "--provider-alias", 'dc["c"]');
  expect(named.terraform.names).toEqual({ 'consul_keys.each["c"]': "each-c" });
  expect(named.read("consul-import-terraform/removed.tf").match(/from = .*/g)).toEqual(["from = consul_keys.each"]);
});

test("--prefix takes a part by its address, and Terraform keeps the rest", async () => {
  const inModule = (key: string) => block(`module.app["${key}"].consul_keys.k`, { attributes: keyAt(key) });
  const { terraform, read } = await from(stateOf(inModule("a"), inModule("b")), "--prefix", 'module.app["a"]');
  expect(terraform.release.partlyMoved).toEqual(["module.app.consul_keys.k"]);
  expect(read("consul-import-terraform/removed.tf")).toBeUndefined();
  expect(read("consul-import-terraform/state-rm.sh")).toMatch(/state rm \\\n {2}'module.app\["a"\].consul_keys.k'\n$/);
});

test("what cannot be taken is named, and a second owner of one object is let go too", async () => {
  await consul.api("PUT", "/v1/catalog/register", { Node: "db", Address: "192.0.2.1" });
  const node = { attributes: { id: "db-192.0.2.1", name: "db", address: "192.0.2.1" } };
  const { code, skipped, terraform, read } = await from(
    stateOf(
      block("consul_node.db", node),
      block("consul_node.twin", node),
      block("consul_keys.some", {
        attributes: { id: "consul", key: [...keyAt("a", "2").key, ...keyAt("absent").key] },
      }),
      block("consul_keys.none", { attributes: keyAt("absent") }),
      block("consul_keys.far", { attributes: { ...keyAt("a"), datacenter: "mars" } }),
      block("consul_keys.flat", { attributes_flat: { id: "consul" } }),
      block("consul_novelty.x", { attributes: { id: "x" } }),
      block("nomad_job.web", { attributes: { id: "web" } }),
    ),
  );
  expect([code, Object.keys(terraform.names)]).toEqual([0, ["consul_node.db", "consul_keys.some"]]);
  expect(terraform.differences).toEqual([{ address: "consul_keys.some", fields: ["key a", "key absent (gone)"] }]);
  expect(Object.fromEntries(skipped.map(({ id, reason }) => [id, reason]))).toEqual({
    "consul_node.twin": "it is the same object as consul_node.db",
    "consul_keys.none": "it is gone from the cluster",
    "consul_keys.far": 'it is on another cluster: this one has no datacenter "mars"',
    "consul_keys.flat": expect.stringContaining("apply -refresh-only"),
    "consul_novelty.x": "Steppe has no type for consul_novelty",
    "nomad_job.web": "`steppe import nomad --from` takes it",
  });
  expect(read("consul-import-terraform/removed.tf").match(/(?<=from = ).*/g)).toEqual([
    "consul_node.db",
    "consul_node.twin",
    "consul_keys.some",
  ]);
});

test("the state of another cluster is refused, although its keys are here too", async () => {
  const policies = [1, 2].map((index_key) => ({
    index_key,
    attributes: { id: `0b5a6a1e-7c1d-4f0e-9d3a-2f6c8e4b1a9${index_key}`, name: `p${index_key}` },
  }));
  const { code, err, read } = await from(
    stateOf(block("consul_acl_policy.p", policies), JSON.parse(plain).resources[0]),
  );
  expect([code, err, read("consul-import.json")]).toEqual([1, expect.stringContaining("another cluster"), undefined]);
});

test("a dependency on many instances is one list, and one that another implies is dropped", async () => {
  const many = ["a", "b", "c", "d"].map((key) => ({
    index_key: key,
    attributes: keyAt(key),
    dependencies: ["consul_keys.first"],
  }));
  const last = [0, 1].map((index_key) => ({
    index_key,
    attributes: keyAt("e"),
    dependencies: ["consul_keys.first", "consul_keys.many"],
  }));
  const { read } = await from(
    stateOf(
      block("consul_keys.last", last),
      block("consul_keys.many", many),
      block("consul_keys.first", { attributes: keyAt("e") }),
    ),
  );
  const [, list] = /^(\w+) = \[keys_many_a, keys_many_b, keys_many_c, keys_many_d\]$/m.exec(read("consul_import.py"));
  const dependencies = read("consul_import.py").match(/(?<=depends_on=\[).*(?=\])/g);
  expect(dependencies).toEqual([...Array(4).fill("keys_first"), `*${list}`, `*${list}`]);
});

test("a large prefix becomes a list, but a sensitive key stays where its mark finds it", async () => {
  const subkeys = Object.fromEntries(
    Array.from({ length: 1024 }, (_, index) => [`k${index}`, index ? "1" : "made-up"]),
  );
  const writes = Object.entries(subkeys).map(([key, value]) => ({
    KV: { Verb: "set", Key: `big/${key}`, Value: btoa(value) },
  }));
  for (let start = 0; start < writes.length; start += 64)
    await consul.api("PUT", "/v1/txn", writes.slice(start, start + 64));
  const attributes = { id: "big/", path_prefix: "big/", subkeys };
  const { read, terraform } = await from(
    stateOf(block("consul_key_prefix.big", { attributes, sensitive_attributes: [sensitive("subkeys", ["k0"])] })),
  );
  expect(terraform.differences).toEqual([]);
  expect(read("consul_import.py")).toContain('subkeys={"k0": config.require_secret("keyPrefixBigK0")},');
  expect(read("consul_import.py").match(/\{"path": "k\d+", "value": "1"\}/g)).toHaveLength(1023);
});

test("a key's secret default is neither in the import file nor in the program", async () => {
  const key = [{ name: "password", path: "db/password", default: "made-up" }];
  const { read } = await from(stateOf(block("consul_keys.db", { attributes: { id: "consul", key } })));
  expect(read("consul_import.py")).toContain('"default": config.require_secret(');
  expect(read("consul_import.py") + read("consul-import.json")).not.toContain("made-up");
});

test.each(["--from x --keys a/", "--from x --prefer KeyPrefix", "--provider-alias east"])(
  "%s is a wrong command line",
  async (line) => {
    expect((await steppe(["import", "consul", ...line.split(" ")], { cwd: directoryWith(), env })).code).toBe(2);
  },
);
