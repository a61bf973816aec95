/**
 * A failure as gRPC's status. It travels in headers, and the engine drops a connection whose headers are over its limit.
 * That would lose the partly made object, and every other call under way.
 */
import type { Engine } from "./engine.ts";
import { Failure, reasonFor } from "./errors.ts";
import { partialTrailer } from "./partial.ts";
import type { Status } from "./protocol/grpc.ts";

const UNKNOWN = 2;
/** Every gRPC client takes this much unless it announces less. */
const USUAL_LIMIT = 8192;
/** The names of five headers, the values of the three short ones, and the 32 bytes that HTTP/2 adds for each. */
const OVERHEAD = 300;
const LONGEST_MESSAGE = 6000;

/** `limit` is what the connection's settings allow. */
export async function statusOf(error: unknown, limit: number, engine: Engine | undefined): Promise<Status> {
  const status = statusWithin(limit, error);
  const size = OVERHEAD + escapedSize(status.message) + ((status.details?.length ?? 0) * 4) / 3;
  const fits = size <= USUAL_LIMIT || (await engine?.takesHeadersOver(USUAL_LIMIT));
  return fits ? status : statusWithin(USUAL_LIMIT, error);
}

function statusWithin(limit: number, error: unknown): Status {
  const [reason, room] = [reasonFor(error), limit - OVERHEAD];
  const partial = error instanceof Failure ? error.partial : undefined;
  if (!partial) return { code: UNKNOWN, message: shorten(reason, room) };
  // The engine shows the trailer's copy of the message, so that copy gets more room. The rest is for the state.
  const message = shorten(reason, room / 16);
  const trailerRoom = ((room - escapedSize(message)) * 3) / 4;
  return { code: UNKNOWN, message, details: partialTrailer(UNKNOWN, shorten(reason, room / 4), partial, trailerRoom) };
}

/** grpc-js escapes `grpc-message` as a URI. */
const escapedSize = (message: string) => encodeURI(message.toWellFormed()).length;

/** The start of a message, which takes at most `bytes` once it is escaped. */
function shorten(message: string, bytes: number): string {
  const cutAt = (length: number) => (message.length > length ? `${message.slice(0, length)}… (cut short)` : message);
  let length = LONGEST_MESSAGE;
  while (length > 0 && escapedSize(cutAt(length)) > bytes) length = Math.floor(length * 0.9);
  return cutAt(length).toWellFormed();
}
