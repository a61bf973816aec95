/** Renders a pack as `nomad-pack render` does, without formatting. It is loaded only when a program uses a pack. */
import { randomUUID } from "node:crypto";
import type { Operation } from "../../model/context.ts";
import { messageOf } from "../../model/errors.ts";
import { own } from "../../model/value.ts";
import { Budget } from "../../template/budget.ts";
import { builtins } from "../../template/builtins.ts";
import { toText } from "../../template/bytes.ts";
import { execute, type Library } from "../../template/execute.ts";
import { type Functions, fn } from "../../template/function.ts";
import { parse } from "../../template/parser.ts";
import { type Source, SourceError } from "../../template/source.ts";
import { sprig } from "../../template/sprig/index.ts";
import { randomFunctions } from "../../template/sprig/random.ts";
import { timeFunctions } from "../../template/sprig/time.ts";
import type { Template, TemplateFile } from "../../template/syntax.ts";
import type { Value } from "../../template/values.ts";
import { JobMask } from "../jobs/mask/job-mask.ts";
import { wordsOf } from "../jobs/mask/words.ts";
import { dotFunctions, dotOf, olderDotFunctions, olderDotOf } from "./dot.ts";
import { Files } from "./files.ts";
import { environmentFunctions, fileFunctions, seededBytes, textFunctions } from "./functions.ts";
import { loadPack, type Pack, withDependencies } from "./load.ts";
import { Lookups, type Reader } from "./lookups.ts";
import { readVarFile } from "./var-files.ts";
import { type Setting, type Variables, variablesOf } from "./variables.ts";

export interface Request {
  folder: string;
  /** The folders and files that the pack may read, its own among them. */
  readable: string[];
  vars: Setting[];
  varFiles?: string[];
  allowUnsetVars?: boolean;
  allowEnv?: string[];
  parserV1?: boolean;
  /** This decides every random value. */
  seed?: string;
}

export interface Rendered {
  text: string;
  /** Whether a secret variable, an environment variable, a Nomad variable or a random string went into the text. */
  isSecret: boolean;
  isRandom: boolean;
  /** The time that `now` gave, if it was asked. */
  time?: number;
}

/** What a render needs of the operation that it is part of. */
export interface RenderContext extends Pick<Operation, "hide"> {
  client: Reader;
}

const PURE: Functions = { ...builtins, ...sprig, ...textFunctions };

/** A pack with its variables set and its templates parsed. */
export class Renderer {
  readonly pack: Pack;
  readonly #request: Request;
  readonly #variables: Variables;
  readonly #budget: Budget;
  readonly #files: Files;
  readonly #lookups: Lookups;
  readonly #hide: Operation["hide"];
  readonly #mask: JobMask;
  readonly #seed: string;
  readonly #parsed = new Map<string, { pack: Pack; file: TemplateFile }>();
  /** The templates that each pack defines. The key `undefined` has those of all packs. */
  readonly #defined = new Map<Pack | undefined, Map<string, Template>>();

  static async open(request: Request, renderContext: RenderContext): Promise<Renderer> {
    const budget = new Budget();
    const files = new Files(request.readable);
    const pack = await loadPack(request.folder, files, budget);
    const fromFiles = await Promise.all((request.varFiles ?? []).map((path) => readVarFile(path, budget)));
    return budget.pay(() => {
      const variables = variablesOf(pack, [...fromFiles.flat(), ...request.vars], request.allowUnsetVars ?? false);
      return new Renderer(request, pack, variables, files, budget, renderContext);
    });
  }

  private constructor(
    request: Request,
    pack: Pack,
    variables: Variables,
    files: Files,
    budget: Budget,
    { client, hide }: RenderContext,
  ) {
    this.pack = pack;
    this.#request = request;
    this.#variables = variables;
    this.#files = files;
    this.#budget = budget;
    this.#lookups = new Lookups(client);
    this.#hide = hide;
    this.#mask = maskOf(pack, variables);
    this.#seed = request.seed ?? randomUUID();
    const library = this.#libraryOf(pack, undefined, blank(), 0);
    for (const one of withDependencies(pack).reverse()) {
      for (const source of [...one.helpers, ...one.jobs]) this.#add(one, parseWith(source, library));
    }
  }

  /** The paths of the job templates, those of dependencies first. */
  get templates(): string[] {
    const ordered = (pack: Pack): Source[] => [...pack.dependencies.flatMap(ordered), ...pack.jobs];
    return ordered(this.pack).map(({ name }) => name);
  }

  /** What nomad-pack would do for the pack, and Steppe does not. */
  get warnings(): string[] {
    const blocks = withDependencies(this.pack).flatMap(({ variables }) => variables.blocks("nomad_variable"));
    return blocks.map(
      ({ label }) => `The pack's nomad_variable "${label}" is not written. Declare it as a Variable resource.`,
    );
  }

