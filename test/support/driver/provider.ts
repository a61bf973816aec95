import { credentials, type ServiceError } from "@grpc/grpc-js";
import services, { type ResourceProviderClient } from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import statuses from "@pulumi/pulumi/proto/status_pb.js";
import empties from "google-protobuf/google/protobuf/empty_pb.js";
import { decode, encode, MESSAGE_LIMITS } from "../../../scripts/pulumi/structs.ts";
import { type Environment, type Package, tokenOf } from "../../../src/model/package.ts";
import type { Bag } from "../../../src/model/value.ts";
import { reveal } from "../../../src/plugin/secrets.ts";
import { type LogLine, type Plugin, startEngine, startPlugin } from "./process.ts";
import { Managed, throwFailures } from "./resource.ts";

export interface ProviderOptions {
  env?: Environment;
  /** A directory of built executables. The default is `STEPPE_BIN`; without either, the source runs in process. */
  bin?: string;
  /** Makes it a second plugin process of the same engine, as an explicit provider is. */
  beside?: Provider;
}

/** A shared pool would remember that a killed plugin refused connections, when a new one is given the same port. */
const CHANNEL = { ...MESSAGE_LIMITS, "grpc.use_local_subchannel_pool": 1, "grpc.enable_http_proxy": 0 };

/** A failed call. `partial` is the state that the engine would save. */
class CallError extends Error {
  readonly code: number;
  readonly partial?: { id: string; outputs: Bag };

  constructor(error: ServiceError) {
    super(error.details);
    this.code = error.code;
    const [trailer] = error.metadata.get("grpc-status-details-bin");
    if (!trailer) return;
    const [detail] = statuses.Status.deserializeBinary(new Uint8Array(trailer as Buffer)).getDetailsList();
    const saved = pb.ErrorResourceInitFailed.deserializeBinary(detail.getValue_asU8());
    this.partial = { id: saved.getId(), outputs: decode(saved.getProperties()) };
  }
}

/** A provider behind real gRPC, driven as the engine would drive it. */
export class Provider {
  logs: LogLine[] = [];
  readonly name: string;
  /** Stacks are told apart by this and by their names. */
  id = "provider";
  plugin!: Plugin;
  rpc!: ResourceProviderClient;
  #engine!: { address: string; stop(): void };
  #config: Bag = {};
  #count = 0;

  constructor(name: string) {
    this.name = name;
  }

  /** Without `config`, the provider is left unconfigured. */
  static async start(pkg: Package | "nomad" | "consul", config?: Bag, options: ProviderOptions = {}) {
    const provider = new Provider(typeof pkg === "string" ? pkg : pkg.name);
    const { beside } = options;
    if (beside) provider.logs = beside.logs;
    provider.#engine = beside ? { address: beside.#engine.address, stop() {} } : await startEngine(provider.logs);
    const bin = options.bin ?? process.env.STEPPE_BIN;
    provider.plugin = await startPlugin(pkg, provider.#engine.address, options.env ?? {}, bin);
    const address = `127.0.0.1:${provider.plugin.port}`;
    provider.rpc = new services.ResourceProviderClient(address, credentials.createInsecure(), CHANNEL);
    try {
      if (config) await provider.configure(config);
    } catch (error) {
      await provider.stop();
      throw error;
    }
    return provider;
  }

  call(method: string, request: unknown) {
    // biome-ignore lint/suspicious/noExplicitAny: each method has its own response type
    return new Promise<any>((resolve, reject) =>
      this.rpc[method](request, (error, response) => (error ? reject(new CallError(error)) : resolve(response))),
    );
  }

  /** Begins a new run of the engine, with these settings or the same ones: what the last run wrote is forgotten. */
  async configure(config = this.#config): Promise<void> {
    this.#config = config;
    await this.call("configure", new pb.ConfigureRequest().setArgs(encode(config)).setId(this.id));
  }

  /** A resource of this type that has no state yet. */
  resource(type: string, name = `r${++this.#count}`, stack?: string): Managed {
    return new Managed(this, tokenOf(this, type), name, stack);
  }

  async create(type: string, inputs: Bag, name?: string): Promise<Managed> {
    const resource = this.resource(type, name);
    await resource.up(inputs);
    return resource;
  }

  async import(type: string, importId: string, name?: string): Promise<Managed> {
    const resource = this.resource(type, name);
    await resource.import(importId);
    return resource;
  }

  /** A function's result, with its secret marks. */
  async invokeMarked(name: string, args: Bag = {}): Promise<Bag> {
    const response = await this.call(
      "invoke",
      new pb.InvokeRequest().setTok(tokenOf(this, name)).setArgs(encode(args)),
    );
    throwFailures(response);
    return decode(response.getReturn());
  }

  async invoke(name: string, args?: Bag): Promise<Bag> {
    return reveal(await this.invokeMarked(name, args));
  }

  async list(type: string, query: Bag = {}): Promise<{ id: string; name: string }[]> {
    const responses = await this.rpc
      .list(new pb.ListRequest().setToken(tokenOf(this, type)).setQuery(encode(query)))
      .toArray();
    return responses.flatMap((response) => response.getResult()?.toObject() ?? []);
  }

  cancel(): Promise<void> {
    return this.call("cancel", new empties.Empty());
  }

  async stop(): Promise<void> {
    this.rpc.close();
    await this.plugin.stop();
    this.#engine.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
