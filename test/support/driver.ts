import { Secret } from "../../src/plugin/secrets.ts";
import { type Agent, stopAfterAll } from "./agents.ts";
import { Provider } from "./driver/provider.ts";

export { UNKNOWN } from "../../src/model/value.ts";
export { Secret } from "../../src/plugin/secrets.ts";
export { Provider } from "./driver/provider.ts";
export type { Managed, Saved } from "./driver/resource.ts";

export const secret = (value: unknown) => new Secret(value);

/** The settings that point a provider at an agent, with its management token or another. */
export const settingsFor = (name: string, agent: Pick<Agent, "address" | "token">, token = agent.token) => ({
  address: agent.address,
  [name === "nomad" ? "secretId" : "token"]: token,
});

/** At the top of a test file, `await useProvider("nomad", agent)` gives a provider that stops after the file's tests. */
export const useProvider = (name: "nomad" | "consul", agent: Pick<Agent, "address" | "token">) =>
  stopAfterAll(Provider.start(name, settingsFor(name, agent)));

/** What a state shows to someone without the stack's key. */
export const inClear = (value: unknown): string =>
  JSON.stringify(value, (_key, item) => (item instanceof Secret ? "[secret]" : item));
