import { createHash } from "node:crypto";
import { base32 } from "@scure/base";
import { spend } from "../budget.ts";
import { fromBuffer, toBuffer } from "../bytes.ts";
import { type Functions, fail, fn } from "../function.ts";

const digest = (algorithm: string) =>
  fn(["string"], (bytes) => createHash(algorithm).update(bytes, "latin1").digest("hex"));

function adler32(bytes: string): string {
  let [low, high] = [1, 0];
  for (const byte of toBuffer(bytes)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return `${high * 65536 + low}`;
}

/** On bad input sprig writes its error into the output, and so into the job. These functions fail instead. */
const decoder = (name: string, decode: (text: string) => Uint8Array | undefined) =>
  fn(["string"], (text) => fromBuffer(decode(text.replace(/[\r\n]/g, "")) ?? fail(`the text is not valid ${name}`)));

export const encodingFunctions: Functions = {
  b64enc: fn(["string"], (bytes) => toBuffer(bytes).toString("base64")),
  b64dec: decoder("base64", (text) =>
    text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text) ? Buffer.from(text, "base64") : undefined,
  ),
  b32enc: fn(["string"], (bytes) => {
    spend(bytes.length);
    return base32.encode(toBuffer(bytes));
  }),
  b32dec: decoder("base32", (text) => {
    spend(text.length);
    try {
      return base32.decode(text);
    } catch {
      return undefined;
    }
  }),
  sha1sum: digest("sha1"),
  sha256sum: digest("sha256"),
  sha512sum: digest("sha512"),
  adler32sum: fn(["string"], adler32),
};
