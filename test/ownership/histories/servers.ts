/** The Nomad and Consul servers of one batch, and what can befall them. */
import { type Agent, startConsul, startNomad } from "../../support/agents.ts";
import { eventually } from "../../support/eventually.ts";

const SNAPSHOTS = { nomad: "/v1/operator/snapshot", consul: "/v1/snapshot" };

export class Servers {
  /** Counts the rebuilds. */
  cluster = 0;
  agents: { nomad?: Agent; consul?: Agent } = {};
  #tokens = {};
  #snapshots: [string, Uint8Array][] = [];

  /** The providers' settings. They are in the environment, since a refresh takes the others from the state. */
  get env() {
    const { nomad, consul } = this.agents;
    const tokens = { NOMAD_TOKEN: nomad.token, CONSUL_HTTP_TOKEN: consul.token, ...this.#tokens };
    return { NOMAD_ADDR: nomad.address, CONSUL_HTTP_ADDR: consul.address, ...tokens };
  }

  /** Starts empty servers, at the addresses of the last ones. */
  async start(): Promise<void> {
    const { nomad, consul } = this.agents;
    this.agents.nomad = await startNomad({ client: false, ports: nomad?.ports });
    this.agents.consul = await startConsul({ ports: consul?.ports });
    // Consul is known by its CA, which it makes a moment after it has started.
    await eventually(() => this.agents.consul.api("GET", "/v1/connect/ca/roots"));
  }

  async rebuild(): Promise<void> {
    await this[Symbol.asyncDispose]();
    await this.start();
    this.cluster++;
    this.#tokens = {};
  }

  /** A new signing key, and new tokens. */
  async rotate(): Promise<void> {
    const { nomad, consul } = this.agents;
    await nomad.api("PUT", "/v1/operator/keyring/rotate");
    const made = await Promise.all([
      nomad.api("PUT", "/v1/acl/token", { Type: "management" }),
      consul.api("PUT", "/v1/acl/token", { Policies: [{ Name: "global-management" }] }),
    ]);
    this.#tokens = { NOMAD_TOKEN: made[0].SecretID, CONSUL_HTTP_TOKEN: made[1].SecretID };
  }

  async save(): Promise<void> {
    for (const [product, path] of Object.entries(SNAPSHOTS))
      this.#snapshots.push([product, await (await this.agents[product].fetch("GET", path)).bytes()]);
  }

  async restore(): Promise<void> {
    for (const [product, bytes] of this.#snapshots) await this.agents[product].api("PUT", SNAPSHOTS[product], bytes);
    this.#tokens = {};
    // A server steps down and up again after a restore.
    await eventually(() => this.agents.nomad.api("PUT", "/v1/var/restored", { Items: { key: "yes" } }));
    await eventually(() => this.agents.consul.api("PUT", "/v1/kv/restored", "yes"));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(Object.values(this.agents).map((agent) => agent.stop()));
  }
}
