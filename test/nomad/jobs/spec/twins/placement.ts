import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "placement",
  constraints: [{ attribute: "${attr.kernel.name}", value: "linux" }],
  affinities: [{ attribute: "${node.class}", value: "big" }],
  spreads: [{ attribute: "${meta.rack}" }],
  groups: [
    {
      name: "web",
      constraints: [{ attribute: "${attr.cpu.numcores}", operator: ">=", value: "4" }],
      affinities: [{ attribute: "${meta.zone}", operator: "regexp", value: "^old", weight: -30 }],
      spreads: [
        {
          attribute: "${node.datacenter}",
          weight: 80,
          targets: [
            { name: "a", percent: 70 },
            { name: "b", percent: 30 },
          ],
        },
      ],
      tasks: [
        {
          name: "main",
          driver: "docker",
          constraints: [{ attribute: "${meta.gpu}", operator: "is_set" }],
          affinities: [{ attribute: "${meta.disk}", value: "ssd" }],
        },
      ],
    },
  ],
};
