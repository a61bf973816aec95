/**
 * A run that is killed in a token's create leaves a token that no state holds. So the accessor ID starts with a digest
 * of the resource's URN, and the token is written a second time once its reply has arrived. A token with that start
 * that was written only once is left over from such a run, and the next create adopts it.
 */
import { hash, randomUUID } from "node:crypto";
import { oncePerRun } from "../../http/per-run.ts";
import type { ConsulClient } from "../client/client.ts";
import { tenantOf } from "../client/scope.ts";
import { type ApiToken, atAgent, findToken } from "./holders.ts";

const START_LENGTH = 13;

const startOf = (urn: string) => hash("sha256", urn).replace(/^(.{8})(.{4}).*/, "$1-$2");

export const newAccessorId = (urn: string): string => startOf(urn) + randomUUID().slice(START_LENGTH);

const isWrittenOnce = (token: ApiToken) => token.CreateIndex === token.ModifyIndex;

const listings = oncePerRun<Map<string, ApiToken[]>>();

export async function findStrays(consul: ConsulClient, urn: string): Promise<ApiToken[]> {
  const byStart = await listings(consul, tenantOf(consul.scope), async () => {
    const tokens = await atAgent(consul).list<ApiToken>("/v1/acl/tokens");
    return Map.groupBy(tokens.filter(isWrittenOnce), ({ AccessorID }) => AccessorID.slice(0, START_LENGTH));
  });
  // A secondary datacenter's copy has indexes of its own.
  const originals = await Promise.all(
    byStart.get(startOf(urn))?.map(({ AccessorID }) => findToken(consul, AccessorID)) ?? [],
  );
  return originals.filter((token) => token !== undefined).filter(isWrittenOnce);
}
