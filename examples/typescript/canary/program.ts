import * as nomad from "@pulumi/nomad";
import * as pulumi from "@pulumi/pulumi";

/** Each release starts a canary and tests it. Only if the test passes does the rest follow, all in one `pulumi up`. */
export function program() {
  const config = new pulumi.Config();
  // A file on the client stands in for a database. The health check passes without it, and the page does not.
  const env = { RELEASE: config.require("release"), DATABASE: config.require("database") };

  // Only what has the tag "live" gets traffic, and a canary gets that tag when it is promoted.
  const routing = { tags: ["live"], canaryTags: ["canary"] };
  const servers: nomad.types.input.JobSpecGroup = {
    name: "web",
    count: 2,
    update: { canary: 1, maxParallel: 2, minHealthyTime: "1s" },
    networks: [{ ports: [{ name: "http" }] }],
    services: [
      {
        name: "web",
        provider: "nomad",
        port: "http",
        ...routing,
        checks: [{ type: "http", path: "/health", interval: "1s", timeout: "1s" }],
      },
    ],
    tasks: [{ name: "server", driver: "raw_exec", env, config: { command: "node", args: ["-e", serverCode] } }],
  };
  const web = new nomad.Job("web", { waitFor: "canaries", spec: { id: "web", groups: [servers] } });

  // A first deployment has no canaries, so there the test goes to the allocations themselves.
  const urls = pulumi
    .all([web.canaryEndpoints, web.endpoints])
    .apply(([canaries, all]) => (canaries.length > 0 ? canaries : all))
    .apply((endpoints) => endpoints.map(({ address, port }) => `http://${address}:${port}/`));
  const request: nomad.types.input.JobSpecTask = {
    name: "request",
    driver: "raw_exec",
    env: { URLS: urls.apply((list) => list.join(" ")) },
    config: { command: "node", args: ["-e", smokeTestCode] },
  };
  const smokeTest = new nomad.Job("smoke-test", {
    waitFor: "complete",
    runOnce: true,
    triggers: web.deploymentId,
    spec: {
      id: "smoke-test",
      type: "batch",
      groups: [{ name: "test", restart: { attempts: 0 }, reschedule: { attempts: 0 }, tasks: [request] }],
    },
  });

  const promotion = new nomad.JobPromotion(
    "web",
    { jobId: web.name, namespace: web.namespace, deploymentId: web.deploymentId },
    { dependsOn: smokeTest },
  );

  return { endpoints: promotion.endpoints };
}

const serverCode = `
const { RELEASE, DATABASE, NOMAD_IP_http: host, NOMAD_PORT_http: port } = process.env;
require("node:http")
  .createServer(({ url }, response) => {
    response.statusCode = url === "/health" || require("node:fs").existsSync(DATABASE) ? 200 : 500;
    response.end("release " + RELEASE);
  })
  .listen(port, host);
`;

const smokeTestCode = `
for (const url of process.env.URLS.split(" ")) {
  fetch(url).then(({ ok, status }) => {
    if (ok) return;
    console.error(url + " answered " + status);
    process.exitCode = 1;
  });
}
`;
