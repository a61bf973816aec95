import type { Environment, Package } from "../model/package.ts";
import { Engine } from "./engine.ts";
import { Failure, reasonFor, shorten } from "./errors.ts";
import { partialTrailer } from "./partial.ts";
import { type Handler, listen, type Status } from "./protocol/grpc.ts";
import { codecs } from "./protocol/methods.ts";
import { providerService, type UnaryMethod, type UnaryService } from "./service.ts";
import { Session } from "./session.ts";

const UNKNOWN = 2;

/** Serves one package on a free loopback port. A method that the service lacks is answered with UNIMPLEMENTED. */
export async function serve(pkg: Package, environment: Environment, engineAddress?: string) {
  const session = new Session(pkg, environment);
  if (engineAddress) session.engine = new Engine(engineAddress);
  const { List, ...unary } = providerService(session);
  const handlers = handlersOf<UnaryMethod>(unary);
  const [request, response] = codecs.List;
  handlers.set(pathOf("List"), async (bytes) => (await List(request.decode(bytes))).map(response.encode));

  const server = await listen(handlers, statusOf);
  const stop = async () => {
    session.cancel();
    // On Bun an orderly shutdown waits for the engine to hang up, so it is only for answers that are still owed.
    if (session.isBusy) await server.drain();
    server.close();
    await session.disconnect();
    session.close();
  };
  return { port: server.port, stop };
}

function handlersOf<M extends UnaryMethod>(service: UnaryService<M>): Map<string, Handler> {
  const handlers = new Map<string, Handler>();
  for (const method in service) {
    const [request, response] = codecs[method];
    handlers.set(pathOf(method), async (bytes) => [response.encode(await service[method](request.decode(bytes)))]);
  }
  return handlers;
}

const pathOf = (method: string) => `/pulumirpc.ResourceProvider/${method}`;

function statusOf(error: unknown): Status {
  const [code, message] = [UNKNOWN, shorten(reasonFor(error)).toWellFormed()];
  const partial = error instanceof Failure ? error.partial : undefined;
  return { code, message, details: partial && partialTrailer(code, message, partial) };
}
