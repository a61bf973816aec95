import { randomBytes } from "node:crypto";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import { decode, encode } from "../../../scripts/pulumi/structs.ts";
import type { Bag } from "../../../src/model/value.ts";
import { reveal } from "../../../src/plugin/secrets.ts";
import type { LogLine } from "./process.ts";

/** A resource's entry in the stack's state, with secret marks. */
export interface Saved {
  id: string;
  inputs: Bag;
  outputs: Bag;
  isPartial?: boolean;
  /** The entries that it has replaced, which stay in the state until their delete succeeds. */
  replaced?: Saved[];
}

export interface Step {
  op: "create" | "same" | "update" | "replace";
  /** The detailed diff, such as `{ "meta.owner": "update", name: "update-replace" }`. */
  changes: Record<string, string>;
  deleteFirst: boolean;
}

export interface StepOptions {
  ignoreChanges?: string[];
  /** In seconds. */
  timeout?: number;
  /** As `pulumi up --replace`. */
  replace?: boolean;
  /** As the resource options: the first for all properties. */
  replaceOnChanges?: boolean;
  deleteBeforeReplace?: boolean;
}

interface Channel {
  logs: LogLine[];
  // biome-ignore lint/suspicious/noExplicitAny: each method has its own response type
  call(method: string, request: unknown): Promise<any>;
}

const KINDS = ["add", "add-replace", "delete", "delete-replace", "update", "update-replace"];

/** One resource in a stack. Its methods make the calls that the engine's commands of the same names would. */
export class Managed {
  /** Give it another provider to go on with the same state. */
  provider: Channel;
  saved: Saved | undefined;
  readonly urn: string;

  constructor(provider: Channel, token: string, name: string, stack = "test") {
    this.provider = provider;
    this.urn = `urn:pulumi:${stack}::project::${token}::${name}`;
  }

  get id(): string {
    return this.saved?.id ?? "";
  }

  /** The plain outputs. `saved.outputs` has the secret marks. */
  get outputs(): Bag {
    return reveal(this.saved?.outputs ?? {});
  }

  /** Steppe's own record in the state, with the resource's `internal` outputs. */
  get record(): Bag {
    return this.outputs.__steppe;
  }

  get inputs(): Bag {
    return reveal(this.saved?.inputs ?? {});
  }

  /** What was logged about it, one message to a line. */
  logged(severity?: LogLine["severity"]): string {
    const lines = this.provider.logs.filter(
      (line) => line.urn === this.urn && (!severity || line.severity === severity),
    );
    return lines.map(({ message }) => message).join("\n");
  }

  /** The checked inputs. Failures are thrown, one to a line. */
  async check(news: Bag, olds = this.saved?.inputs): Promise<Bag> {
    const request = new pb.CheckRequest()
      .setUrn(this.urn)
      .setNews(encode(news))
      .setRandomseed(new Uint8Array(randomBytes(32)));
    if (olds && olds === this.saved?.inputs) request.setOldOutputs(encode(this.saved.outputs));
    const response = await this.provider.call("check", request.setOlds(olds && encode(olds)));
    throwFailures(response);
    return decode(response.getInputs());
  }

