import type { JobSpec } from "../../../../../src/nomad/jobs/spec/index.ts";

export const spec: JobSpec = {
  id: "gateways",
  groups: [
    {
      name: "edge",
      networks: [{ mode: "host", ports: [{ name: "in" }, { name: "out" }, { name: "wan" }] }],
      services: [
        {
          name: "in",
          port: "in",
          connect: {
            gateway: {
              proxy: {
                connectTimeout: "2s",
                envoyGatewayBindTaggedAddresses: true,
                envoyGatewayNoDefaultBind: true,
                envoyDnsDiscoveryType: "LOGICAL_DNS",
                envoyGatewayBindAddresses: [{ name: "lan", address: "0.0.0.0", port: 8080 }],
                config: { protocol: "http" },
              },
              ingress: {
                tls: {
                  enabled: true,
                  tlsMinVersion: "TLSv1_2",
                  tlsMaxVersion: "TLSv1_3",
                  cipherSuites: ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"],
                  sds: { clusterName: "sds", certResource: "all" },
                },
                listeners: [
                  {
                    port: 8080,
                    protocol: "http",
                    services: [
                      {
                        name: "pages",
                        hosts: ["example.com"],
                        maxConnections: 0,
                        maxPendingRequests: 2,
                        maxConcurrentRequests: 3,
                        tls: { sds: { clusterName: "sds", certResource: "pages" } },
                        requestHeaders: { add: { a: "1" }, set: { b: "2" } },
                        responseHeaders: { remove: ["c"] },
                      },
                    ],
                  },
                  { port: 8081, services: [{ name: "db" }] },
                ],
              },
            },
          },
        },
        {
          name: "out",
          port: "out",
          connect: {
            gateway: {
              terminating: {
                services: [
                  {
                    name: "billing",
                    caFile: "/ca.pem",
                    certFile: "/cert.pem",
                    keyFile: "/key.pem",
                    sni: "billing.example.com",
                  },
                ],
              },
            },
          },
        },
        { name: "across", port: "wan", connect: { gateway: { mesh: {} } } },
      ],
    },
  ],
};
