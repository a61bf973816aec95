import { TlsError } from "../../http/errors.ts";
import { causeOfType } from "../../model/errors.ts";
import { compareVersions } from "../../model/releases.ts";
import type { Bag } from "../../model/value.ts";
import { reveal } from "../../plugin/secrets.ts";
import { type Access, accessOf, type Client, type Product, refuseOtherProduct, type Server } from "../cluster.ts";
import { type Connection, tokenSetting } from "../connection.ts";
import type { Host } from "../host.ts";
import { Provider, reasonOf } from "../provider.ts";
import { type Finding, failed, ok, warning } from "./finding.ts";

const TIMEOUT_SECONDS = 10;
const SOON_MILLISECONDS = 24 * 3600 * 1000;

/** Checks the address first and goes on from there, and stops at a failure that makes later checks pointless. */
export async function checkCluster(product: Product, connection: Connection, host: Host): Promise<Finding[]> {
  const { pkg } = product;
  const findings: Finding[] = [];
  const from = (key: string) => `, from ${connection.originOf(key) ?? "the default"}`;
  const setting = (key: string) => `${pkg.name}:${key} or ${pkg.settings[key]?.traits.env?.at(-1)}`;
  let stage = { check: "address", fix: `Check ${setting("address")}.` };
  async function check(provider: Provider<Client>) {
    const add = (look: (client: Client) => Promise<Finding[]>) =>
      provider.run(
        "check the cluster",
        async ({ client, mask }) => {
          for (const finding of await look(client)) findings.push({ ...finding, detail: mask(finding.detail) });
        },
        { timeout: TIMEOUT_SECONDS },
      );
    await add(async (client) => {
      const { address } = client.endpoint;
      const leader = await client.get<unknown>("/v1/status/leader", { token: "" });
      if (typeof leader !== "string" || !leader) throw new Error(`${address} answers, but names no cluster leader`);
      await refuseOtherProduct(product, client);
      const tls = tlsFinding(address, reveal(provider.session.connection.settings));
      return [ok("address", `${address}${from("address")}; the leader is ${leader}`), tls];
    });

    const token = tokenSetting(pkg);
    stage = { check: "token", fix: `Set ${setting(token)} to a valid token.` };
    const login = connection.originOf("authLoginAws") ?? connection.originOf("authJwt");
    const origin = login
      ? `a login that ${login} sets up`
      : (connection.originOf(token) ?? connection.originOf("tokenFile"));
    await add(async (client) => [tokenFinding(await accessOf(product, connection, client), origin, stage.fix)]);
    if (findings.at(-1)?.status === "failed") return;

    stage = { check: "version", fix: "Check that the agent is healthy." };
    await add(async (client) => serverFindings(product, await product.server(client)));
  }
  await Provider.use(pkg, connection.settings, host.env, check).catch((error) => findings.push(failure(stage, error)));
  return findings;
}

/** The clients' errors end with the next step, which becomes the fix. */
function failure(stage: { check: string; fix: string }, error: unknown): Finding {
  const message = reasonOf(error);
  const [, detail = message, fix = stage.fix] = /^(.*?)\. ((?:Check|Set|Use|Nomad does not) .*)$/s.exec(message) ?? [];
  const isTls = causeOfType(TlsError, error);
  const tlsFix = fix === stage.fix ? "Check the TLS settings that it names." : fix;
  return isTls ? failed("TLS", detail, tlsFix) : failed(stage.check, detail, fix);
}

function tlsFinding(address: string, { skipVerify, insecureHttps, certFile, certPem }: Bag): Finding {
  if (!address.startsWith("https:")) {
    if (/^(unix:|http:\/\/(localhost|127\.[\d.]+|\[::1\])([:/]|$))/.test(address)) {
      return ok("TLS", "not used; the connection stays on this machine");
    }
    return warning("TLS", "not used, so the token crosses the network in clear", "Use an https:// address.");
  }
  if (skipVerify || insecureHttps) {
    const fix = `Set caFile to the cluster's CA, and turn off ${skipVerify ? "skipVerify" : "insecureHttps"}.`;
    return warning("TLS", "the server's certificate is not verified", fix);
  }
  return ok("TLS", `the server's certificate is accepted${certFile || certPem ? ", and so is the client's" : ""}`);
}

function tokenFinding(access: Access, origin: string | undefined, fix: string): Finding {
  if (!("accessor" in access)) {
    if (access.kind === "open") return ok("token", "none is needed, since ACLs are off");
    return failed("token", "ACLs are on and there is no token, so requests are anonymous", fix);
  }
  const rights = access.kind === "management" ? "management" : access.grants.join(", ") || "no policies";
  const detail = `${JSON.stringify(access.name || access.accessor)} (${rights})${origin ? `, from ${origin}` : ""}`;
  const isEnding = access.expires && Date.parse(access.expires) - Date.now() < SOON_MILLISECONDS;
  if (!isEnding || origin?.startsWith("a login")) return ok("token", detail);
  return warning("token", `${detail}; it expires at ${access.expires}`, "Renew it before a long update.");
}

function serverFindings({ pkg, oldest }: Product, { version, isEnterprise }: Server): Finding[] {
  const edition = ok("edition", isEnterprise ? "Enterprise" : "Community; Enterprise-only resources will be refused");
  if (!version) {
    return [warning("version", "the token may not ask the agent", "Give it agent read access to see this."), edition];
  }
  const server = `${pkg.displayName} ${version}`;
  if (compareVersions(version, oldest) >= 0) return [ok("version", server), edition];
  return [warning("version", `${server} lacks many of the objects`, `Upgrade to ${oldest} or later.`), edition];
}
