import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import engineServices from "@pulumi/pulumi/proto/engine_grpc_pb.js";
import engineMessages from "@pulumi/pulumi/proto/engine_pb.js";
import empties from "google-protobuf/google/protobuf/empty_pb.js";
import type { Environment, Package } from "../../../src/model/package.ts";
import { serve } from "../../../src/plugin/server.ts";

export interface LogLine {
  severity: "status" | "info" | "warning";
  urn: string;
  message: string;
}

export interface Plugin {
  port: number;
  /** Only a plugin that runs as a process has one. */
  pid?: number;
  stop(): Promise<void>;
}

/** The engine's side of the protocol, as far as a provider calls it: it collects log lines. */
export async function startEngine(lines: LogLine[]) {
  const server = new Server();
  server.addService(engineServices.EngineService, {
    log({ request }, respond) {
      const isWarning = request.getSeverity() === engineMessages.LogSeverity.WARNING;
      const severity = request.getEphemeral() ? "status" : isWarning ? "warning" : "info";
      lines.push({ severity, urn: request.getUrn(), message: request.getMessage() });
      respond(null, new empties.Empty());
    },
  });
  const port = await new Promise((resolve, reject) =>
    server.bindAsync("127.0.0.1:0", ServerCredentials.createInsecure(), (error, port) =>
      error ? reject(error) : resolve(port),
    ),
  );
  return { address: `127.0.0.1:${port}`, stop: () => server.forceShutdown() };
}

/** Serves a package in this process, or runs its executable when `bin` names a directory of them. */
export async function startPlugin(
  pkg: Package | string,
  engine: string,
  env: Environment,
  bin?: string,
): Promise<Plugin> {
  if (typeof pkg !== "string") return serve(pkg, env, engine);
  if (!bin) return serve((await import(`../../../src/${pkg}/index.ts`))[pkg], env, engine);

  const child = spawn(join(bin, `pulumi-resource-${pkg}`), [engine], {
    env: { PATH: process.env.PATH, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const exit = Promise.all([text(child.stderr), once(child, "exit")]).then(([stderr]) => stderr);
  const early = exit.then((stderr) =>
    Promise.reject(new Error(`the plugin exited before it gave its port: ${stderr}`)),
  );
  const [port] = await Promise.race([once(createInterface(child.stdout), "line"), early]);
  const stop = async () => {
    child.kill("SIGINT");
    const stderr = await exit;
    if (stderr) throw new Error(`the plugin printed this, which Pulumi would show to the user: ${stderr}`);
  };
  return { port: Number(port), pid: child.pid, stop };
}
