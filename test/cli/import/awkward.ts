/** Objects whose text Pulumi's own code generators corrupt. */
import type { Agent } from "../../support/agents.ts";

export const AWKWARD = "Host $http_host ${a} $$ `b` \\n \\ \\\\ \"\"\" ''' C:\\new\\x \r\n\ttrailing \n日本 \u202e😀 '";

export const JOBSPEC = `\uFEFF# ${AWKWARD.replace(/\s/g, " ")}
job "proxy" {
  group "app" {
    count = 0
    task "run" {
      driver = "raw_exec"
      config { command = "/bin/true" }
      template {
        destination = "local/nginx.conf"
        data        = <<-EOT
          proxy_set_header Host $http_host;\r
          location ~ \\.php$ { return 200 "\`date\` """ ''' $\${uri}"; }
        EOT
      }
    }
  }
}
`;

export async function fillAwkwardly(nomad: Agent, consul: Agent): Promise<void> {
  const Job = await nomad.api("POST", "/v1/jobs/parse", { JobHCL: JOBSPEC });
  await nomad.api("PUT", "/v1/jobs", { Job, Submission: { Source: JOBSPEC, Format: "hcl2" } });
  // A job without a source is imported as JSON, where a secret needs a placeholder.
  const Templates = [{ DestPath: "local/env", EmbeddedTmpl: `${AWKWARD}\nPASSWORD=made-up "é" \\ <a>\nUSER=web\n` }];
  const [group] = Job.TaskGroups;
  const TaskGroups = [{ ...group, Tasks: [{ ...group.Tasks[0], Templates }] }];
  await nomad.api("PUT", "/v1/jobs", { Job: { ...Job, ID: "secretive", Name: "secretive", TaskGroups } });
  await nomad.api("PUT", "/v1/namespace/awkward", {
    Name: "awkward",
    Description: AWKWARD,
    Meta: { [AWKWARD]: AWKWARD },
  });
  await nomad.api("PUT", "/v1/var/awkward?namespace=awkward", {
    Items: { [AWKWARD]: `made-up ${AWKWARD}\n`, snake_case: "1", camelCase: "" },
  });
  const Rules = `# $a \\b """ \`c\`\r\nnamespace "awkward" { policy = "read" }\n`;
  await nomad.api("PUT", "/v1/acl/policy/awkward", { Name: "awkward", Description: AWKWARD, Rules });

  await consul.api("PUT", "/v1/kv/shop/nginx.conf", AWKWARD);
  await consul.api("PUT", `/v1/kv/shop/${encodeURIComponent("$a `b` \\c \"d\" 'e'")}`, "\\$`'\"");
  await consul.api("PUT", "/v1/kv/shop/db/pwd", "made-up");
  const Match = { HTTP: { PathRegex: "^/a\\.b\\d+$" } };
  await consul.api("PUT", "/v1/config", {
    Kind: "service-defaults",
    Name: "awkward",
    Protocol: "http",
    Meta: { camelKey: AWKWARD },
  });
  await consul.api("PUT", "/v1/config", { Kind: "service-router", Name: "awkward", Routes: [{ Match }] });
}
