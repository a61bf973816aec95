import { asBag, asList, type Bag } from "../../../src/model/value.ts";
import type { Agent } from "../../support/agents.ts";
import type { Scenario } from "../../support/lifecycle.ts";
import { makePolicy, makeRole } from "./support.ts";

interface Attachment {
  type: string;
  to: "policy" | "role";
  /** The input that names the holder. */
  from: Bag;
  path: string;
  /** Where the holder keeps the links. */
  list: string[];
}

/** Attaches one policy or role to an existing holder, and then another instead. */
export async function attachmentScenario(agent: Agent, name: string, attachment: Attachment): Promise<Scenario> {
  const { type, to, from, path, list } = attachment;
  const targets = [`${name}-a`, `${name}-b`];
  await Promise.all(targets.map((target) => (to === "policy" ? makePolicy : makeRole)(agent, target)));
  const bare = await agent.api("GET", path);
  return {
    type,
    rows: targets.map((target, index) => ({
      inputs: { ...from, [to]: target },
      stored: [{ Name: target }],
      ...(index > 0 && { replaces: true }),
    })),
    async stored() {
      const links = asList(list.reduce((parent, key) => asBag(parent)[key], await agent.api("GET", path)));
      return links.length > 0 ? links : undefined;
    },
    drift: () => agent.api("PUT", path, bare),
    listedBy: false,
  };
}
