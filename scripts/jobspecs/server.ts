import { type ConsulAgent, type NomadAgent, type NomadOptions, startNomad } from "../agents/index.ts";

/**
 * A Nomad server with no client, which stores jobs and never runs them. It takes jobs that use Vault without ever
 * calling one, but it needs Consul to take a gateway.
 */
export function startJobServer(consul: ConsulAgent, config: NomadOptions["config"] = {}): Promise<NomadAgent> {
  const vault = { enabled: true, address: `unix://${consul.directory}/no-vault.sock`, ...Object(config.vault) };
  return startNomad({ client: false, acl: "off", consulAddress: consul.address, config: { ...config, vault } });
}
