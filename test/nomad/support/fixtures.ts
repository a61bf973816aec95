import { generateKeyPairSync } from "node:crypto";
import type { Agent } from "../../support/agents.ts";
import type { Fault, Seen } from "../../support/proxy.ts";

export const writer = { accessMode: "single-node-writer", attachmentMode: "file-system" };
export const reader = { accessMode: "single-node-reader-only", attachmentMode: "file-system" };

export const putPolicy = (agent: Agent, name: string, rules = 'namespace "default" { policy = "read" }') =>
  agent.api("PUT", `/v1/acl/policy/${name}`, { Name: name, Description: `for ${name}`, Rules: rules });

export async function putRole(agent: Agent, name: string): Promise<string> {
  await putPolicy(agent, name);
  const role = { Name: name, Description: `for ${name}`, Policies: [{ Name: name }] };
  return (await agent.api<{ ID: string }>("PUT", "/v1/acl/role", role)).ID;
}

export async function nodeIdOf(agent: Agent): Promise<string> {
  const [{ ID }] = await agent.api<[{ ID: string }]>("GET", "/v1/nodes");
  return ID;
}

export const rsaKeys = () =>
  generateKeyPairSync("rsa", {
    modulusLength: 2048,
    publicKeyEncoding: { type: "spki", format: "pem" },
    privateKeyEncoding: { type: "pkcs1", format: "pem" },
  });

/** A proxy fault that changes some fields in what the agent says of the objects under a path. */
export const amending =
  (agent: Agent, prefix: string, fields: object) =>
  async ({ method, url }: Seen): Promise<Fault | undefined> => {
    const reply = method === "GET" && url.startsWith(prefix) ? await agent.fetch(method, url) : undefined;
    return reply?.ok
      ? { status: 200, body: JSON.stringify({ ...JSON.parse(await reply.text()), ...fields }) }
      : undefined;
  };
