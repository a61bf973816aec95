import type { NomadAgent } from "../../../support/agents.ts";
import { hcl } from "../jobs.ts";

export const PASSWORD = "walrus-stored";

export const template = (data: string, destination = "local/file") =>
  `template {\n destination = "${destination}"\n data = ${JSON.stringify(data)}\n }`;

/** A job with Nomad's default deadlines, whose task gets `$PW` from a variable, which this makes. */
export async function readingJob(nomad: NomadAgent, id: string, parts: Parameters<typeof hcl>[1] = {}) {
  await nomad.api("PUT", `/v1/var/nomad/jobs/${id}`, { Items: { pw: PASSWORD } });
  const reads = template(`PW={{ with nomadVar "nomad/jobs/${id}" }}{{ .pw }}{{ end }}`, "secrets/env");
  return hcl(id, { ...parts, task: `${reads.replace("{\n", "{\n env = true\n")}\n${parts.task ?? ""}` });
}

/** A group's service, with an HTTP check of its own port or of another address. */
export function checkedService(provider: "nomad" | "consul", name: string, address?: string) {
  const { hostname, port, pathname } = new URL(address ?? "http://unused/");
  const target = address ? `address = "${hostname}"\n port = "web"` : 'port = "web"';
  return `network {\n port "web" {\n ${address ? `static = ${port}` : ""}\n }\n }
    service {\n provider = "${provider}"\n name = "${name}"\n ${target}
      check {\n name = "alive"\n type = "http"\n path = "${pathname}"\n interval = "1s"\n timeout = "1s"\n }\n }`;
}
