/** Objects as people and other programs leave them, made with no provider. */
import type { Agent } from "../support/agents.ts";
import { idleJobspec, idleJob as job } from "./rows.ts";

const HCL = idleJobspec("site");

export async function fillNomad({ api }: Agent): Promise<void> {
  await api("PUT", "/v1/namespace/shop", { Name: "shop" });
  const parsed = await api("POST", "/v1/jobs/parse", { JobHCL: HCL });
  await api("PUT", "/v1/jobs", { Job: parsed, Submission: { Source: HCL, Format: "hcl2" } });
  for (const Job of [
    job("web"),
    job("web", { Namespace: "shop" }),
    job("Web@é/1"),
    job("report", { Type: "batch", ParameterizedJob: {} }),
    job("nightly", { Type: "batch", Periodic: { Spec: "0 0 1 1 *", SpecType: "cron" } }),
  ]) {
    await api("PUT", "/v1/jobs", { Job });
  }
  await api("PUT", "/v1/job/report/dispatch", {});
  await api("PUT", "/v1/job/nightly/periodic/force");
  await api("PUT", "/v1/var/web/db?namespace=shop", { Items: { password: "made-up-password" } });
  await api("PUT", "/v1/var/web/db", { Items: { user: "web" } });
}

export async function fillConsul({ api }: Agent): Promise<void> {
  const keys = {
    "shop/": "",
    "shop/currency": "EUR",
    "shop/a,b": "comma",
    "shop/db/host": "db",
    "vault/core": "other",
  };
  for (const [path, value] of Object.entries(keys)) await api("PUT", `/v1/kv/${path}`, value);
  await api("PUT", "/v1/kv/shop/logo?flags=7", Buffer.from([0x89, 0x50, 0xff]));

  const Check = {
    CheckID: "up",
    Name: "up",
    ServiceID: "ledger",
    Definition: { TCP: "192.0.2.7:80", Interval: "10s", Timeout: "1s" },
  };
  await api("PUT", "/v1/catalog/register", {
    Node: "east",
    Address: "192.0.2.7",
    Service: { Service: "ledger" },
    Check,
  });
  await api("PUT", "/v1/catalog/register", { Node: "west", Address: "192.0.2.8", Service: { Service: "ledger" } });
  await api("PUT", "/v1/agent/service/register", { ID: "_nomad-task-1-web", Name: "web" });

  await api("PUT", "/v1/config", { Kind: "service-defaults", Name: "ledger", Protocol: "http" });
  const Match = { HTTP: { PathPrefix: "/" } };
  await api("PUT", "/v1/config", { Kind: "service-router", Name: "ledger", Routes: [{ Match }] });
  await api("PUT", "/v1/config", {
    Kind: "service-intentions",
    Name: "ledger",
    Sources: [
      { Name: "web", Action: "allow" },
      { Name: "*", Action: "deny" },
    ],
  });
  await api("PUT", "/v1/config", { Kind: "terminating-gateway", Name: "out", Services: [{ Name: "ledger" }] });
  await api("POST", "/v1/connect/intentions", {
    SourceName: "web",
    DestinationName: "old",
    Action: "allow",
    Meta: { by: "hand" },
  });
  await api("PUT", "/v1/acl/policy", { Name: "ledger", Rules: 'key_prefix "shop/" { policy = "read" }' });
}
