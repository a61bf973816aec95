/** One round of faults: every resource is created, updated, refreshed and deleted through them. */

import { expect } from "vitest";
import type { Cluster } from "../support/cluster.ts";
import type { Provider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { known } from "../support/lifecycle.ts";
import type { Proxy as FaultProxy } from "../support/proxy.ts";
import type { Entry, Product } from "./catalogue.ts";
import { inventory } from "./inventory.ts";
import { expectNoFailure, failuresOf, type Member, prepareStack, stepsOf } from "./stack.ts";
import type { Weather } from "./weather.ts";

export interface Site {
  product: Product;
  cluster: Cluster;
  proxy: FaultProxy;
  entries: Entry[];
}

/** The leader dies as this write of a run is on its way, with others in the middle of being applied. */
const FATAL_WRITE = 6;

/** The page fails the operation that meets it, or hides from a diff that a job has to be replaced. */
const FROM_404_PAGE = /404 Not Found|could not see when it planned this update/;

export async function runRound(site: Site, provider: Provider, weather: Weather, round: number): Promise<void> {
  const { product, cluster, proxy, entries } = site;
  const stack = await prepareStack(provider, entries, `storm${round}`);
  const before = await inventory(product, cluster);
  // Both kinds of election: one that another server wins, and one that the restarted leader may.
  const mayWinAgain = round > 1;

  /** A run through faults, which may fail only where it met one that is not retried. */
  async function stormy(operation: (member: Member) => Promise<unknown>, killsLeader = false) {
    await Promise.all([provider.configure(), cluster.findLeader()]);
    let writes = 0;
    let recovery: Promise<void> | undefined;
    proxy.fault = (request) => {
      if (killsLeader && request.method !== "GET" && ++writes === FATAL_WRITE)
        recovery = cluster.killLeader({ mayWinAgain });
      return weather.fault(request);
    };
    const failures = await failuresOf(stack, operation);
    proxy.fault = undefined;
    expect(Boolean(recovery), "whether the leader was killed").toBe(killsLeader);
    if (recovery) weather.count("leader killed");
    await recovery;
    expect([...failures.values()].filter((message) => !FROM_404_PAGE.test(message))).toEqual([]);
    await provider.configure();
  }

  for (const step of stepsOf(stack)) {
    const up = (member: Member) => member.up(member.row(step).inputs);
    // Updates come first, since the shortest run has one round.
    await stormy(up, step === (round % 2 === 1 ? 1 : 0));
    await expectNoFailure(stack, up);
    await stormy(async (member) => expect(await member.refresh(), member.name).toEqual([]));
    await expectNoFailure(stack, (member) => member.expectAgreement(step));
  }

  const last = new Map(stack.map((member) => [member, known(member)]));
  await stormy((member) => member.destroy());
  await expectNoFailure(stack, (member) => member.destroy());
  for (const [{ scenario, name }, state] of last) {
    if (!scenario.outlivesDelete)
      await eventually(async () => expect(await scenario.stored(state), name).toBeUndefined());
  }
  await eventually(async () => expect(await inventory(product, cluster)).toEqual(before));
}