  render(template: string, time = Date.now()): Promise<Rendered> {
    const { pack, file } = this.#parsed.get(template) ?? {};
    if (!pack || !file) throw new Error(`the pack has no template ${template}`);
    return this.#run(pack, () => file, time);
  }

  /** nomad-pack deploys a pack whose outputs template is broken, so that is a warning here. */
  async renderOutputs(warn: (message: string) => void, time = Date.now()): Promise<Rendered> {
    const { outputs } = this.pack;
    if (!outputs) return blank();
    return this.#run(this.pack, (library) => parseWith(outputs, library), time).catch((error) => {
      warn(`The pack's outputs are left empty. ${messageOf(error)}`);
      return blank();
    });
  }

  /** The words of a rendered text that are neither in the pack's files nor in its plaintext variables. */
  secretWordsIn(text: string): string[] {
    return [...new Set(wordsOf(text))].filter((word) => !this.#mask.isPlaintext(word));
  }

  #add(pack: Pack, file: TemplateFile): void {
    this.#parsed.set(file.source.name, { pack, file });
    for (const owner of [pack, undefined]) {
      const defined = this.#defined.get(owner) ?? new Map();
      for (const [name, template] of file.defined) defined.set(name, template);
      this.#defined.set(owner, defined.set(file.source.name, file));
    }
  }

  #run(pack: Pack, fileOf: (library: Library) => TemplateFile, time: number): Promise<Rendered> {
    return this.#lookups.run(() =>
      this.#budget.pay(() => {
        const rendered = blank();
        const file = fileOf(this.#libraryOf(pack, undefined, rendered, time));
        const dot = (this.#request.parserV1 ? olderDotOf : dotOf)(pack, this.#variables, () => {
          rendered.isSecret = true;
        });
        try {
          const text = toText(write(file, dot, this.#libraryOf(pack, file, rendered, time)));
          return { ...rendered, text };
        } catch (error) {
          if (!rendered.isSecret || !(error instanceof SourceError)) throw error;
          // The errors of `fail` and other functions may quote a value that the template derived from a secret.
          const place = error.message.slice(0, error.message.length - error.reason.length);
          throw new Error(place + this.#mask.withoutUnknownWords(error.reason), { cause: error });
        }
      }),
    );
  }

  /** The functions note in `rendered` what they were used for. Where names clash, the nearest definition wins. */
  #libraryOf(pack: Pack, file: TemplateFile | undefined, rendered: Rendered, time: number): Library {
    const { parserV1, allowEnv = [] } = this.#request;
    const onSecret = (text: string) => {
      rendered.isSecret = true;
      this.#hide(text, { mayBeCommon: true });
    };
    const bytes = seededBytes(`${this.#seed} ${file?.source.name}`);
    const impure: Functions = {
      ...fileFunctions(this.pack.folder, this.#files),
      ...(parserV1 ? olderDotFunctions : dotFunctions),
      ...environmentFunctions(allowEnv, onSecret),
      ...this.#lookups.functions(onSecret),
      ...timeFunctions(() => {
        rendered.time = time;
        return time;
      }),
      ...randomFunctions({
        bytes: (count) => {
          rendered.isRandom = true;
          return bytes(count);
        },
        made: onSecret,
      }),
      tpl: fn(["string", "any"], (text, dot) => {
        const inner = parseWith({ name: "its text", text: toText(text) }, library);
        return write(inner, dot ?? undefined, {
          ...library,
          template: (name) => inner.defined.get(name) ?? library.template(name),
        });
      }),
    };
    const library: Library = {
      function: (name) => own(impure, name) ?? own(PURE, name),
      template: (name) =>
        file?.defined.get(name) ?? this.#defined.get(pack)?.get(name) ?? this.#defined.get(undefined)?.get(name),
    };
    return library;
  }
}

/** The pack's files and its plaintext variables are known not to be secret. */
function maskOf(pack: Pack, variables: Variables): JobMask {
  const sources = withDependencies(pack).map(({ jobs, helpers, outputs, metadata }) => [
    jobs,
    helpers,
    outputs,
    metadata,
  ]);
  const open = [...variables.values()].flatMap((declared) =>
    [...declared.values()].filter(({ isSecret }) => !isSecret),
  );
  return new JobMask({ hideKnown: (text) => text, inputs: [sources, open.map(({ value }) => value)] });
}

const blank = (): Rendered => ({ text: "", isSecret: false, isRandom: false });

const parseWith = (source: Source, library: Library) =>
  parse(source, { left: "[[", right: "]]" }, (name) => Boolean(library.function(name)));

/** nomad-pack removes the text that Go prints for nil. */
const write = (template: Template, dot: Value | undefined, library: Library) =>
  execute(template, dot, library).replaceAll("<no value>", "");
