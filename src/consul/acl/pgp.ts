import { createMessage, encrypt, readKey } from "openpgp";
import type { Endpoint } from "../../http/endpoint.ts";
import { messageOf } from "../../model/errors.ts";

/** Encrypts a text for a public key, and gives the binary message in base64. */
export async function encryptFor(pgpKey: string, text: string, keybase: Endpoint, signal: AbortSignal) {
  const given = pgpKey.trim();
  const key = given.startsWith("keybase:") ? await fetchKey(given.slice("keybase:".length), keybase, signal) : given;
  try {
    const encryptionKeys = await (key.includes("-----BEGIN")
      ? readKey({ armoredKey: key })
      : readKey({ binaryKey: Buffer.from(key, "base64") }));
    const message = await createMessage({ binary: Buffer.from(text) });
    return Buffer.from(await encrypt({ message, encryptionKeys, format: "binary" })).toString("base64");
  } catch (error) {
    throw new Error(
      `pgpKey is not a usable PGP public key (${messageOf(error)}). Give the output of \`gpg --export NAME | base64\`.`,
    );
  }
}

async function fetchKey(user: string, keybase: Endpoint, signal: AbortSignal): Promise<string> {
  if (!/^\w+$/.test(user)) throw new Error(`pgpKey names "${user}", which is not a Keybase user name.`);
  const { status, bytes } = await keybase.send({ method: "GET", target: `/${user}/pgp_keys.asc`, headers: {}, signal });
  if (status !== 200) throw new Error(`cannot get the PGP key of ${user} from Keybase: it answered ${status}`);
  return bytes.toString();
}
