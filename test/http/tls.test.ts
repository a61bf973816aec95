import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stopAfterAll, useConsul, useNomad } from "../support/agents.ts";
import { makeCertificates } from "../support/certificates.ts";
import { connectWith, tokenKey } from "./connection.ts";

const [own, foreign] = await Promise.all([stopAfterAll(makeCertificates()), stopAfterAll(makeCertificates())]);
const tls = { ...own, verifyClient: true };
const [nomad, consul] = await Promise.all([useNomad({ tls, client: false }), useConsul({ tls })]);

const { caFile, caPath, clientCertFile: certFile, clientKeyFile: keyFile } = own;
const pem = (file: string) => readFileSync(file, "utf8");
const asWindowsSavesIt = (file: string) => `\uFEFF${pem(file).replaceAll("\n", "\r\n")}\r\n`;

describe.concurrent.each([
  { name: "nomad", agent: nomad, insecure: "skipVerify" },
  { name: "consul", agent: consul, insecure: "insecureHttps" },
])("$name with mutual TLS", ({ name, agent, insecure }) => {
  const connect = (settings, env = {}) =>
    connectWith(name, { address: agent.address, [tokenKey[name]]: agent.token, ...settings }, env);
  const variable = (suffix: string) => `${name.toUpperCase()}_${suffix}`;
  const client = { certFile, keyFile };

  test.each([
    ["files", { caFile, ...client }],
    ["a directory of CAs", { caPath, ...client }],
    ["PEM text", { caPem: pem(caFile), certPem: pem(certFile), keyPem: pem(keyFile) }],
    ["PEM text with a BOM and CRLF", { caPem: asWindowsSavesIt(caFile), certPem: asWindowsSavesIt(certFile), keyFile }],
    ["the server's name", { caFile, ...client, tlsServerName: "server.global.nomad" }],
    ["no verification", { [insecure]: true, ...client }],
  ])("connects with %s", async (_, settings) => expect(await connect(settings)).toBe("connected"));

  test("connects with the CLI's variables, which the program's settings beat", async () => {
    const env = { [variable("CLIENT_CERT")]: certFile, [variable("CLIENT_KEY")]: keyFile };
    expect(await connect({}, { ...env, [variable("CACERT")]: caFile })).toBe("connected");
    expect(await connect({}, { ...env, [variable("CAPATH")]: caPath })).toBe("connected");
    expect(await connect({ caPem: pem(caFile) }, { ...env, [variable("CACERT")]: foreign.caFile })).toBe("connected");
    expect(await connect({}, { ...env, NOMAD_SKIP_VERIFY: "true", CONSUL_HTTP_SSL_VERIFY: "false" })).toBe("connected");
    await expect(connect({ caFile }, { ...env, [variable("TLS_SERVER_NAME")]: "other" })).rejects.toThrow(
      "another name",
    );
  });

  test.each([
    ["an unknown CA", client, /certificate is not trusted.*caFile/],
    ["another CA", { caFile: foreign.caFile, ...client }, /certificate is not trusted/],
    ["no client certificate", { caFile }, /client certificate/],
    [
      "a foreign client certificate",
      { caFile, certFile: foreign.clientCertFile, keyFile: foreign.clientKeyFile },
      /client certificate/,
    ],
    ["half a client certificate", { caFile, certFile }, /needs both parts/],
    ["the wrong key", { caFile, certFile, keyFile: foreign.clientKeyFile }, /does not belong to the certificate/],
    ["a missing file", { caFile: `${caFile}.missing` }, /caFile cannot be read: ENOENT/],
    ["text that is not PEM", { caPem: "oops" }, /caPem does not hold a PEM certificate/],
    ["a file and its twin", { caFile, caPem: pem(caFile) }, /caFile conflicts with caPem/],
    ["plain HTTP", { address: agent.address.replace("https", "http") }, /Use an https:\/\/ address/],
  ])("names the cause given %s", (_, settings, message) => expect(connect(settings)).rejects.toThrow(message));
});

test("Consul's scheme comes from the address, the setting or a variable", async () => {
  const settings = { address: consul.address.replace("https://", ""), token: consul.token, caFile, certFile, keyFile };
  expect(await connectWith("consul", { ...settings, scheme: "https" })).toBe("connected");
  expect(await connectWith("consul", { ...settings, address: consul.address, scheme: "http" })).toBe("connected");
  for (const env of [{ CONSUL_SCHEME: "https" }, { CONSUL_HTTP_SCHEME: "https" }, { CONSUL_HTTP_SSL: "true" }]) {
    expect(await connectWith("consul", settings, env)).toBe("connected");
  }
  await expect(connectWith("consul", { ...settings, insecureHttps: true })).rejects.toThrow("does not use TLS");
});

test("Nomad's skipVerify: false beats the variable", async () => {
  const settings = { address: nomad.address, certFile, keyFile, skipVerify: false };
  await expect(connectWith("nomad", settings, { NOMAD_SKIP_VERIFY: "1" })).rejects.toThrow("not trusted");
});
