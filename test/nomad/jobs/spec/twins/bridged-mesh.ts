import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "bridged-mesh",
  groups: [
    {
      name: "web",
      networks: [{ mode: "bridge", ports: [{ name: "wan" }] }],
      services: [
        {
          name: "shop",
          port: "80",
          checks: [{ type: "http", path: "/", interval: "5s", timeout: "1s", expose: true }],
          connect: { sidecarService: {} },
        },
        {
          name: "door",
          connect: { gateway: { ingress: { listeners: [{ port: 8080, services: [{ name: "db" }] }] } } },
        },
        { name: "exit", connect: { gateway: { terminating: { services: [{ name: "mail" }] } } } },
        { name: "across", port: "wan", connect: { gateway: { mesh: {} } } },
      ],
      tasks: [{ name: "main", driver: "exec" }],
    },
  ],
};
