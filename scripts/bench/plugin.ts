/** Runs a plugin and calls it with bytes that were encoded beforehand, so that the client costs next to nothing. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import http2 from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import engineMessages from "@pulumi/pulumi/proto/engine_pb.js";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import type { Bag } from "../../src/model/value.ts";
import { withoutClusterVariables } from "../environment.ts";
import { encode } from "../pulumi/structs.ts";

export interface Subject {
  command: string;
  /** The bridge is told which Terraform provider to be. */
  parameter?: string;
}

export interface Plugin {
  pid: number;
  port: string;
  call(method: string, request: Uint8Array): Promise<Uint8Array>;
  stop(): Promise<void>;
}

const PREFIX_BYTES = 5;
const PROVIDER_ID = "0b5e7a52-6f0c-4c1e-9d55-3f6f1d0a8c21";

/** An engine that takes every log line and says nothing. */
export async function startSilentEngine(onWarning?: (urn: string, message: string) => void) {
  const server = http2.createServer().on("session", (session) => session.on("error", () => undefined).unref());
  server.on("stream", (stream) => {
    stream.on("error", () => undefined);
    const chunks: Buffer[] = [];
    stream.on("data", (chunk: Buffer) => onWarning && chunks.push(chunk));
    stream.on("end", () => {
      if (chunks.length === 0) return;
      const line = engineMessages.LogRequest.deserializeBinary(
        new Uint8Array(Buffer.concat(chunks).subarray(PREFIX_BYTES)),
      );
      if (line.getSeverity() === engineMessages.LogSeverity.WARNING) onWarning?.(line.getUrn(), line.getMessage());
    });
    stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
    stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": "0" })).end(Buffer.alloc(PREFIX_BYTES));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const address = server.address();
  return `127.0.0.1:${typeof address === "object" && address?.port}`;
}

/** Starts a plugin and configures it, as the engine does. */
export async function startPlugin({ command, parameter }: Subject, engine: string, settings: Bag): Promise<Plugin> {
  // A killed plugin leaves its file of claims, which every later plugin would list.
  const TMPDIR = mkdtempSync(join(tmpdir(), "steppe-bench-"));
  const child = spawn(command, [engine], {
    env: { ...withoutClusterVariables(process.env), TMPDIR },
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
  });
  const [port] = await once(createInterface(child.stdout), "line");
  const session = http2.connect(`http://127.0.0.1:${port}`, {
    settings: { initialWindowSize: 2 ** 24 },
    maxSessionMemory: 1000,
  });
  session.on("connect", () => session.setLocalWindowSize(2 ** 26)).on("error", () => undefined);
  const { pid } = child;
  if (!pid) throw new Error(`${command} did not start`);
  const plugin = {
    pid,
    port,
    call: (method: string, request: Uint8Array) => call(session, method, request),
    async stop() {
      session.destroy();
      // The whole process group is killed, since the bridge has the Terraform provider as its child.
      process.kill(-pid, "SIGKILL");
      await once(child, "exit");
      rmSync(TMPDIR, { recursive: true });
    },
  };
  if (parameter) {
    const args = new pb.ParameterizeRequest.ParametersArgs().setArgsList([parameter]);
    await plugin.call("Parameterize", new pb.ParameterizeRequest().setArgs(args).serializeBinary());
  }
  const configure = new pb.ConfigureRequest().setArgs(encode(settings)).setAcceptsecrets(true).setSendsOldInputs(true);
  await plugin.call("Configure", configure.setId(PROVIDER_ID).serializeBinary());
  return plugin;
}

function call(session: http2.ClientHttp2Session, method: string, request: Uint8Array): Promise<Uint8Array> {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(request.length, 1);
  const headers = { ":method": "POST", ":path": `/pulumirpc.ResourceProvider/${method}`, te: "trailers" };
  const stream = session.request({ ...headers, "content-type": "application/grpc" });
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    const judge = ({ "grpc-status": status = "0", "grpc-message": message }: http2.IncomingHttpHeaders) => {
      if (status !== "0") reject(new Error(`${method} failed: ${decodeURIComponent(String(message))}`));
    };
    stream.on("response", judge).on("trailers", judge).on("error", reject);
    stream.on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.on("close", () => resolve(Buffer.concat(chunks).subarray(PREFIX_BYTES)));
    stream.end(Buffer.concat([prefix, request]));
  });
}
