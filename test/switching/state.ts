/** A stack's state as `pulumi stack export --show-secrets` gives it. */
import type { Deployment } from "@pulumi/pulumi/automation/index.js";
import type { Bag } from "../../src/model/value.ts";
import { Secret } from "../support/driver.ts";

export interface StateEntry {
  urn: string;
  type: string;
  id: string;
  provider?: string;
  inputs: Bag;
  outputs: Bag;
}

const SECRET = { "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270" };

/** The resources of Nomad and Consul, without the stack and its providers. */
export const resourcesIn = ({ deployment }: Deployment): StateEntry[] =>
  deployment.resources.filter(({ type }: StateEntry) => !type.startsWith("pulumi:"));

/** Turns the state's secrets into the driver's, or into whatever `secret` makes. */
export const fromState = (bag: Bag = {}, secret = (value: unknown): unknown => new Secret(value)): Bag =>
  JSON.parse(JSON.stringify(bag), (_, value) =>
    typeof value?.plaintext === "string" ? secret(fromState({ it: JSON.parse(value.plaintext) }, secret).it) : value,
  );

export const toState = (bag: Bag): Bag =>
  JSON.parse(
    JSON.stringify(bag, (_, value) =>
      value instanceof Secret ? { ...SECRET, plaintext: JSON.stringify(value.value) } : value,
    ),
  );
