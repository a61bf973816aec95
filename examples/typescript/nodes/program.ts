import * as nomad from "@pulumi/nomad";
import * as pulumi from "@pulumi/pulumi";

/** A new `client` replaces the node: the new one is ready before the old one drains, and the service stays up. */
export function program() {
  // With a VM in the same program, this is an output of that VM, such as its host name.
  const clientName = new pulumi.Config().require("client");

  const worker = new nomad.Node("worker", { name: clientName, meta: { role: "web" } });

  const servers: nomad.types.input.JobSpecGroup = {
    name: "web",
    count: 2,
    constraints: [{ attribute: "${meta.role}", value: "web" }],
    migrate: { maxParallel: 1, minHealthyTime: "1s" },
    update: { minHealthyTime: "1s" },
    networks: [{ ports: [{ name: "http" }] }],
    services: [
      {
        name: "web",
        provider: "nomad",
        port: "http",
        checks: [{ type: "http", path: "/", interval: "1s", timeout: "1s" }],
      },
    ],
    tasks: [
      {
        name: "server",
        driver: "raw_exec",
        env: { CLIENT: "${node.unique.name}" },
        config: { command: "node", args: ["-e", serverCode] },
      },
    ],
  };
  new nomad.Job("web", { waitFor: "healthy", spec: { id: "web", groups: [servers] } }, { dependsOn: worker });

  return { nodeId: worker.nodeId };
}

const serverCode = `
const { CLIENT, NOMAD_IP_http: host, NOMAD_PORT_http: port } = process.env;
require("node:http").createServer((_, response) => response.end(CLIENT)).listen(port, host);
`;
