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
import type { Message } from "./protocol/message.ts";
import { type Method, partialFailure, providerMethods } from "./protocol/methods.ts";
import { providerService, type Service } from "./service.ts";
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
  const service = providerService(session);
  for (const method of Object.keys(service)) register(server, service, method as Method);
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure());
  const stop = async () => {
    session.cancel();
    // On Bun an orderly shutdown waits for the engine to hang up, so it is only for answers that are still owed.
    if (session.isBusy) await promisify(server.tryShutdown.bind(server))();
    server.forceShutdown();
    session.engine?.close();
  };
  return { port, stop };
}

function register(server: Server, service: Service, method: Method): void {
  const [request, response]: readonly [Message<unknown>, Message<object>] = providerMethods[method];
  // The method decides both how the request is decoded and what answers it.
  const answer = async (call: { request: unknown }) => service[method](call.request as never);
  const unary = (call: { request: unknown }, respond: sendUnaryData<object>) =>
    answer(call).then(
      (value) => respond(null, value ?? {}),
      (error) => respond(errorResponse(error)),
    );
  const streaming = (call: ServerWritableStream<unknown, object>) =>
    answer(call).then(
      (values) => {
        for (const value of [values ?? []].flat()) call.write(value);
        call.end();
      },
      (error) => call.emit("error", errorResponse(error)),
    );
  const path = `/pulumirpc.ResourceProvider/${method}`;
  if (method === "List") server.register(path, streaming, response.encode, request.decode, "serverStream");
  else server.register(path, unary, response.encode, request.decode, "unary");
}

/** A partly made object travels in a trailer, from which the engine saves it. */
function errorResponse(error: unknown) {
  const [code, message, metadata] = [status.UNKNOWN, shorten(reasonFor(error)).toWellFormed(), new Metadata()];
  if (error instanceof Failure && error.partial) {
    const value = { ...error.partial, reasons: [message] };
    const detail = { type: "type.googleapis.com/pulumirpc.ErrorResourceInitFailed", value };
    metadata.set("grpc-status-details-bin", partialFailure.encode({ code, message, detail }));
  }
  return { code, details: message, metadata };
}
