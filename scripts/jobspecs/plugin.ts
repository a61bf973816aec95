/** Steppe's Job resource behind gRPC, with the few calls of Pulumi's engine that the comparison needs. */
import { promisify } from "node:util";
import { credentials } from "@grpc/grpc-js";
import services from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import { tokenOf } from "../../src/model/package.ts";
import type { Bag } from "../../src/model/value.ts";
import { nomad } from "../../src/nomad/index.ts";
import { serve } from "../../src/plugin/server.ts";
import { decode, encode, MESSAGE_LIMITS } from "../pulumi/structs.ts";

/** A resource's entry in a stack's state. */
export interface Saved {
  id: string;
  inputs: Bag;
  outputs: Bag;
}

export type JobPlugin = Awaited<ReturnType<typeof startJobPlugin>>;

type Method<Request, Response> = (request: Request, done: (error: Error | null, response: Response) => void) => unknown;

const URN = `urn:pulumi:jobspecs::jobspecs::${tokenOf(nomad, "Job")}::job`;

export async function startJobPlugin(address: string) {
  const server = await serve(nomad, {});
  const target = `127.0.0.1:${server.port}`;
  const client = new services.ResourceProviderClient(target, credentials.createInsecure(), MESSAGE_LIMITS);
  const call = <Request, Response>(method: Method<Request, Response>, request: Request) =>
    promisify<Request, Response>(method.bind(client))(request);
  await call<pb.ConfigureRequest, pb.ConfigureResponse>(
    client.configure,
    new pb.ConfigureRequest().setArgs(encode({ address, preflight: false })),
  );

  async function check(news: Bag): Promise<Bag> {
    const response = await call<pb.CheckRequest, pb.CheckResponse>(
      client.check,
      new pb.CheckRequest().setUrn(URN).setNews(encode(news)),
    );
    const reasons = response.getFailuresList().map((failure) => failure.getReason());
    if (reasons.length > 0) throw new Error(reasons.join("\n"));
    return decode(response.getInputs());
  }

  async function read(request: pb.ReadRequest): Promise<Saved> {
    const response = await call<pb.ReadRequest, pb.ReadResponse>(client.read, request.setUrn(URN));
    if (!response.getId()) throw new Error("the job was not found");
    return { id: response.getId(), inputs: decode(response.getInputs()), outputs: decode(response.getProperties()) };
  }

  return {
    async create(given: Bag): Promise<Saved> {
      const inputs = await check(given);
      const request = new pb.CreateRequest().setUrn(URN).setProperties(encode(inputs));
      const response = await call<pb.CreateRequest, pb.CreateResponse>(client.create, request);
      return { id: response.getId(), inputs, outputs: decode(response.getProperties()) };
    },
    refresh: ({ id, inputs, outputs }: Saved) =>
      read(new pb.ReadRequest().setId(id).setInputs(encode(inputs)).setProperties(encode(outputs))),
    import: (importId: string) => read(new pb.ReadRequest().setId(importId)),
    /** The properties that an update to these inputs would change. */
    async diff({ id, inputs, outputs }: Saved, given: Bag): Promise<string[]> {
      const request = new pb.DiffRequest().setUrn(URN).setId(id).setOlds(encode(outputs)).setOldInputs(encode(inputs));
      const response = await call<pb.DiffRequest, pb.DiffResponse>(
        client.diff,
        request.setNews(encode(await check(given))),
      );
      if (response.getChanges() === pb.DiffResponse.DiffChanges.DIFF_NONE) return [];
      const paths = [...response.getDetaileddiffMap().keys()];
      return paths.length > 0 ? paths : ["the resource"];
    },
    async stop() {
      client.close();
      await server.stop();
    },
  };
}