  async preview(given: Bag, options: StepOptions = {}): Promise<Step & { outputs: Bag }> {
    const { news, ...step } = await this.#plan(given, options);
    if (step.op === "same") return { ...step, outputs: this.saved?.outputs ?? {} };
    const response = await (step.op === "update"
      ? this.#update(news, options, true)
      : this.#create(news, options, true));
    return { ...step, outputs: decode(response.getProperties()) };
  }

  async up(given: Bag, options: StepOptions = {}): Promise<Step> {
    const { news, ...step } = await this.#plan(given, options);
    const old = this.saved;
    if (old && step.op === "same") {
      this.saved = { ...old, inputs: news };
      await this.#deleteReplaced(options);
      return step;
    }
    const isUpdate = old && step.op === "update";
    if (step.op === "replace" && step.deleteFirst) await this.destroy(options);
    const waiting = [...(old?.replaced ?? []), ...(step.op === "replace" && !step.deleteFirst ? [old] : [])];
    const replaced = waiting.length > 0 ? waiting : undefined;
    try {
      const response = await (isUpdate ? this.#update(news, options) : this.#create(news, options));
      this.saved = {
        id: isUpdate ? old.id : response.getId(),
        inputs: news,
        outputs: decode(response.getProperties()),
        replaced,
      };
    } catch (error) {
      if (error.partial)
        this.saved = { ...error.partial, inputs: isUpdate ? old.inputs : news, isPartial: true, replaced };
      throw error;
    }
    await this.#deleteReplaced(options);
    return step;
  }

  /** As `pulumi do`, which asks for no Diff first. */
  async update(given: Bag): Promise<void> {
    await this.#update(await this.check(given), {});
  }

  /** The paths that drifted, or `"gone"`. */
  async refresh(options: StepOptions = {}): Promise<string[] | "gone"> {
    const { id, inputs, outputs } = this.saved as Saved;
    await this.#read(new pb.ReadRequest().setId(id).setInputs(encode(inputs)).setProperties(encode(outputs)));
    return this.saved ? Object.keys((await this.#diff(inputs, options)).changes) : "gone";
  }

  /** With `args`, it is the SDKs' `get`. */
  async import(importId: string, args?: Bag): Promise<void> {
    await this.#read(
      new pb.ReadRequest()
        .setId(importId)
        .setInputs(args && encode(args))
        .setProperties(args && encode(args)),
    );
    if (!this.saved) throw new Error(`resource '${importId}' does not exist`);
  }

  async destroy(options: StepOptions = {}): Promise<void> {
    if (this.saved) await this.delete(this.saved, options);
    this.saved = undefined;
  }

  /** Sends Delete for any state, and leaves `saved` alone. */
  async delete({ id, inputs, outputs }: Saved, { timeout = 0 }: StepOptions = {}): Promise<void> {
    const request = new pb.DeleteRequest().setUrn(this.urn).setId(id).setTimeout(timeout);
    await this.provider.call("delete", request.setOldInputs(encode(inputs)).setProperties(encode(outputs)));
  }

  async #deleteReplaced(options: StepOptions): Promise<void> {
    for (const saved of this.saved.replaced ?? []) {
      await this.delete(saved, options);
      this.saved = { ...this.saved, replaced: this.saved.replaced.slice(1) };
    }
  }

  async #plan(given: Bag, options: StepOptions): Promise<Step & { news: Bag }> {
    // A forced replacement looks just like a first create: no old inputs, and no Diff.
    const news = await (options.replace ? this.check(given, {}) : this.check(given));
    const { deleteBeforeReplace = false } = options;
    if (!this.saved) return { op: "create", changes: {}, deleteFirst: false, news };
    if (options.replace) return { op: "replace", changes: {}, deleteFirst: deleteBeforeReplace, news };
    const step = await this.#diff(news, options);
    if (options.replaceOnChanges && step.op === "update") step.op = "replace";
    step.deleteFirst = step.op === "replace" && (step.deleteFirst || deleteBeforeReplace);
    if (step.op === "same" && this.saved.isPartial) return { ...step, op: "update", news };
    return { ...step, news: step.op === "replace" ? await this.check(given, {}) : news };
  }

  async #diff(news: Bag, options: StepOptions): Promise<Step> {
    const response = await this.provider.call("diff", this.#change(new pb.DiffRequest(), news, options));
    const entries = [...response.getDetaileddiffMap().entries()];
    const isSame = response.getChanges() === pb.DiffResponse.DiffChanges.DIFF_NONE;
    return {
      op: isSame ? "same" : response.getReplacesList().length > 0 ? "replace" : "update",
      changes: Object.fromEntries(entries.map(([path, change]) => [path, KINDS[change.getKind()]])),
      deleteFirst: response.getDeletebeforereplace(),
    };
  }

  #create(news: Bag, { timeout = 0 }: StepOptions, isPreview = false) {
    const request = new pb.CreateRequest().setUrn(this.urn).setProperties(encode(news));
    return this.provider.call("create", request.setTimeout(timeout).setPreview(isPreview));
  }

  #update(news: Bag, options: StepOptions, isPreview = false) {
    const request = this.#change(new pb.UpdateRequest(), news, options);
    return this.provider.call("update", request.setTimeout(options.timeout ?? 0).setPreview(isPreview));
  }

  #change<R extends pb.DiffRequest | pb.UpdateRequest>(request: R, news: Bag, { ignoreChanges = [] }: StepOptions): R {
    const { id, inputs, outputs } = this.saved as Saved;
    request.setUrn(this.urn).setId(id).setOlds(encode(outputs)).setOldInputs(encode(inputs));
    request.setNews(encode(news)).setIgnorechangesList(ignoreChanges);
    return request;
  }

  async #read(request: pb.ReadRequest): Promise<void> {
    const response = await this.provider.call("read", request.setUrn(this.urn));
    const id = response.getId();
    this.saved = id
      ? {
          id,
          inputs: decode(response.getInputs()),
          outputs: decode(response.getProperties()),
          replaced: this.saved?.replaced,
        }
      : undefined;
  }
}

export function throwFailures(response: { getFailuresList(): { getReason(): string }[] }): void {
  const reasons = response.getFailuresList().map((failure) => failure.getReason());
  if (reasons.length > 0) throw new Error(reasons.join("\n"));
}
