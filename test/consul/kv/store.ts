import { mapValues } from "../../../src/model/value.ts";
import type { Agent } from "../../support/agents.ts";
import { fetchStored } from "../../support/lifecycle.ts";

/** The keys under a prefix as the agent has them, by the rest of their paths. There may be none. */
export async function storedUnder(agent: Pick<Agent, "fetch">, prefix: string) {
  const found: { Key: string; Value: string | null; Flags: number }[] | undefined = await fetchStored(
    agent,
    `/v1/kv/${prefix}?recurse`,
  );
  const entries = found?.map(({ Key, Value, Flags }) => {
    return [Key.slice(prefix.length), { value: Buffer.from(Value ?? "", "base64").toString(), flags: Flags }] as const;
  });
  return entries && Object.fromEntries(entries);
}

export const valuesUnder = async (agent: Pick<Agent, "fetch">, prefix: string) =>
  mapValues((await storedUnder(agent, prefix)) ?? {}, ({ value }) => value);

export const manyKeys = (count: number, value = "v") =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, `${value}${index}`]));
