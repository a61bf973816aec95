/** Says where a finding is in the terms of whoever wrote the job: a line of the jobspec, or a path in `spec`. */
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { locate, type Step } from "../../../hcl/jobspec/locate.ts";
import { isJsonSyntax } from "../../../hcl/text.ts";
import { keyIn } from "../../../model/api.ts";
import { parseJson } from "../../../model/json.ts";
import { formatPath, type Path } from "../../../model/path.ts";
import { lineCount, positionAt } from "../../../model/position.ts";
import { withoutBom } from "../../../model/text.ts";
import { asBag, asList, isBag, own } from "../../../model/value.ts";
import type { DesiredJob } from "../read/desired.ts";
import { typedDriverIn } from "../spec/drivers/index.ts";
import type { Finding } from "./finding.ts";
import { Part } from "./part.ts";

/** The API's names that `spec` and HCL do not simply spell in their own case. */
const RENAMED: Record<string, { spec?: string; hcl?: string }> = {
  TaskGroups: { spec: "groups", hcl: "group" },
  Tasks: { hcl: "task" },
  Templates: { hcl: "template" },
  EmbeddedTmpl: { spec: "data", hcl: "data" },
  Services: { hcl: "service" },
  Checks: { hcl: "check" },
  PortLabel: { spec: "port", hcl: "port" },
  Volumes: { hcl: "volume" },
  Secrets: { hcl: "secret" },
  mount: { spec: "mounts" },
};
/** Below these, the names are the user's own. */
const FREE_FORM = ["Config", "Env", "Meta"];

export async function placesOf(
  findings: readonly Finding[],
  { job, form, inputs }: DesiredJob,
  lineWord: string,
): Promise<string[]> {
  const text = withoutBom(inputs.jobspec ?? "");
  const isHcl = form === "hcl" && !isJsonSyntax(text);
  const partsOf = ({ path }: Finding) => partsAlong(new Part(job), path);
  const locations = isHcl ? await locate(text, findings.map(partsOf).map(hclSteps)) : [];
  const lineInJson = form === "json" ? linesInJson(text) : undefined;

  return findings.map((finding, index) => {
    const parts = partsOf(finding);
    const value = parts.at(-1)?.text ?? "";
    const inner = finding.offset === undefined ? 0 : positionAt(value, finding.offset).line;
    const { line = lineInJson?.(finding.path), heredocLines } = locations[index] ?? {};
    // An interpolation can add lines to a heredoc's value.
    if (line && inner && heredocLines === lineCount(value) - 1) return `${lineWord} ${line + inner}, ${ownerOf(parts)}`;
    const place = inputs.spec
      ? formatPath(["spec", ...pathIn(inputs.spec, finding.path)])
      : [line && `${lineWord} ${line}`, ownerOf(parts)].filter(Boolean).join(", ");
    return inner && value.trimEnd().includes("\n") ? `${place}, line ${inner} of the template` : place;
  });
}

function partsAlong(job: Part, path: Path): Part[] {
  let part = job;
  return path.map((step) => {
    part = typeof step === "string" ? part.get(step) : new Part(asList(part.value)[step], [...part.path, step]);
    return part;
  });
}

/** Such as `task "web"`. */
function ownerOf([, group, kind, task]: Part[]): string {
  return task && kind?.path.at(-1) === "Tasks"
    ? `task "${task.get("Name").text}"`
    : `group "${group?.get("Name").text}"`;
}

function hclSteps(parts: Part[]): Step[] {
  return parts.map((part) => {
    const [step = "", parent, ...rest] = part.path.toReversed();
    if (typeof step === "number") return { index: step, label: part.get("Name").text };
    if (parent === "Volumes") return { index: Number.POSITIVE_INFINITY, label: step };
    if ([parent, ...rest].some((outer) => FREE_FORM.includes(`${outer}`))) return step;
    return own(RENAMED, step)?.hcl ?? step.replace(/(?<!^)[A-Z]/g, "_$&").toLowerCase();
  });
}

const skeleton = (name: string) => name.replaceAll("_", "").toLowerCase();

/** Follows a path of the API through what the user wrote, for as far as that goes. */
function pathIn(written: unknown, path: Path): Path {
  const steps: (string | number)[] = [];
  let value = written;
  for (const step of path) {
    // The API wraps a block of `config` in a list.
    if (typeof step === "number" && isBag(value)) continue;
    const key = typeof step === "number" ? step : keyFor(value, step);
    const next = key === undefined ? undefined : (Array.isArray(value) ? value : asBag(value))[key as never];
    if (key === undefined || next === undefined) break;
    steps.push(key);
    value = next;
  }
  return steps;
}

function keyFor(value: unknown, name: string): string | number | undefined {
  // `spec` has a list where the API has a map by name.
  if (Array.isArray(value)) return value.findIndex((item) => asBag(item).name === name);
  const object = asBag(value);
  const renamed = name === "Config" || name === "Driver" ? typedDriverIn(object)?.key : own(RENAMED, name)?.spec;
  return keyIn(object, name) ?? Object.keys(object).find((key) => key === renamed || skeleton(key) === skeleton(name));
}

function linesInJson(text: string): (path: Path) => number | undefined {
  const [tree, document] = [parseTree(text), asBag(parseJson(text))];
  const wrapper = keyIn(document, "Job") ? ["Job"] : [];
  return (path) => {
    const node = tree && findNodeAtLocation(tree, [...pathIn(document, [...wrapper, ...path])]);
    return node && positionAt(text, node.offset).line;
  };
}
