import pb from "@pulumi/pulumi/proto/provider_pb.js";
import type { Struct } from "google-protobuf/google/protobuf/struct_pb.js";
import type { Bag } from "../../src/model/value.ts";
import { encode } from "../pulumi/structs.ts";
import { inFlight, timed } from "./measure.ts";
import type { Plugin } from "./plugin.ts";

interface Member {
  urn: string;
  given: Struct;
  id: string;
  /** What Check last gave. */
  news?: Struct;
  inputs?: Struct;
  outputs?: Struct;
}

/** Many resources of one type. Each step gives the milliseconds that its calls took, and checks their answers after. */
export class Batch {
  readonly #plugin: Plugin;
  readonly #members: Member[];

  constructor(plugin: Plugin, token: string, programs: Bag[], name = "r") {
    this.#plugin = plugin;
    this.#members = programs.map((inputs, index) => ({
      urn: `urn:pulumi:bench::bench::${token}::${name}${index}`,
      given: encode(inputs),
      id: "",
    }));
  }

  /** Resources whose objects are on the server already, from their IDs and inputs. */
  static existing(plugin: Plugin, token: string, states: Map<string, Bag>): Batch {
    const batch = new Batch(plugin, token, [...states.values()]);
    for (const [index, [id, inputs]] of [...states].entries())
      Object.assign(batch.#members[index] ?? {}, { id, inputs: encode(inputs), outputs: encode({ ...inputs, id }) });
    return batch;
  }

  /** The same resources and their state in the next run, which has a new plugin process and an edited program. */
  edited(plugin: Plugin, programs: Bag[]): Batch {
    const batch = new Batch(plugin, "", []);
    for (const [index, member] of this.#members.entries())
      batch.#members.push({ ...member, given: encode(programs[index] ?? {}) });
    return batch;
  }

  check(): Promise<number> {
    return this.#step(
      "Check",
      ({ urn, given, inputs, outputs }) =>
        new pb.CheckRequest().setUrn(urn).setNews(given).setOlds(inputs).setOldOutputs(outputs),
      (member, bytes) => {
        const response = pb.CheckResponse.deserializeBinary(bytes);
        member.news = response.getInputs();
        return response.getFailuresList().length === 0;
      },
    );
  }

  create(): Promise<number> {
    return this.#step(
      "Create",
      ({ urn, news }) => new pb.CreateRequest().setUrn(urn).setProperties(news),
      (member, bytes) => {
        const response = pb.CreateResponse.deserializeBinary(bytes);
        Object.assign(member, { id: response.getId(), inputs: member.news, outputs: response.getProperties() });
        return member.id !== "";
      },
    );
  }

  preview(): Promise<number> {
    return this.#step(
      "Create",
      ({ urn, news }) => new pb.CreateRequest().setUrn(urn).setProperties(news).setPreview(true),
      (_, bytes) => pb.CreateResponse.deserializeBinary(bytes).hasProperties(),
    );
  }

  diff({ hasChanges = false } = {}): Promise<number> {
    return this.#step(
      "Diff",
      ({ urn, id, news, inputs, outputs }) =>
        new pb.DiffRequest().setUrn(urn).setId(id).setOlds(outputs).setOldInputs(inputs).setNews(news),
      (_, bytes) =>
        (pb.DiffResponse.deserializeBinary(bytes).getChanges() === pb.DiffResponse.DiffChanges.DIFF_SOME) ===
        hasChanges,
    );
  }

  refresh(): Promise<number> {
    return this.#step(
      "Read",
      ({ urn, id, inputs, outputs }) =>
        new pb.ReadRequest().setUrn(urn).setId(id).setProperties(outputs).setInputs(inputs),
      (member, bytes) => {
        const response = pb.ReadResponse.deserializeBinary(bytes);
        member.outputs = response.getProperties();
        return response.getId() === member.id;
      },
    );
  }

  update({ isPreview = false } = {}): Promise<number> {
    return this.#step(
      "Update",
      ({ urn, id, news, inputs, outputs }) =>
        new pb.UpdateRequest()
          .setUrn(urn)
          .setId(id)
          .setOlds(outputs)
          .setOldInputs(inputs)
          .setNews(news)
          .setPreview(isPreview),
      (_, bytes) => pb.UpdateResponse.deserializeBinary(bytes).hasProperties(),
    );
  }

  async #step(
    method: string,
    request: (member: Member) => { serializeBinary(): Uint8Array },
    accept: (member: Member, response: Uint8Array) => boolean,
  ): Promise<number> {
    const requests = this.#members.map((member) => request(member).serializeBinary());
    const [milliseconds, responses] = await timed(() =>
      inFlight(requests, (bytes) => this.#plugin.call(method, bytes)),
    );
    const wrong = this.#members.find((member, index) => !accept(member, responses[index] ?? new Uint8Array()));
    if (wrong) throw new Error(`${method} gave an unexpected answer for ${wrong.urn}`);
    return milliseconds;
  }
}
