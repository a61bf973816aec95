/** Reads a state file of Terraform or OpenTofu. No message quotes the file, since it holds secrets. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { visit } from "jsonc-parser";
import { asBag, asList, type Bag, isBag } from "../../../model/value.ts";
import { attempt, isDirectory, openText } from "../../files.ts";
import type { Host } from "../../host.ts";

/** One object in the state. */
export interface Instance {
  /** The whole address, such as `module.app["shop"].nomad_job.web[0]`. */
  address: string;
  /** The address of its block in the configuration, which has no keys: `module.app.nomad_job.web`. */
  block: string;
  modules: { name: string; key: string }[];
  type: string;
  /** The words of its address that people chose. */
  label: string;
  isData: boolean;
  /** The provider's name, such as `nomad`. */
  provider: string;
  /** Which of that provider's configurations it uses: an alias, a module that has its own, or nothing for the default. */
  alias: string;
  isTainted: boolean;
  isDeposed: boolean;
  /** The attributes are missing in Terraform 0.11's form, which later releases keep until they refresh the object. */
  attributes: Bag | undefined;
  /** The path of each value that is marked sensitive. */
  sensitive: unknown[][];
  /** The addresses of the blocks that the instance depends on. */
  dependencies: string[];
}

const VERSION = 4;

export async function readState(from: string, product: string, host: Host): Promise<Instance[]> {
  const source = from === "-" ? "standard input" : from;
  const pull = `In Terraform's directory, run: tofu state pull | steppe import ${product} --from -  (or terraform state pull)`;
  const refusal = (problem: string, advice = pull) => new Error(`${source} ${problem}. ${advice}`);

  const file = resolve(host.cwd, from);
  if (from !== "-" && isDirectory(file)) throw refusal("is a directory");
  const bytes = from === "-" ? await buffer(process.stdin) : attempt(() => readFileSync(file));
  if (!bytes) throw refusal("does not exist, or cannot be read");
  const text = attempt(() => openText(source, bytes).text);
  if (text === undefined) throw refusal("is no Terraform state: it is not UTF-8 text, as a saved plan is not");
  if (text.trim() === "") throw refusal("is empty, as it is where the state is in a remote backend or a workspace");
  const state: unknown = attempt(() => JSON.parse(text));
  if (!isBag(state)) throw refusal(`is no Terraform state: ${jsonProblem(text)}`);

  if ("encrypted_data" in state || "sops" in state) throw refusal("is encrypted");
  if ("format_version" in state) throw refusal("is the output of `show -json`, and not the state itself");
  if (isBag(state.backend)) throw refusal("holds only the settings of a backend, and not its state");
  if (typeof state.version !== "number" || !("lineage" in state || "serial" in state || "resources" in state)) {
    throw refusal("is no Terraform state");
  }
  if (state.version !== VERSION) {
    const upgrade = "To upgrade it, run `terraform refresh` with Terraform 0.12 or 0.13.";
    const advice = state.version < VERSION ? upgrade : "Upgrade Steppe, or run `steppe import` without --from.";
    throw refusal(`has version ${state.version} of the state format, and Steppe reads version ${VERSION}`, advice);
  }
  const instances = attempt(() => listOf(state.resources).flatMap((resource) => instancesOf(asBag(resource))));
  if (!instances) throw refusal("is damaged: a resource in it has no valid address, provider or instances");
  return instances;
}

/** The message of `JSON.parse` would quote the text. */
function jsonProblem(text: string): string {
  let problem: string | undefined;
  const onError = (_code: number, _offset: number, _length: number, line: number) => {
    problem ??= `it is not valid JSON at line ${line + 1}`;
  };
  attempt(() => visit(text, { onError }, { disallowComments: true }));
  return problem ?? "it is not a JSON object";
}

function listOf(value: unknown): unknown[] {
  if (value && !Array.isArray(value)) throw new TypeError("not a list");
  return asList(value);
}

const NAME = String.raw`[\p{ID_Continue}-]+`;
const MODULE = new RegExp(String.raw`module\.(${NAME})(\[(?:\d+|"(?:[^"\\]|\\.)*")\])?`, "gu");
const BLOCK = new RegExp(String.raw`^${NAME}(\.${NAME})+$`, "u");
/** Terraform 0.12 wrote `provider.nomad`, where later releases have the provider's whole source. */
const PROVIDER = /^(?:(module\..*?)\.)?provider(?:\["(?:[^"]*\/)?([^"/]+)"\]|\.([\w-]+))(?:\.(.+))?$/s;

function instancesOf(resource: Bag): Instance[] {
  const { mode, type, name } = resource;
  const modules = Array.from(String(resource.module ?? "").matchAll(MODULE), ([, name = "", key = ""]) => ({
    name,
    key,
  }));
  const own = `${mode === "data" ? "data." : ""}${type}.${name}`;
  const block = modules.map(({ name }) => `module.${name}.`).join("") + own;
  // The block's address is written into HCL later.
  if (typeof type !== "string" || typeof name !== "string" || !BLOCK.test(block)) throw new TypeError("no address");

  return listOf(resource.instances)
    .map(asBag)
    .map((instance) => {
      // OpenTofu gives each instance its own provider where that has `for_each`.
      const [isProvider, inModule, source, oldName, alias] =
        PROVIDER.exec(String(instance.provider ?? resource.provider)) ?? [];
      if (!isProvider) throw new TypeError("no provider");
      const index = instance.index_key ?? undefined;
      return {
        address: modules.map(({ name, key }) => `module.${name}${key}.`).join("") + own + keyOf(index),
        block,
        modules,
        type,
        label: [...modules.flatMap(({ name, key }) => [name, key]), name, index].join(" "),
        isData: mode === "data",
        provider: source ?? oldName ?? "",
        alias: [inModule, alias].filter(Boolean).join("."),
        isTainted: instance.status === "tainted",
        isDeposed: Boolean(instance.deposed),
        attributes: isBag(instance.attributes) ? instance.attributes : undefined,
        sensitive: asList(instance.sensitive_attributes).map((path) => asList(path).map(stepOf)),
        dependencies: asList(instance.dependencies).map(String),
      };
    });
}

/** A step is the name of an attribute, or an index with its type. */
function stepOf(step: unknown): unknown {
  const { value } = asBag(step);
  return isBag(value) ? value.value : value;
}

/** An instance's key, as HCL writes it. */
function keyOf(index: unknown): string {
  if (index === undefined) return "";
  const escapes: Record<string, string> = { "\\b": "\\u0008", "\\f": "\\u000c", "${": "$${", "%{": "%%{" };
  return `[${JSON.stringify(index).replace(/\\.|[$%]\{/g, (found) => escapes[found] ?? found)}]`;
}
