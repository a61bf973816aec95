import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "transparent-proxy",
  groups: [
    {
      name: "web",
      networks: [{ mode: "bridge" }],
      services: [
        {
          name: "shop",
          port: "80",
          connect: {
            sidecarService: {
              proxy: {
                transparentProxy: {
                  uid: "102",
                  outboundPort: 15002,
                  excludeInboundPorts: ["9000"],
                  excludeOutboundPorts: [53],
                  excludeOutboundCidrs: ["10.0.0.0/8"],
                  excludeUids: ["7"],
                  noDns: true,
                },
              },
            },
            sidecarTask: { identities: [{ file: true }] },
          },
        },
      ],
      tasks: [{ name: "main", driver: "exec" }],
    },
  ],
};
