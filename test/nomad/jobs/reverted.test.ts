import { expect, test } from "vitest";
import { useProvider } from "../../support/driver.ts";
import { useIdleNomad } from "./jobs.ts";

const nomad = await useIdleNomad();
const provider = await useProvider("nomad", nomad);

const network = { networks: [{ ports: [{ name: "http" }] }] };
const service = (more = {}) => ({
  name: "web",
  port: "http",
  checks: [{ type: "tcp", interval: "9s", timeout: "1s" }],
  ...more,
});
const identity = { name: "app", aud: ["app"], ttl: "1h" };
const linux = [{ attribute: "${attr.kernel.name}", value: "linux" }];

test.concurrent.each<[string, object, object]>([
  ["plain", {}, {}],
  ["nomad-service", { ...network, services: [service({ provider: "nomad" })] }, {}],
  ["consul-service", { ...network, services: [service()] }, {}],
  ["task-service", network, { services: [service()] }],
  ["identity", {}, { identities: [identity] }],
  [
    "constrained",
    { ...network, constraints: linux, services: [service()] },
    { identities: [identity], killSignal: "SIGINT" },
  ],
  ["partition", { ...network, consul: { partition: "default" }, services: [service()] }, {}],
  [
    "bridge",
    {
      networks: [{ mode: "bridge", ports: [{ name: "http" }] }],
      services: [{ name: "web", port: "80", connect: { sidecarService: {} } }],
    },
    {},
  ],
])("after `nomad job revert`, only what differs is drift: %s", async (id, group, task) => {
  const inputs = (REV: string) => ({
    spec: {
      id,
      groups: [
        {
          name: "web",
          ...group,
          tasks: [{ name: "run", driver: "raw_exec", config: { command: "/bin/true" }, env: { REV }, ...task }],
        },
      ],
    },
  });
  const job = await provider.create("Job", inputs("a"));
  await job.up(inputs("b"));
  await nomad.api("POST", `/v1/job/${id}/revert`, { JobID: id, JobVersion: 0 });
  expect(await job.refresh()).toEqual(["spec.groups[0].tasks[0].env.REV"]);
  expect(job.logged("warning")).not.toMatch(/constraint/i);
  await job.up(inputs("b"));
  await nomad.api("POST", `/v1/job/${id}/revert`, { JobID: id, JobVersion: 1 });
  expect(await job.refresh(), "back to what the program has").toEqual([]);
});
