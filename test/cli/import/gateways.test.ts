import { expect, test } from "vitest";
import { useConsul, useNomad } from "../../support/agents.ts";
import { steppe, useDirectories } from "../command.ts";

const cwd = useDirectories()();
const consul = await useConsul({ acl: "off" });
const nomad = await useNomad({ client: false, consulAddress: consul.address });

const service = (Name: string, Gateway: object) => ({ Name, PortLabel: "8080", Connect: { Gateway } });
const Ingress = { Listeners: [{ Port: 8080, Protocol: "tcp", Services: [{ Name: "web" }] }] };
const Services = [service("edge", { Ingress }), service("out", { Terminating: { Services: [{ Name: "db" }] } })];
await nomad.api("PUT", "/v1/jobs", {
  Job: { ID: "gateways", TaskGroups: [{ Name: "all", Networks: [{ Mode: "bridge" }], Services }] },
});
await consul.api("PUT", "/v1/config", { Kind: "terminating-gateway", Name: "by-hand", Services: [{ Name: "old" }] });
// Envoy cannot run here, so this stands for the instance that a Nomad client registers.
const Service = { ID: "_nomad-task-1-group-all-edge-8080", Service: "edge", Kind: "ingress-gateway" };
await consul.api("PUT", "/v1/catalog/register", { Node: "client", Address: "192.0.2.7", Service });

async function importing(types: string, env = {}) {
  const args = ["import", "consul", "--type", types, "--json"];
  const { resources, skipped, warnings } = JSON.parse(
    (await steppe(args, { cwd, env: { CONSUL_HTTP_ADDR: consul.address, ...env } })).out,
  );
  const names = (list) => list.map(({ id }) => id.split("/").at(-1));
  return { found: names(resources), skipped: names(skipped), warnings };
}

test.each(["ConfigEntry", "ConfigEntryIngressGateway,ConfigEntryTerminatingGateway"])(
  "the entries that Nomad wrote for a job are left out of %s",
  async (types) => {
    const env = { NOMAD_ADDR: nomad.address, NOMAD_TOKEN: nomad.token };
    expect(await importing(types, env)).toEqual({ found: ["by-hand"], skipped: ["edge", "out"], warnings: [] });
  },
);

test("without Nomad, a gateway is known by its instances, and the others get a warning", async () => {
  const warning = { reason: expect.stringMatching(/Nomad job may write it too.*set nomad:address or NOMAD_ADDR/) };
  expect(await importing("ConfigEntry")).toMatchObject({
    found: ["by-hand", "out"],
    skipped: ["edge"],
    warnings: [warning, warning],
  });
});
