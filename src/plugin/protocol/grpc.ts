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

/** Takes a request's bytes, and gives those of each response. `abandoned` resolves if the caller gives the call up. */
export type Handler = (request: Buffer, abandoned: Promise<void>) => Promise<Buffer[]>;

/** Words an error so that its headers take no more than `limit` bytes, as HTTP/2 counts them. */
export type StatusOf = (error: unknown, limit: number) => Promise<Status>;

/** gRPC's own escaping of `grpc-message`. HTTP/2 also forbids a space at either end of a value. */
export const escapeMessage = (message: string): string =>
  message.toWellFormed().replace(/[^ -$&-~]+|^ | $/g, encodeURIComponent);

function framed(messages: Buffer[]): Buffer {
  const prefixOf = ({ length }: Buffer) => {
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeUInt32BE(length, 1);
    return prefix;
  };
  return Buffer.concat(messages.flatMap((message) => [prefixOf(message), message]));
}

function fail(stream: http2.ServerHttp2Stream, { code, message, details }: Status): void {
  const status = { "grpc-status": code, "grpc-message": escapeMessage(message) };
  const partial = details && { "grpc-status-details-bin": details.toString("base64") };
  if (!stream.destroyed) stream.respond({ ...ANSWER, ...status, ...partial }, { endStream: true });
}

function succeed(stream: http2.ServerHttp2Stream, responses: Buffer[]): void {
  if (stream.destroyed) return;
  stream.respond(ANSWER, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": OK })).end(framed(responses));
}

/** Bun 1.5 sends no header over 64 KiB, and grpc-go takes 16 MiB at most without announcing it. */
const MOST_HEADER_BYTES = process.versions.bun ? 2 ** 16 : 15 * 2 ** 20;

const headerLimitOf = ({ session }: http2.ServerHttp2Stream): number =>
  Math.min(session?.remoteSettings.maxHeaderListSize || Number.POSITIVE_INFINITY, MOST_HEADER_BYTES);

/** An error of a connection only means that the other side has gone. */
const ignore = () => undefined;

/** Serves the handlers, by path, on a free loopback port. */
export async function listen(handlers: Map<string, Handler>, statusOf: StatusOf) {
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
      const abandoned = new Promise<void>((resolve) => stream.once("close", () => stream.headersSent || resolve()));
      handler(frame.subarray(PREFIX_BYTES), abandoned).then(
        (responses) => succeed(stream, responses),
        async (error) => fail(stream, await statusOf(error, headerLimitOf(stream))),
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

  /** Returns once the call has ended, however it went, and says whether the server answered at all. */
  send(path: string, request: Buffer, timeoutMilliseconds: number, metadata = {}): Promise<boolean> {
    if (!this.#session || this.#session.closed || this.#session.destroyed) {
      this.#session = http2.connect(`http://${this.#address}`).on("error", ignore);
    }
    const headers = { ":method": "POST", ":path": path, te: "trailers", ...CONTENT_TYPE, ...metadata };
    const stream = this.#session.request(headers);
    return new Promise((resolve) => {
      let wasAnswered = false;
      const end = () => {
        clearTimeout(timer);
        resolve(wasAnswered);
      };
      const timer = setTimeout(end, timeoutMilliseconds);
      stream
        .on("response", () => {
          wasAnswered = true;
        })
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
