/** What the scripts that take a folder of jobspecs share. */
import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf } from "../../src/model/errors.ts";
import { parseJson } from "../../src/model/json.ts";
import { asBag, type Bag } from "../../src/model/value.ts";
import type { NomadAgent } from "../agents/index.ts";
import { run, say } from "../run.ts";
import { findTool } from "../tools/index.ts";

export const isJson = (file: string) => file.endsWith(".json");

/** The job that the Nomad CLI makes of a file. Nothing is submitted. */
export async function parsedByCli(file: string, nomad: NomadAgent): Promise<Bag> {
  const args = ["job", "run", "-output", ...(isJson(file) ? ["-json"] : []), `./${basename(file)}`];
  const env = { HOME: process.env.HOME, NOMAD_ADDR: nomad.address };
  return asBag(asBag(parseJson(await run(await findTool("nomad"), args, { cwd: dirname(file), env }))).Job);
}

/** Runs a script on the folder that its command line names. It exits with 1 if `work` gives false. */
export async function runOnFolder(script: string, work: (folder: string, files: string[]) => Promise<boolean>) {
  try {
    const [given, ...rest] = process.argv.slice(2);
    if (!given || rest.length > 0) throw new Error(`Usage: node scripts/jobspecs/${script} FOLDER`);
    const entries = await readdir(resolve(given), { recursive: true, withFileTypes: true });
    const jobspecs = entries.filter((entry) => entry.isFile() && /\.(nomad|hcl|json)$/.test(entry.name));
    if (jobspecs.length === 0) throw new Error(`${given} has no .nomad, .hcl or .json files.`);
    const files = jobspecs.map(({ parentPath, name }) => join(parentPath, name)).sort();
    process.exitCode = (await work(resolve(given), files)) ? 0 : 1;
  } catch (error) {
    say(messageOf(error));
    process.exitCode = 2;
  }
}
