/** A stack on a file backend, driven through the real Pulumi CLI. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { withoutClusterVariables } from "../../../scripts/environment.ts";
import { type Project, projectName } from "../../../scripts/pulumi/project.ts";
import { run } from "../../../scripts/run.ts";
import type { Bag } from "../../../src/model/value.ts";
import { type Program, serve } from "./host.ts";

/** A resource in the state, as the engine saves it. */
export interface Entry {
  urn: string;
  type: string;
  id: string;
  inputs: Bag;
  outputs: Bag;
  provider: string;
  /** When it was created or imported, in nanoseconds. An alias, an update and `state move` keep that. */
  created: string;
  modified: string;
  /** It was replaced, and has yet to be deleted. */
  delete?: true;
  /** It was deleted, and its replacement has yet to be created. */
  pendingReplacement?: true;
  initErrors?: string[];
  dependencies?: string[];
  replaceWith?: string[];
  deletedWith?: string;
  retainOnDelete?: true;
  replacementTrigger?: number;
}

export interface Outcome {
  hasFailed: boolean;
  /** Each error, with the name of the resource that it is about. */
  errors: { name: string; message: string }[];
}

/** Checkpoints between steps would take most of the time, and no process lives long enough to gain by optimising. */
const CHEAP = {
  PULUMI_SKIP_CHECKPOINTS: "true",
  PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS: "true",
  GOGC: "400",
  BUN_JSC_useDFGJIT: "false",
};

const HANG_MILLISECONDS = 600_000;

export class Stack {
  readonly title: string;
  readonly name: string;
  readonly #project: Project;
  readonly #file: string;

  constructor(title: string, name: string, project: Project) {
    this.title = title;
    this.name = name;
    this.#project = project;
    this.#file = join(project.scratch, "state", ".pulumi", "stacks", projectName, `${name}.json`);
  }

  urnOf(type: string, name: string): string {
    return `urn:pulumi:${this.name}::${projectName}::${type}::${name}`;
  }

  cli(args: string[], moreEnv = {}): Promise<string> {
    const env = { ...withoutClusterVariables(process.env), ...this.#project.env, ...CHEAP, ...moreEnv };
    // The engine's own faults can leave a state that fails its check, and one history must not stop all the others.
    const flags = ["--non-interactive", "--color=never", "--disable-integrity-checking"];
    return run("pulumi", [...flags, ...args], {
      cwd: this.#project.directory,
      env,
      timeout: HANG_MILLISECONDS,
      killSignal: "SIGKILL",
    });
  }

  async operate(args: string[], env: Bag, program: Program): Promise<Outcome> {
    using host = await serve(program);
    const flags = ["--stack", this.name, "--yes", "--skip-preview", "--parallel=256", `--client=${host.address}`];
    return await this.cli([...args, ...flags], env).then(
      () => ({ hasFailed: false, errors: [] }),
      ({ message }) => ({ hasFailed: true, errors: errorsIn(message) }),
    );
  }

  get checkpoint(): string {
    return readFileSync(this.#file, "utf8");
  }

  set checkpoint(text: string) {
    writeFileSync(this.#file, text);
  }

  entries(): Entry[] {
    const all: Entry[] = JSON.parse(this.checkpoint).checkpoint.latest?.resources ?? [];
    return all.filter(({ type }) => !type.startsWith("pulumi:"));
  }
}

function errorsIn(output: string): Outcome["errors"] {
  const [, diagnostics = ""] = output.split("\nDiagnostics:\n");
  const errors = diagnostics.split(/^(?= {2}\S)/m).flatMap((section) => {
    const name = /\((.*)\):/.exec(section)?.[1] ?? "";
    const messages = section.split(/^ {4}(?=error: |warning: )/m).filter((text) => text.startsWith("error: "));
    return messages.map((message) => ({ name, message: message.trim() }));
  });
  return errors.length > 0 && !/^panic: /m.test(output)
    ? errors
    : [
        {
          name: "",
          message:
            /^panic: .{0,3000}/ms.exec(output)?.[0] ??
            output.match(/^.*deleting.* failed.*$/gm)?.join("\n") ??
            output.slice(-600),
        },
      ];
}
