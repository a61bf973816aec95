import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Parse } from "../../../src/hcl/jobspec/evaluate.ts";
import type { NomadAgent } from "../../support/agents.ts";

export type Parsed = { Meta: Record<string, string>; Datacenters: string[]; TaskGroups: unknown };

export const parserOf =
  (nomad: NomadAgent): Parse<Parsed> =>
  async (JobHCL, Variables) => {
    const reply = await nomad.fetch("POST", "/v1/jobs/parse", { JobHCL, Variables });
    return reply.ok ? { job: (await reply.json()) as Parsed } : { refusal: await reply.text() };
  };

/** A jobspec whose only content is `Meta.out`, set to the JSON of an expression. */
export const yielding = (expression: string, preamble = "") =>
  `${preamble}\njob "j" {\n  meta {\n    out = jsonencode(${expression})\n  }\n}\n`;

/** A new directory with these files, which goes away with the agent. */
export function directoryWith(nomad: NomadAgent, files: Record<string, string | Buffer>): string {
  const directory = mkdtempSync(join(nomad.directory, "files-"));
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), contents);
  }
  return directory;
}
