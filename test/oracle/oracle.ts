/** What the structs of Nomad's and Consul's Go clients say of an object. `tools/oracle/types.go` lists the types. */
import { execFileSync } from "node:child_process";
import { buildOracle } from "../../scripts/tools/oracle.ts";
import { parseJson, stringifyJson } from "../../src/model/json.ts";
import { asBag, type Bag } from "../../src/model/value.ts";

const executable = await buildOracle();

const ask = (command: string, type: string, input?: string): Bag =>
  asBag(parseJson(execFileSync(executable, [command, type], { input, encoding: "utf8", stdio: "pipe" })));

/** An object in which every field is set. Each list has one item, and each map the key `text`. */
export const sample = (type: string): Bag => ask("sample", type);

/** What is left of an object that is decoded and encoded again. It throws for a value of the wrong type. */
export const recode = (type: string, object: unknown): Bag => ask("recode", type, stringifyJson(object));
