/** Writes a state file as Terraform does. */
import type { Bag } from "../../src/model/value.ts";

/** One resource block. Each instance has `attributes`, and may have more, such as `index_key`. */
export function block(address: string, instances: Bag | Bag[], more: Bag = {}) {
  const [, module, type = "", name] = /^(?:(.*)\.)?(\w+)\.([\w-]+)$/.exec(address) ?? [];
  const provider = `provider["registry.terraform.io/hashicorp/${type.split("_")[0]}"]`;
  const all = [instances].flat().map((instance) => ({ schema_version: 0, sensitive_attributes: [], ...instance }));
  return { module, mode: "managed", type, name, provider, instances: all, ...more };
}

export const stateOf = (...resources: object[]): string =>
  JSON.stringify({ version: 4, terraform_version: "1.11.5", serial: 1, lineage: "x", outputs: {}, resources }, null, 2);

/** An item of `sensitive_attributes`. A step in brackets is the key of a map. */
export const sensitive = (...steps: (string | number | [string])[]) =>
  steps.map((step) =>
    typeof step === "string"
      ? { type: "get_attr", value: step }
      : { type: "index", value: { value: [step].flat()[0], type: typeof step === "number" ? "number" : "string" } },
  );
