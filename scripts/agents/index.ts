export type { Agent, AgentOptions } from "./agent.ts";
export { type ConsulAgent, type ConsulOptions, startConsul } from "./consul.ts";
export { startNomadWithDrivers } from "./drivers.ts";
export type { AgentTls } from "./http.ts";
export { type NomadAgent, type NomadOptions, startNomad, startNomadClient } from "./nomad.ts";
export { freePort, freePortsFor } from "./ports.ts";
