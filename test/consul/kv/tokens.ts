import { randomUUID } from "node:crypto";
import type { Agent } from "../../support/agents.ts";

/** A token with these rules and no others. */
export async function tokenWith(agent: Agent, Rules: string) {
  const { ID } = await agent.api<{ ID: string }>("PUT", "/v1/acl/policy", { Name: randomUUID(), Rules });
  return agent.api<{ AccessorID: string; SecretID: string }>("PUT", "/v1/acl/token", { Policies: [{ ID }] });
}
