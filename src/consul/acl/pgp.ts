import { promisify } from "node:util";
import kbpgp from "kbpgp";
import type { Endpoint } from "../../http/endpoint.ts";
import { messageOf } from "../../model/errors.ts";

/** The parts of kbpgp that its own types leave out. */
declare module "kbpgp" {
  interface PgpKey {
    find_crypt_pgp_key(): object | null;
  }
  const KeyManager: {
    import_from_armored_pgp(key: { armored: string }, done: (error: Error | null, key: PgpKey) => void): void;
  };
  const ASP: { prototype: { delay(done: () => void): void } };
  const armor: { encode(type: number, bytes: Buffer): string };
  function box(
    message: { msg: string; encrypt_for: PgpKey },
    done: (error: Error | null, armored: string, bytes: Buffer) => void,
  ): void;
}

// kbpgp's big integers assign to these without declaring them, which fails in a strict bundle unless they exist.
for (const name of ["diff", "i", "pad", "result", "ret"]) Object.assign(globalThis, { [name]: undefined });

// kbpgp gives its pause between steps a function for a duration, at which Node.js prints a warning.
kbpgp.ASP.prototype.delay = (done) => setImmediate(done);

/** kbpgp's code for the armour of a public key. */
const PUBLIC_KEY = 4;

/** Encrypts a text for a public key, and gives the binary message in base64. */
export async function encryptFor(
  pgpKey: string,
  text: string,
  keybase: Endpoint,
  signal: AbortSignal,
): Promise<string> {
  const armored = await armoredKey(pgpKey.trim(), keybase, signal);
  try {
    const key = await promisify(kbpgp.KeyManager.import_from_armored_pgp).call(kbpgp.KeyManager, { armored });
    if (!key.find_crypt_pgp_key()) throw new Error("it has no key for encryption");
    return await new Promise((resolve, reject) =>
      kbpgp.box({ msg: text, encrypt_for: key }, (error, _, bytes) =>
        error ? reject(error) : resolve(bytes.toString("base64")),
      ),
    );
  } catch (error) {
    throw new Error(
      `pgpKey is not a usable PGP public key (${messageOf(error)}). Give the output of \`gpg --export NAME | base64\`.`,
    );
  }
}

async function armoredKey(key: string, keybase: Endpoint, signal: AbortSignal): Promise<string> {
  if (key.startsWith("keybase:")) return fetchFromKeybase(key.slice("keybase:".length), keybase, signal);
  if (key.startsWith("-----BEGIN")) return key;
  return kbpgp.armor.encode(PUBLIC_KEY, Buffer.from(key, "base64"));
}

async function fetchFromKeybase(user: string, keybase: Endpoint, signal: AbortSignal): Promise<string> {
  if (!/^\w+$/.test(user)) throw new Error(`pgpKey names "${user}", which is not a Keybase user name.`);
  const { status, bytes } = await keybase.send({ method: "GET", target: `/${user}/pgp_keys.asc`, headers: {}, signal });
  if (status !== 200) throw new Error(`cannot get the PGP key of ${user} from Keybase: it answered ${status}`);
  return bytes.toString();
}
