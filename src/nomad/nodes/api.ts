/** The parts of Nomad's node API that `Node` uses. */
import { path } from "../../http/path.ts";
import type { NomadClient } from "../client/client.ts";

export interface NodeStub {
  ID: string;
  Name: string;
  Status: "initializing" | "ready" | "disconnected" | "down";
}

export interface LiveNode extends NodeStub {
  Datacenter: string;
  NodePool: string;
  SchedulingEligibility: "eligible" | "ineligible";
  Meta?: Record<string, string> | null;
  /** This is present while a drain is under way. */
  DrainStrategy?: { Deadline: number | bigint; ForceDeadline: string } | null;
  LastDrain?: { Status: "draining" | "complete" | "canceled"; Meta?: Record<string, string> | null } | null;
  Events?: { Subsystem: string; Message: string }[] | null;
}

export const NODE_NOT_FOUND = /node not found/;

/** Whether the servers still expect the node's heartbeats. They do so for some time after a client has died. */
export const isUp = ({ Status }: NodeStub): boolean => Status === "ready" || Status === "initializing";

export const isEligible = (node: LiveNode): boolean => node.SchedulingEligibility === "eligible";

/** The last event of a drain, or of a change of its eligibility. */
export const lastSchedulingEvent = ({ Events }: LiveNode) =>
  Events?.findLast(({ Subsystem, Message }) => Subsystem === "Drain" || Message.includes("eligible"));

export const describeNode = ({ Name, ID }: NodeStub): string => `node "${Name}" (${ID.slice(0, 8)})`;

export const nodeUrl = (id: string, resource = ""): string => path`/v1/node/${id}` + (resource && `/${resource}`);

export const findNode = (client: NomadClient, id: string) => client.find<LiveNode>(nodeUrl(id));

export const setEligible = (client: NomadClient, id: string, eligible: boolean, signal?: AbortSignal) =>
  client.post(nodeUrl(id, "eligibility"), { Eligibility: eligible ? "eligible" : "ineligible" }, { signal });
