import * as consul from "@pulumi/consul";
import * as nomad from "@pulumi/nomad";
import * as pulumi from "@pulumi/pulumi";

const anonymousToken = "00000000-0000-0000-0000-000000000002";

/** A web service whose page holds values from Consul keys and from a secret Nomad variable. */
export function program() {
  const config = new pulumi.Config();

  const content = new consul.KeyPrefix("content", {
    pathPrefix: "site/",
    subkeys: { title: "Steppe", greeting: config.get("greeting") ?? "Hello from Consul" },
  });
  const readContent = new consul.AclPolicy("read-content", {
    rules: pulumi.interpolate`key_prefix "${content.pathPrefix}" { policy = "read" }`,
  });
  const publicContent = new consul.AclTokenPolicyAttachment("public-content", {
    tokenId: anonymousToken,
    policy: readContent.name,
  });

  const namespace = new nomad.Namespace("site", { name: "site", description: "The public site" });
  const secrets = new nomad.Variable("secrets", {
    namespace: namespace.name,
    path: "site/secrets",
    items: { password: config.requireSecret("password") },
  });
  const readSecrets = new nomad.AclPolicy("read-secrets", {
    jobAcl: { namespace: namespace.name, jobId: "web" },
    rulesHcl: pulumi.interpolate`
      namespace "${namespace.name}" {
        variables {
          path "${secrets.path}" { capabilities = ["read"] }
        }
      }`,
  });

  const server: nomad.types.input.JobSpecTask = {
    name: "server",
    driver: "raw_exec",
    config: { command: "node", args: ["local/server.cjs"] },
    env: { DB: config.get("database") ?? "db-1:5432" },
    templates: [
      { destination: "local/server.cjs", data: serverCode },
      { destination: "secrets/page.txt", data: config.get("page") ?? page, changeMode: "noop" },
    ],
  };
  const web = new nomad.Job(
    "web",
    {
      waitFor: "healthy",
      failFast: true,
      spec: {
        id: "web",
        namespace: namespace.name,
        update: { minHealthyTime: "1s", autoRevert: true },
        groups: [
          {
            name: "web",
            count: config.getNumber("replicas") ?? 1,
            restart: { attempts: 0 },
            networks: [{ ports: [{ name: "http" }] }],
            services: [
              {
                name: "web",
                provider: "nomad",
                port: "http",
                checks: [{ type: "http", path: "/", interval: "1s", timeout: "1s" }],
              },
            ],
            tasks: [server],
          },
        ],
      },
    },
    { dependsOn: [publicContent, readSecrets] },
  );

  const urls = web.endpoints.apply((all) => all.map(({ address, port }) => `http://${address}:${port}/`));
  return { job: web.name, status: web.status, urls };
}

const page = `{{ key "site/title" }}: {{ key "site/greeting" }}
The password from Nomad is {{ with nomadVar "site/secrets" }}{{ .password }}{{ end }}.
`;

const serverCode = `
const { DB, NOMAD_IP_http: host, NOMAD_PORT_http: port } = process.env;
if (!URL.canParse("postgres://" + DB)) {
  console.error("bad database address", DB);
  process.exit(1);
}
require("node:http")
  .createServer((_, response) => response.end(require("node:fs").readFileSync("secrets/page.txt")))
  .listen(port, host);
`;
