import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "sidecars",
  groups: [
    {
      name: "web",
      networks: [{ mode: "bridge", ports: [{ name: "proxy" }, { name: "health" }] }],
      volumes: [{ name: "certs", type: "host", source: "certs" }],
      services: [
        { name: "plain", port: "80", connect: { sidecarService: {} } },
        { name: "native", port: "81", task: "main", connect: { native: true } },
        {
          name: "tuned",
          port: "82",
          connect: {
            sidecarService: {
              port: "proxy",
              tags: ["mesh"],
              meta: { v: "1" },
              disableDefaultTcpCheck: true,
              proxy: {
                localServiceAddress: "127.0.0.2",
                localServicePort: 83,
                config: { protocol: "http" },
                expose: { paths: [{ path: "/health", protocol: "http2", localPathPort: 84, listenerPort: "health" }] },
                upstreams: [
                  {
                    destinationName: "db",
                    destinationNamespace: "data",
                    destinationPartition: "retail",
                    destinationType: "service",
                    datacenter: "south",
                    localBindAddress: "127.0.0.3",
                    localBindPort: 5432,
                    meshGateway: { mode: "local" },
                    config: { limits: { max_connections: 5 } },
                  },
                  {
                    destinationName: "cache",
                    destinationPeer: "other",
                    localBindSocketPath: "/alloc/cache.sock",
                    localBindSocketMode: "0600",
                  },
                ],
              },
            },
            sidecarTask: {
              name: "envoy",
              driver: "podman",
              user: "envoy",
              killSignal: "SIGINT",
              killTimeout: "9s",
              shutdownDelay: "1s",
              config: { image: "envoy:1" },
              env: { A: "1" },
              meta: { b: "2" },
              resources: { cpu: 50 },
              logs: { maxFiles: 1 },
              volumeMounts: [{ volume: "certs", destination: "/certs" }],
              identities: [{ env: true }, { name: "mesh", aud: ["mesh"] }],
            },
          },
        },
      ],
      tasks: [{ name: "main", driver: "exec" }],
    },
  ],
};
