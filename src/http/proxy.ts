/** The environment's proxy, chosen as the Nomad and Consul CLIs choose it. Node.js 24 exempts fewer hosts. */
import { BlockList, isIP } from "node:net";
import type { Environment } from "../model/package.ts";

const THIS_MACHINE = ["localhost", "127.0.0.0/8", "::1"];

/** The URL of the proxy to reach a server through, if there is one. */
export function proxyFor(server: URL, environment: Environment): string | undefined {
  const read = (name: string) => environment[name] || environment[name.toLowerCase()];
  const isTls = server.protocol === "https:";
  const proxy = read(isTls ? "HTTPS_PROXY" : "HTTP_PROXY");
  if (!proxy) return undefined;
  const [host, port] = [withoutBrackets(server.hostname), server.port || (isTls ? "443" : "80")];
  const exemptions = [...THIS_MACHINE, ...(read("NO_PROXY")?.toLowerCase().split(",") ?? [])];
  if (exemptions.some((exemption) => covers(exemption.trim(), host, port))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** The options of an `http.Agent` that goes through this proxy, or through none. */
export const proxyOptions = (proxy: string | undefined) => ({ proxyEnv: { HTTP_PROXY: proxy, HTTPS_PROXY: proxy } });

export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, "");

function covers(exemption: string, host: string, port: string): boolean {
  if (exemption === "*") return true;
  const [, named = exemption, onlyPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(exemption) ?? [];
  if (onlyPort !== port) return false;
  const [name = "", bits] = withoutBrackets(named).split("/");
  if (isIP(host)) return isInSubnet(host, name, bits);
  const domain = name.replace(/^\*(?=\.)/, "");
  return domain.startsWith(".") ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`) && domain !== "";
}

function isInSubnet(address: string, network: string, bits: string | undefined): boolean {
  const familyOf = (ip: string) => (isIP(ip) === 6 ? "ipv6" : "ipv4");
  const subnet = new BlockList();
  try {
    if (bits) subnet.addSubnet(network, Number(bits), familyOf(network));
    else subnet.addAddress(network, familyOf(network));
  } catch {
    // The text is a host name, or is malformed.
    return false;
  }
  return subnet.check(address, familyOf(address));
}
