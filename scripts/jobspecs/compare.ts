/** One jobspec, taken through the Nomad CLI and through Steppe. */
import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { messageOf } from "../../src/model/errors.ts";
import type { Bag } from "../../src/model/value.ts";
import type { NomadAgent } from "../agents/index.ts";
import { isJson, parsedByCli } from "./folder.ts";
import type { JobPlugin } from "./plugin.ts";
import { addressOf, differences, purge, read, storedAfresh } from "./stored.ts";

export interface Bench {
  nomad: NomadAgent;
  plugin: JobPlugin;
}

/** Each mismatch as a line, or `undefined` for a file that Nomad itself does not accept. */
export async function compare(file: string, { nomad, plugin }: Bench): Promise<string[] | undefined> {
  const expected = await storedByCli(file, nomad).catch((error) => {
    // A server that has died would otherwise seem to refuse every file.
    if (Object(error).code) throw error;
  });
  if (!expected) return undefined;
  const address = addressOf(expected);
  const mismatches: string[] = [];
  const note = (what: string, lines: string[]) => mismatches.push(...lines.map((line) => `${what}: ${line}`));
  const changed = (paths: string[]) => paths.map((path) => `${path} shows as changed`);

  const home = process.cwd();
  // The file functions start from the program's directory.
  process.chdir(dirname(file));
  try {
    const jobspec = await readFile(file, "utf8");
    const inputs = isJson(file) ? { jobspec, json: true } : { jobspec, hcl2: { allowFs: true } };
    const created = await plugin.create(inputs);
    const stored = await read(nomad, address);
    note("after a refresh", changed(await plugin.diff(await plugin.refresh(created), inputs)));

    const imported = await plugin.import(`spec:${address.id}@${address.namespace}`);
    if (!imported.inputs.spec) throw new Error("the import gave no spec");
    note("imported as spec", changed(await plugin.diff(imported, imported.inputs)));
    note("imported and refreshed", changed(await plugin.diff(await plugin.refresh(imported), imported.inputs)));

    await purge(nomad, address);
    await plugin.create(imported.inputs);
    // Being stopped is a state that a JSON job can carry, but no part of a job's specification.
    note("registered as spec", differences({ ...stored, Stop: false }, await read(nomad, address)));

    await purge(nomad, address);
    note("registered as jobspec", await realDifferences(file, nomad, expected, stored));
  } catch (error) {
    note("failed", [messageOf(error)]);
    await purge(nomad, address);
  } finally {
    process.chdir(home);
  }
  return mismatches;
}

async function storedByCli(file: string, nomad: NomadAgent): Promise<Bag> {
  const job = await parsedByCli(file, nomad);
  const { namespace } = addressOf(job);
  if (namespace !== "default") await nomad.api("POST", "/v1/namespace", { Name: namespace });
  return storedAfresh(nomad, job);
}

/** Leaves out the values, such as those of `uuidv4()`, on which two runs of the CLI do not agree either. */
async function realDifferences(file: string, nomad: NomadAgent, expected: Bag, stored: Bag): Promise<string[]> {
  const found = differences(expected, stored);
  if (found.length === 0) return found;
  const pathOf = (line: string) => line.split(" is ")[0];
  const random = new Set(differences(expected, await storedByCli(file, nomad)).map(pathOf));
  return found.filter((line) => !random.has(pathOf(line)));
}
