import * as nomad from "@pulumi/nomad";
import * as pulumi from "@pulumi/pulumi";

/** Each release migrates the database once. Only if that succeeds does a canary start, and then the rest follow. */
export function program() {
  const config = new pulumi.Config();
  const release = config.require("release");
  // A file on the client stands in for the database.
  const env = { RELEASE: release, DATABASE: config.require("database") };

  const migrate: nomad.types.input.JobSpecTask = {
    name: "migrate",
    driver: "raw_exec",
    env,
    config: { command: "sh", args: ["-c", 'echo "migrated to $RELEASE" >> "$DATABASE"'] },
  };
  const migration = new nomad.Job("migration", {
    waitFor: "complete",
    runOnce: true,
    triggers: release,
    spec: {
      id: "migration",
      type: "batch",
      groups: [{ name: "migrate", restart: { attempts: 0 }, reschedule: { attempts: 0 }, tasks: [migrate] }],
    },
  });

  const servers: nomad.types.input.JobSpecGroup = {
    name: "web",
    count: 2,
    update: { canary: 1, maxParallel: 2, autoRevert: true, minHealthyTime: "1s" },
    networks: [{ ports: [{ name: "http" }] }],
    services: [
      {
        name: "web",
        provider: "nomad",
        port: "http",
        checks: [{ type: "http", path: "/", interval: "1s", timeout: "1s" }],
      },
    ],
    tasks: [{ name: "server", driver: "raw_exec", env, config: { command: "node", args: ["-e", serverCode] } }],
  };
  const web = new nomad.Job(
    "web",
    { waitFor: "healthy", promote: true, spec: { id: "web", groups: [servers] } },
    { dependsOn: migration },
  );

  return { deployment: web.deploymentStatus };
}

const serverCode = `
const { RELEASE, NOMAD_IP_http: host, NOMAD_PORT_http: port } = process.env;
require("node:http").createServer((_, response) => response.end("release " + RELEASE)).listen(port, host);
`;
