/** gRPC through `@grpc/grpc-js`, with messages as bytes. */
import type { ServerHttp2Stream } from "node:http2";
import * as grpc from "@grpc/grpc-js";

export interface Status {
  code: number;
  message: string;
  /** An encoded `google.rpc.Status`. */
  details?: Buffer;
}

/** Takes a request's bytes. `abandoned` resolves if the caller gives the call up. */
export type Handler<Response> = (request: Buffer, abandoned: Promise<void>) => Promise<Response>;

/** The handlers by path. One that streams gives the bytes of each response. */
export interface Handlers {
  unary: Map<string, Handler<Buffer>>;
  streaming: Map<string, Handler<Buffer[]>>;
}

/** Formats an error so that its headers take no more than `limit` bytes, as HTTP/2 counts them. */
export type StatusOf = (error: unknown, limit: number) => Promise<Status>;

type Call = grpc.ServerUnaryCall<Buffer, Buffer> | grpc.ServerWritableStream<Buffer, Buffer>;

const OPTIONS = { "grpc.max_receive_message_length": -1, "grpc.enable_channelz": 0 };

/** Bun 1.5 sends no header over 64 KiB, and grpc-go takes 16 MiB at most without announcing it. */
const MOST_HEADER_BYTES = process.versions.bun ? 2 ** 16 : 15 * 2 ** 20;

const asItIs = (bytes: Buffer) => bytes;

/** grpc-js 1.14 has no public way to the peer's HTTP/2 settings. test/plugin/headers.test.ts notices if this one goes. */
function headerLimitOf(call: Call): number {
  const stream: ServerHttp2Stream | undefined = Object(call).call?.stream;
  return Math.min(stream?.session?.remoteSettings.maxHeaderListSize || Number.POSITIVE_INFINITY, MOST_HEADER_BYTES);
}

/** Serves the handlers on a free loopback port. */
export async function listen({ unary, streaming }: Handlers, statusOf: StatusOf) {
  async function answer<T>(
    call: Call,
    handler: Handler<T>,
    send: (response: T) => void,
    fail: (error: object) => void,
  ) {
    // grpc-js also says "cancelled" when the stream of a call that was answered closes.
    const { promise: abandoned, resolve: abandon } = Promise.withResolvers<void>();
    call.once("cancelled", abandon);
    try {
      send(await handler(call.request, abandoned).finally(() => call.off("cancelled", abandon)));
    } catch (error) {
      const { code, message, details } = await statusOf(error, headerLimitOf(call));
      const metadata = new grpc.Metadata();
      if (details) metadata.set("grpc-status-details-bin", details);
      fail({ code, details: message, metadata });
    }
  }

  const server = new grpc.Server(OPTIONS);
  for (const [path, handler] of unary) {
    const handle: grpc.handleUnaryCall<Buffer, Buffer> = (call, reply) =>
      answer(call, handler, (response) => reply(null, response), reply);
    server.register(path, handle, asItIs, asItIs, "unary");
  }
  for (const [path, handler] of streaming) {
    const handle: grpc.handleServerStreamingCall<Buffer, Buffer> = (call) => {
      const send = (responses: Buffer[]) => {
        for (const response of responses) call.write(response);
        call.end();
      };
      return answer(call, handler, send, (error) => call.emit("error", error));
    };
    server.register(path, handle, asItIs, asItIs, "serverStream");
  }
  const port = await new Promise<number>((resolve, reject) =>
    server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) =>
      error ? reject(error) : resolve(port),
    ),
  );
  return {
    port,
    /** Returns once the calls under way have been answered, and the other side has hung up. */
    drain: () => new Promise((resolve) => server.tryShutdown(resolve)),
    close: () => server.forceShutdown(),
  };
}

/** A connection of its own, for calls whose answers do not matter. */
export class Channel {
  readonly #address: string;
  #client: grpc.Client | undefined;

  constructor(address: string) {
    this.#address = address;
  }

  /** Returns once the call has ended, however it went, and says whether the server accepted it. */
  send(path: string, request: Buffer, timeoutMilliseconds: number, headers = {}): Promise<boolean> {
    const options = { ...OPTIONS, "grpc.enable_http_proxy": 0, "grpc.use_local_subchannel_pool": 1 };
    this.#client ??= new grpc.Client(this.#address, grpc.credentials.createInsecure(), options);
    const [metadata, deadline] = [grpc.Metadata.fromHttp2Headers(headers), Date.now() + timeoutMilliseconds];
    return new Promise((resolve) =>
      this.#client?.makeUnaryRequest(path, asItIs, asItIs, request, metadata, { deadline }, (error) =>
        resolve(!error || error.code === grpc.status.UNIMPLEMENTED),
      ),
    );
  }

  close(): void {
    this.#client?.close();
    this.#client = undefined;
  }
}
