import type { Environment, Package } from "../model/package.ts";
import { Engine } from "./engine.ts";
import { type Handler, listen } from "./protocol/grpc.ts";
import { codecs } from "./protocol/methods.ts";
import { providerService, type UnaryMethod, type UnaryService } from "./service.ts";
import { Session } from "./session.ts";
import { statusOf } from "./status.ts";

/** Serves one package on a free loopback port. A method that the service lacks is answered with UNIMPLEMENTED. */
export async function serve(pkg: Package, environment: Environment, engineAddress?: string) {
  const session = new Session(pkg, environment);
  if (engineAddress) session.engine = new Engine(engineAddress);
  const { List, ...unary } = providerService(session);
  const [request, response] = codecs.List;
  const list: Handler<Buffer[]> = async (bytes, abandoned) =>
    (await List({ ...request.decode(bytes), abandoned })).map(response.encode);
  const handlers = { unary: handlersOf<UnaryMethod>(unary), streaming: new Map([[pathOf("List"), list]]) };

  const server = await listen(handlers, (error, limit) => statusOf(error, limit, session.engine));
  const stop = async () => {
    session.cancel();
    // On Bun 1.5 an orderly shutdown waits for the engine to hang up, so it is used only while calls are open.
    if (session.isBusy) await server.drain();
    server.close();
    await session.disconnect();
    session.close();
  };
  return { port: server.port, stop };
}

function handlersOf<M extends UnaryMethod>(service: UnaryService<M>): Map<string, Handler<Buffer>> {
  const handlers = new Map<string, Handler<Buffer>>();
  for (const method in service) {
    const [request, response] = codecs[method];
    handlers.set(pathOf(method), async (bytes, abandoned) =>
      response.encode(await service[method]({ ...request.decode(bytes), abandoned })),
    );
  }
  return handlers;
}

const pathOf = (method: string) => `/pulumirpc.ResourceProvider/${method}`;
