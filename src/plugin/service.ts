/** The `ResourceProvider` gRPC service: each call is unpacked here and answered elsewhere. */
import type { handleUnaryCall, ServerWritableStream } from "@grpc/grpc-js";
import plugins from "@pulumi/pulumi/proto/plugin_pb.js";
import type { IResourceProviderServer } from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import pb, { type CheckRequest, type ListRequest, type ListResponse } from "@pulumi/pulumi/proto/provider_pb.js";
import empties from "google-protobuf/google/protobuf/empty_pb.js";
import { packageSchema, terraformConfigToken } from "../model/schema.ts";
import { checkConfig, configure, diffConfig } from "./config.ts";
import { Engine } from "./engine.ts";
import { invoke, list } from "./invoke.ts";
import { checkResource } from "./resource/check.ts";
import { deleteResource } from "./resource/delete.ts";
import { diffResource } from "./resource/diff.ts";
import { readResource } from "./resource/read.ts";
import { writeResource } from "./resource/write.ts";
import { checkFailures, checkResponse, diffResponse, errorResponse } from "./responses.ts";
import type { Session } from "./session.ts";
import { decode, encode } from "./wire.ts";

/** The calls that are left out are answered with UNIMPLEMENTED. */
export function providerService(session: Session) {
  const useEngine = (address: string) => {
    session.engine?.close();
    session.engine = address ? new Engine(address) : undefined;
  };
  return {
    handshake: unary((request) => {
      if (request.getEngineAddress()) useEngine(request.getEngineAddress());
      return new pb.ProviderHandshakeResponse()
        .setAcceptSecrets(true)
        .setAcceptResources(true)
        .setSupportsAutonamingConfiguration(true);
    }),
    attach: unary((request) => {
      useEngine(request.getAddress());
      return new empties.Empty();
    }),
    cancel: unary(() => {
      session.cancel();
      return new empties.Empty();
    }),
    getPluginInfo: unary(() => new plugins.PluginInfo().setVersion(session.pkg.version)),
    getSchema: unary(() => new pb.GetSchemaResponse().setSchema(JSON.stringify(packageSchema(session.pkg)))),

    checkConfig: unary(async (request) =>
      checkResponse(await checkConfig(session, request.getUrn(), decode(request.getNews()))),
    ),
    diffConfig: unary((request) => {
      const olds = decode(request.getOldInputs() ?? request.getOlds());
      return diffResponse({ changes: diffConfig(session, olds, decode(request.getNews())) });
    }),
    configure: unary(async (request) => {
      await configure(session, decode(request.getArgs()));
      return new pb.ConfigureResponse()
        .setAcceptsecrets(true)
        .setAcceptresources(true)
        .setSupportspreview(true)
        .setSupportsAutonamingConfiguration(true);
    }),

    check: unary(async (request) => {
      const values = { ...about(request), news: decode(request.getNews()), oldInputs: decode(request.getOlds()) };
      return checkResponse(await checkResource(session, values, namingOf(request)));
    }),
    diff: unary(async (request) => diffResponse(await diffResource(session, changeOf(request)))),
    create: unary(async (request) => {
      const { id, outputs } = await writeResource(session, {
        ...about(request),
        news: decode(request.getProperties()),
        timeout: request.getTimeout(),
        isPreview: request.getPreview(),
      });
      return new pb.CreateResponse().setId(id).setProperties(encode(outputs));
    }),
    update: unary(async (request) => {
      const values = { ...changeOf(request), timeout: request.getTimeout(), isPreview: request.getPreview() };
      return new pb.UpdateResponse().setProperties(encode((await writeResource(session, values)).outputs));
    }),
    read: unary(async (request) => {
      const found = await readResource(session, {
        ...about(request),
        id: request.getId(),
        oldInputs: decode(request.getInputs()),
        oldOutputs: decode(request.getProperties()),
        timeout: request.getTimeout(),
      });
      const response = new pb.ReadResponse();
      return found
        ? response.setId(found.id).setProperties(encode(found.outputs)).setInputs(encode(found.inputs))
        : response;
    }),
    delete: unary(async (request) => {
      await deleteResource(session, {
        ...about(request),
        id: request.getId(),
        oldInputs: decode(request.getOldInputs()),
        oldOutputs: decode(request.getProperties()),
        timeout: request.getTimeout(),
      });
      return new empties.Empty();
    }),

    invoke: unary(async (request) => {
      const { result, problems } = await invoke(
        session,
        request.getTok(),
        decode(request.getArgs()),
        request.getPreview(),
      );
      return new pb.InvokeResponse().setReturn(encode(result)).setFailuresList(checkFailures(problems));
    }),
    call: unary(async (request) => {
      const token = request.getTok();
      if (token !== terraformConfigToken(session.pkg)) throw new Error(`Steppe has no method ${token}.`);
      const { terraformConfig } = await import("./terraform/config.ts");
      return new pb.CallResponse().setReturn(encode(terraformConfig(session)));
    }),
    getMappings: unary((request) =>
      new pb.GetMappingsResponse().setProvidersList(isTerraform(request) ? [session.pkg.name] : []),
    ),
    getMapping: unary(async (request) => {
      const { pkg } = session;
      const response = new pb.GetMappingResponse();
      if (!isTerraform(request) || ![pkg.name, ""].includes(request.getProvider())) return response;
      const { terraformMapping } = await import("./terraform/mapping.ts");
      return response.setProvider(pkg.name).setData(new TextEncoder().encode(JSON.stringify(terraformMapping(pkg))));
    }),
    list: (call) => {
      streamList(session, call).catch((error) => call.emit("error", errorResponse(error)));
    },
  } satisfies Partial<IResourceProviderServer>;
}

