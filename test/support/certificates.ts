import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../scripts/run.ts";
import { findTool } from "../../scripts/tools/index.ts";

/** A new CA with a server and a client certificate. The server's is for 127.0.0.1 and `server.global.nomad`. */
export async function makeCertificates() {
  const directory = await mkdtemp(join(tmpdir(), "steppe-tls-"));
  const nomad = await findTool("nomad");
  for (const args of ["ca create", "cert create -server", "cert create -cli"]) {
    await run(nomad, ["tls", ...args.split(" ")], { cwd: directory });
  }
  const caPath = join(directory, "authorities");
  await mkdir(caPath);
  await rename(join(directory, "nomad-agent-ca.pem"), join(caPath, "ca.pem"));
  return {
    directory,
    caPath,
    caFile: join(caPath, "ca.pem"),
    certFile: join(directory, "global-server-nomad.pem"),
    keyFile: join(directory, "global-server-nomad-key.pem"),
    clientCertFile: join(directory, "global-cli-nomad.pem"),
    clientKeyFile: join(directory, "global-cli-nomad-key.pem"),
    stop: () => rm(directory, { recursive: true, force: true }),
  };
}

/** A root, an intermediate and a server's certificate, as Vault's PKI makes them. Only the intermediate is in `caFile`. */
export async function makeChain(names: string) {
  const directory = await mkdtemp(join(tmpdir(), "steppe-tls-"));
  const make = (name: string, ...more: string[]) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const certificate = ["-x509", "-subj", `/CN=${name}`, "-days", "2", "-out", `${name}.pem`];
    return run("openssl", ["req", ...key, ...certificate, ...more], { cwd: directory });
  };
  const signedBy = (name: string) => ["-CA", `${name}.pem`, "-CAkey", `${name}.key`];
  await make("root");
  await make("intermediate", ...signedBy("root"));
  const extensions = ["-addext", "basicConstraints=CA:FALSE", "-addext", `subjectAltName=${names}`];
  await make("server", ...signedBy("intermediate"), ...extensions);
  await make("sibling", ...signedBy("root"));
  return {
    caFile: join(directory, "intermediate.pem"),
    siblingFile: join(directory, "sibling.pem"),
    certFile: join(directory, "server.pem"),
    keyFile: join(directory, "server.key"),
    stop: () => rm(directory, { recursive: true, force: true }),
  };
}
