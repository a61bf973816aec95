import { createPrivateKey, X509Certificate } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import tls from "node:tls";
import { messageOf } from "../model/errors.ts";
import { TlsError } from "./errors.ts";
import { withoutBrackets } from "./proxy.ts";

export interface TlsSettings {
  caPem?: string;
  caFile?: string;
  caPath?: string;
  certPem?: string;
  certFile?: string;
  keyPem?: string;
  keyFile?: string;
  tlsServerName?: string;
  skipVerify?: boolean;
}

/** Returns a problem for each set of settings that exclude each other. */
export const tlsConflicts = (settings: TlsSettings) =>
  (["ca", "cert", "key"] as const).map(
    (part) => Boolean(settings[`${part}File`] && settings[`${part}Pem`]) && `${part}File conflicts with ${part}Pem`,
  );

export type TlsOptions = ReturnType<typeof tlsOptions>;

/** Loads and checks the TLS material, so that a mistake is named here and not in a handshake. */
export function tlsOptions(settings: TlsSettings, hostname: string) {
  const asCertificate = (pem: string) => new X509Certificate(pem);
  const ca = load(settings, "ca", "certificate", asCertificate);
  const cert = load(settings, "cert", "certificate", asCertificate);
  const key = load(settings, "key", "private key", createPrivateKey);
  if (Boolean(cert) !== Boolean(key)) {
    throw new TlsError("a client certificate needs both parts: certFile and keyFile, or certPem and keyPem");
  }
  if (cert && key && !cert.parsed.checkPrivateKey(key.parsed)) {
    throw new TlsError("the client key (keyFile or keyPem) does not belong to the certificate (certFile or certPem)");
  }
  const roots = ca?.pem ?? (settings.caPath ? readDirectory(settings.caPath) : systemRoots());
  const serverName = withoutBrackets(settings.tlsServerName?.trim() || hostname);
  return {
    ca: roots,
    cert: cert?.pem,
    key: key?.pem,
    // Go trusts every certificate that it is given. Vault's PKI writes only the intermediate into a CA file.
    allowPartialTrustChain: true,
    serverName,
    checkServerIdentity: (_: string, certificate: tls.PeerCertificate) =>
      tls.checkServerIdentity(serverName, certificate),
    rejectUnauthorized: !settings.skipVerify,
  };
}

/** PEM text wins: it can only come from the program, while a file may be named by the environment. */
function load<T>(settings: TlsSettings, part: "ca" | "cert" | "key", kind: string, parse: (pem: string) => T) {
  const [text, file] = [settings[`${part}Pem`], settings[`${part}File`]];
  if (!text && !file) return undefined;
  const pem = tidy(text || readSetting(`${part}File`, file ?? "", TlsError));
  try {
    return { pem, parsed: parse(pem) };
  } catch {
    throw new TlsError(`${text ? `${part}Pem` : `${part}File (${file})`} does not hold a PEM ${kind}`);
  }
}

const tidy = (pem: string) => `${pem.trim().replace(/[ \t\r]*\n[ \t]*/g, "\n")}\n`;

/** Reads the file that a setting names. */
export function readSetting(setting: string, file: string, Failure: ErrorType = Error): string {
  return naming(setting, Failure, () => readFileSync(file, "utf8"));
}

function readDirectory(directory: string): string[] {
  const certificates = naming("caPath", TlsError, () =>
    readdirSync(directory, { recursive: true, encoding: "utf8" })
      .map((name) => join(directory, name))
      .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile())
      .map((file) => tidy(readFileSync(file, "utf8")))
      .filter((pem) => pem.includes("BEGIN CERTIFICATE")),
  );
  if (certificates.length === 0) throw new TlsError(`caPath (${directory}) holds no PEM certificate`);
  return certificates;
}

type ErrorType = new (message: string) => Error;

function naming<T>(setting: string, Failure: ErrorType, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Failure(`${setting} cannot be read: ${messageOf(error)}`);
  }
}

/** The Nomad and Consul CLIs trust the operating system's roots, which Node.js by default does not. */
const systemRoots = (): string[] | undefined =>
  tls.getCACertificates && [...tls.getCACertificates("default"), ...tls.getCACertificates("system")];
