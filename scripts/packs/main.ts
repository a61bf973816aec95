/** Renders every pack under a folder with its default variables, and prints or checks the digests. It asks no server. */
import { createHash } from "node:crypto";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { messageOf } from "../../src/model/errors.ts";
import { Renderer } from "../../src/nomad/packs/render.ts";
import { say } from "../run.ts";

const USAGE = "Usage: node scripts/packs/main.ts FOLDER [DIGESTS.json]";

/** For each pack's path in the folder, the syntax of its templates and their sorted digests. */
type Digests = Record<string, { syntax: number; renders: string[] }>;

const offline = { client: { get: () => Promise.reject(new Error("this script asks no server")) }, hide() {} };

async function packsIn(folder: string): Promise<string[]> {
  const files = (await readdir(folder, { recursive: true })).map((file) => file.split(sep));
  const metadata = files.filter((parts) => parts.at(-1) === "metadata.hcl" && !parts.includes("deps"));
  return metadata.map((parts) => dirname(parts.join("/"))).sort();
}

/** The first 16 hex digits of the SHA-256 of each template that is not empty. */
async function digestsOf(folder: string, top: string, syntax: number): Promise<string[]> {
  const request = { folder, readable: [top], vars: [], allowUnsetVars: true, parserV1: syntax === 1 };
  const renderer = await Renderer.open(request, offline);
  const digests: string[] = [];
  for (const template of renderer.templates) {
    const { text } = await renderer.render(template);
    if (text.trim()) digests.push(createHash("sha256").update(text).digest("hex").slice(0, 16));
  }
  return digests.sort();
}

async function list(top: string): Promise<boolean> {
  const packs = await packsIn(top);
  const digests: Digests = {};
  for (const pack of packs) {
    const render = async (syntax: number) => ({ syntax, renders: await digestsOf(join(top, pack), top, syntax) });
    try {
      digests[pack] = await render(2).catch((error) =>
        /parserV1/.test(error.message) ? render(1) : Promise.reject(error),
      );
    } catch (error) {
      say(`${pack}: ${messageOf(error)}`);
    }
  }
  process.stdout.write(`${JSON.stringify({ [relative(dirname(top), top)]: digests }, undefined, 1)}\n`);
  say(`${Object.keys(digests).length} of ${packs.length} packs render.`);
  return packs.length > 0 && Object.keys(digests).length === packs.length;
}

async function check(top: string, file: string): Promise<boolean> {
  const registries: Record<string, Digests> = JSON.parse(await readFile(file, "utf8"));
  const expected = Object.values(registries).flatMap((digests) => Object.entries(digests));
  let matching = 0;
  for (const [pack, { syntax, renders }] of expected) {
    const found = await digestsOf(join(top, pack), top, syntax).then(String, messageOf);
    if (found === String(renders)) matching++;
    else process.stdout.write(`${pack}: expected ${renders}, but got ${found}\n`);
  }
  process.stdout.write(`${expected.length} packs: ${matching} match, ${expected.length - matching} do not.\n`);
  return expected.length > 0 && matching === expected.length;
}

try {
  const [folder, file, ...rest] = process.argv.slice(2);
  if (!folder || rest.length > 0) throw new Error(USAGE);
  process.exitCode = (await (file ? check(resolve(folder), file) : list(resolve(folder)))) ? 0 : 1;
} catch (error) {
  say(messageOf(error));
  process.exitCode = 2;
}
