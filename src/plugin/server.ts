import { promisify } from "node:util";
import {
  Metadata,
  Server,
  ServerCredentials,
  type ServerWritableStream,
  type sendUnaryData,
  status,
} from "@grpc/grpc-js";
import type { Environment, Package } from "../model/package.ts";
import { Engine } from "./engine.ts";
import { Failure, reasonFor, shorten } from "./errors.ts";
import { partialTrailer } from "./partial.ts";
import { codecs, type Request, type Response } from "./protocol/methods.ts";
import { providerService, type Service, type UnaryMethod, type UnaryService } from "./service.ts";
import { Session } from "./session.ts";

/** As large as the engine's own limit. */
export const MESSAGE_LIMITS = {
  "grpc.max_receive_message_length": 400 * 2 ** 20,
  "grpc.max_send_message_length": 400 * 2 ** 20,
};

/** Serves one package on a free loopback port. A method that the service lacks is answered with UNIMPLEMENTED. */
export async function serve(pkg: Package, environment: Environment, engineAddress?: string) {
  const session = new Session(pkg, environment);
  if (engineAddress) session.engine = new Engine(engineAddress);
  const server = new Server({ ...MESSAGE_LIMITS, "grpc.enable_channelz": 0 });
  const { List, ...unary } = providerService(session);
  registerUnary<UnaryMethod>(server, unary);
  registerList(server, List);
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure());
  const stop = async () => {
    session.cancel();
    // On Bun an orderly shutdown waits for the engine to hang up, so it is only for answers that are still owed.
    if (session.isBusy) await promisify(server.tryShutdown.bind(server))();
    server.forceShutdown();
    await session.disconnect();
    session.close();
  };
  return { port, stop };
}

function registerUnary<M extends UnaryMethod>(server: Server, service: UnaryService<M>): void {
  for (const method in service) {
    const [request, response] = codecs[method];
    const handle = async (
      call: { request: Request<typeof method> },
      respond: sendUnaryData<Response<typeof method>>,
    ) => {
      try {
        respond(null, await service[method](call.request));
      } catch (error) {
        respond(errorResponse(error));
      }
    };
    server.register(pathOf(method), handle, response.encode, request.decode, "unary");
  }
}

function registerList(server: Server, list: Service["List"]): void {
  const [request, response] = codecs.List;
  const handle = async (call: ServerWritableStream<Request<"List">, Response<"List">>) => {
    try {
      for (const answer of await list(call.request)) call.write(answer);
      call.end();
    } catch (error) {
      call.emit("error", errorResponse(error));
    }
  };
  server.register(pathOf("List"), handle, response.encode, request.decode, "serverStream");
}

const pathOf = (method: string) => `/pulumirpc.ResourceProvider/${method}`;

function errorResponse(error: unknown) {
  const [code, message, metadata] = [status.UNKNOWN, shorten(reasonFor(error)).toWellFormed(), new Metadata()];
  if (error instanceof Failure && error.partial) {
    metadata.set("grpc-status-details-bin", partialTrailer(code, message, error.partial));
  }
  return { code, details: message, metadata };
}
