import { describe, expect, test } from "vitest";
import { knownKinds } from "../../src/consul/config-entries/kinds.ts";
import { consul } from "../../src/consul/index.ts";
import { fromApi } from "../../src/model/api.ts";
import { startStandIn } from "../consul/config-entries/stand-in.ts";
import { stopAfterAll } from "../support/agents.ts";
import { inClear, useProvider } from "../support/driver.ts";
import { fetchStored, runLifecycle } from "../support/lifecycle.ts";
import { inputsFor, unfilled, unread } from "./coverage.ts";
import { sample } from "./oracle.ts";

const standIn = await stopAfterAll(startStandIn());
const provider = await useProvider("consul", standIn);

/** The fields that no typed entry has a property for, each with its reason. */
const EXCEPTIONS = {
  "says which entry it is": /^(Kind|Name|Namespace|Partition)$/,
  "Consul sets it": /^(CreateIndex|ModifyIndex|Status|Expose\.Paths\.ParsedFromCheck|Sources\.Legacy\w+)$/,
  "Consul refuses it outside an override": /^UpstreamConfig\.Defaults\.(Name|Namespace|Partition|Peer)$/,
  "a certificate has no sections": /^Listeners\.TLS\.Certificates\.SectionName$/,
};

const typeOf = (kind: string) => `ConfigEntry${kind.replace(/(?:^|-)(.)/g, (_, letter) => letter.toUpperCase())}`;
const inputsOf = (kind: string) => consul.resources.find(({ name }) => name === typeOf(kind)).inputs;

describe.each(knownKinds)("the typed %s entry", (kind) => {
  const [type, fields, full] = [typeOf(kind), inputsOf(kind), sample(`config/${kind}`)];

  test("has a property for every field of the API, and no other", () => {
    const isExcepted = (path: string) => Object.values(EXCEPTIONS).some((pattern) => pattern.test(path));
    expect(unread(fields, full).filter((path) => !isExcepted(path))).toEqual([]);
    expect(unfilled(fields, fromApi(fields, full))).toEqual([]);
  });

  test("goes through its lifecycle, from its example to every property", async () => {
    const name = fields.name && { name: "mill" };
    const { example } = consul.resources.find(({ name }) => name === type);
    const url = (id: string) => `/v1/config/${kind}/${id}`;
    await runLifecycle(provider, {
      type,
      rows: [
        { inputs: { ...example, ...name }, stored: { Kind: kind } },
        { inputs: { ...inputsFor(fields, full), ...name }, stored: { Meta: full.Meta } },
      ],
      stored: ({ id }) => fetchStored(standIn, url(id)),
      drift: async ({ id }) => standIn.api("PUT", "/v1/config", { ...(await fetchStored(standIn, url(id))), Meta: {} }),
    });
    expect(provider.logs.filter(({ severity, urn }) => severity === "warning" && urn.includes(type))).toEqual([]);
  });
});

test("what Consul fills into a route is no change, and a check that is switched off is one", async () => {
  const inputs = (filters = {}) => ({
    name: "till",
    parents: [{ name: "edge" }],
    rules: [{ matches: [{ method: "get" }], services: [{ name: "till", weight: 0 }], filters }],
  });
  const Rules = [
    { Matches: [{ Method: "GET", Path: { Match: "prefix", Value: "/" } }], Services: [{ Name: "till", Weight: 1 }] },
  ];
  const Parents = [{ Kind: "api-gateway", Name: "edge" }];
  await standIn.api("PUT", "/v1/config", { Kind: "http-route", Name: "till", Parents, Rules });
  const route = await provider.import("ConfigEntryHttpRoute", "till");
  expect((await route.preview(inputs())).changes).toEqual({});

  await route.up(inputs({ extAuthz: { enabled: false } }));
  const stored = await fetchStored(standIn, "/v1/config/http-route/till");
  expect(stored.Rules[0].Filters.ExtAuthz).toEqual({ Enabled: false });
  expect((await route.preview(inputs())).op).toBe("update");
});

test("an imported certificate's key is secret", async () => {
  const entry = { Kind: "inline-certificate", Name: "kiln", Certificate: "public", PrivateKey: "hush" };
  await standIn.api("PUT", "/v1/config", entry);
  const imported = await provider.import("ConfigEntryInlineCertificate", "kiln");
  expect(imported.inputs.privateKey).toBe("hush");
  expect(inClear(imported.saved)).not.toContain("hush");
});
