import { execFileSync } from "node:child_process";
import { buildOracle } from "../../scripts/tools/oracle.ts";

export type Case = { template: string; data: unknown } | { expression: string; type: string };

/** What a case gives, as one byte in each character. Go's words for a failure differ from ours, and are not compared. */
export type Outcome = { output: string } | { fails: true };

const executable = await buildOracle("templates");

/** What Go's `text/template` with sprig, or HashiCorp's HCL, makes of each case. */
export function inGo(cases: Case[]): Outcome[] {
  const options = { input: JSON.stringify(cases), env: { TZ: "UTC" }, maxBuffer: 2 ** 28 };
  const results: { output: string | null; error?: string }[] = JSON.parse(`${execFileSync(executable, options)}`);
  return results.map(({ output, error }) =>
    error ? { fails: true } : { output: Buffer.from(output ?? "", "base64").toString("latin1") },
  );
}