function unary<Request, Response>(
  answer: (request: Request) => Promise<Response> | Response,
): handleUnaryCall<Request, Response> {
  return async ({ request }, respond) => {
    try {
      respond(null, await answer(request));
    } catch (error) {
      respond(errorResponse(error));
    }
  };
}

const isTerraform = (request: { getKey(): string }) => ["terraform", "tf"].includes(request.getKey());

/** Older engines send the type only inside the URN, after the types of the parents. */
function about(request: { getUrn(): string; getType(): string }) {
  const urn = request.getUrn();
  return { urn, type: request.getType() || (urn.split("::")[2]?.split("$").at(-1) ?? "") };
}

const changeOf = (request: pb.DiffRequest | pb.UpdateRequest) => ({
  ...about(request),
  id: request.getId(),
  news: decode(request.getNews()),
  oldInputs: decode(request.getOldInputs()),
  oldOutputs: decode(request.getOlds()),
  ignoreChanges: request.getIgnorechangesList(),
});

function namingOf(request: CheckRequest) {
  const options = request.getAutonaming();
  const modes = ["propose", "enforce", "disable"] as const;
  return {
    seed: request.getRandomseed_asU8(),
    proposal: options && { mode: modes[options.getMode()], name: options.getProposedName() },
  };
}

/** A continuation token is the last ID that was sent, so a page stays right while objects come and go. */
async function streamList(session: Session, call: ServerWritableStream<ListRequest, ListResponse>): Promise<void> {
  const { request } = call;
  const { Computed, Continuation, Result } = pb.ListResponse;
  const found = await list(session, request.getToken(), decode(request.getQuery()));
  const atMost = (count: number) => (count > 0 ? count : undefined);
  const rest = (found ?? [])
    .slice(0, atMost(request.getLimit()))
    .filter(({ id }) => id > request.getContinuationToken());
  const page = rest.slice(0, atMost(request.getPageSize()));
  const last = page.at(-1);
  if (!found) call.write(new pb.ListResponse().setComputed(new Computed()));
  for (const { id, name } of page) call.write(new pb.ListResponse().setResult(new Result().setId(id).setName(name)));
  if (last && page.length < rest.length) {
    call.write(new pb.ListResponse().setContinuation(new Continuation().setContinuationToken(last.id)));
  }
  call.end();
}
