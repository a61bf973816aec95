/**
 * As much of gRPC as a plugin needs, straight on HTTP/2: one request for each call, with no compression and no deadline.
 * A general library takes a large share of a plugin's start and of its CPU time.
 */
import { once } from "node:events";
import http2 from "node:http2";

const PREFIX_BYTES = 5;
const [OK, UNIMPLEMENTED] = ["0", 12];
const CONTENT_TYPE = { "content-type": "application/grpc" };
const ANSWER = { ":status": 200, ...CONTENT_TYPE };
/** The default of 64 KiB would make a large resource wait for hundreds of round trips. */
const WINDOW_BYTES = 2 ** 24;

export interface Status {
  code: number;
  message: string;
  /** An encoded `google.rpc.Status`. */
  details?: Buffer;
}

/** Takes the bytes of a request, and gives those of each response. */
export type Handler = (request: Buffer) => Promise<Buffer[]>;

function framed(messages: Buffer[]): Buffer {
  const prefixOf = ({ length }: Buffer) => {
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32BE(length, 1);
    return prefix;
  };
  return Buffer.concat(messages.flatMap((message) => [prefixOf(message), message]));
}

function fail(stream: http2.ServerHttp2Stream, { code, message, details }: Status): void {
  const status = { "grpc-status": code, "grpc-message": encodeURI(message) };
  const partial = details && { "grpc-status-details-bin": details.toString("base64") };
  if (!stream.destroyed) stream.respond({ ...ANSWER, ...status, ...partial }, { endStream: true });
}

function succeed(stream: http2.ServerHttp2Stream, responses: Buffer[]): void {
  if (stream.destroyed) return;
  stream.respond(ANSWER, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": OK })).end(framed(responses));
}

/** An error of a connection only means that the other side has gone. */
const ignore = () => undefined;

/** Serves the handlers, by path, on a free loopback port. */
export async function listen(handlers: Map<string, Handler>, statusOf: (error: unknown) => Status) {
  const server = http2.createServer({
    maxSessionMemory: Number.MAX_SAFE_INTEGER,
    maxSendHeaderBlockLength: Number.MAX_SAFE_INTEGER,
    settings: { initialWindowSize: WINDOW_BYTES },
  });
  const sessions = new Set<http2.ServerHttp2Session>();
  server.on("session", (session) => {
    sessions.add(session.on("error", ignore).on("close", () => sessions.delete(session)));
    session.setLocalWindowSize(WINDOW_BYTES);
  });
  server.on("stream", (stream, { ":path": path = "" }) => {
    const chunks: Buffer[] = [];
    stream.on("error", ignore).on("data", (chunk: Buffer) => chunks.push(chunk));
    stream.on("end", () => {
      const handler = handlers.get(path);
      if (!handler) return fail(stream, { code: UNIMPLEMENTED, message: `Steppe does not serve ${path}` });
      // A stream that the engine gave up on ends too, in the middle of its request.
      const frame = Buffer.concat(chunks);
      if (frame.length < PREFIX_BYTES || frame.length !== PREFIX_BYTES + frame.readUInt32BE(1)) return stream.close();
      handler(frame.subarray(PREFIX_BYTES)).then(
        (responses) => succeed(stream, responses),
        (error) => fail(stream, statusOf(error)),
      );
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  return {
    port: typeof address === "object" && address ? address.port : 0,
    /** Returns once the calls under way have been answered, and the other side has hung up. */
    drain: () => Promise.all(Array.from(sessions, (session) => new Promise<void>((resolve) => session.close(resolve)))),
    close() {
      server.close();
      for (const session of sessions) session.destroy();
    },
  };
}

/** A connection for calls whose answers do not matter. */
export class Channel {
  readonly #address: string;
  #session: http2.ClientHttp2Session | undefined;

  constructor(address: string) {
    this.#address = address;
  }

  /** Returns once the call has ended, however it went. */
  send(path: string, request: Buffer, timeoutMilliseconds: number): Promise<void> {
    if (!this.#session || this.#session.closed || this.#session.destroyed) {
      this.#session = http2.connect(`http://${this.#address}`).on("error", ignore);
    }
    const stream = this.#session.request({ ":method": "POST", ":path": path, te: "trailers", ...CONTENT_TYPE });
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, timeoutMilliseconds);
      const end = () => resolve(clearTimeout(timer));
      stream
        .on("error", end)
        .on("close", end)
        .resume()
        .end(framed([request]));
    });
  }

  close(): void {
    this.#session?.destroy();
  }
}
