import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import services from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import type { Environment, Package } from "../model/package.ts";
import { Engine } from "./engine.ts";
import { providerService } from "./service.ts";
import { Session } from "./session.ts";

/** As large as the engine's own limit. */
export const MESSAGE_LIMITS = {
  "grpc.max_receive_message_length": 400 * 2 ** 20,
  "grpc.max_send_message_length": 400 * 2 ** 20,
};

/** Serves one package on a free loopback port. */
export async function serve(pkg: Package, environment: Environment, engineAddress?: string) {
  const session = new Session(pkg, environment);
  if (engineAddress) session.engine = new Engine(engineAddress);
  const server = new Server({
    ...MESSAGE_LIMITS,
    "grpc.enable_channelz": 0,
    // The state of a partly created resource travels in a trailer.
    "grpc-node.max_session_memory": Number.MAX_SAFE_INTEGER,
  });
  server.addService(services.ResourceProviderService, providerService(session));
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure());
  const stop = async () => {
    session.cancel();
    await promisify(server.tryShutdown.bind(server))();
    session.engine?.close();
  };
  return { port, stop };
}

const SHUTDOWN_MILLISECONDS = 3000;

/** The whole of a plugin's executable. The engine's address is the last argument, and is absent when it will attach. */
export async function main(pkg: Package): Promise<void> {
  const args = process.argv.slice(2);
  if (args.includes("--version") || args.includes("-version")) {
    process.stdout.write(`${pkg.version}\n`);
    return;
  }
  const engineAddress = args.findLast(
    (arg, index) => !arg.startsWith("-") && !/^--?tracing$/.test(args[index - 1] ?? ""),
  );
  const { port, stop } = await serve(pkg, process.env, engineAddress);
  for (const signal of ["SIGINT", "SIGTERM", "SIGBREAK"]) {
    process.once(signal, () => {
      setTimeout(() => process.exit(0), SHUTDOWN_MILLISECONDS);
      void stop().finally(() => process.exit(0));
    });
  }
  process.stdout.write(`${port}\n`);
}
