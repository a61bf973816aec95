/** One round of faults: every resource is created, updated, refreshed and deleted through them. */

import { expect } from "vitest";
import type { Cluster } from "../support/cluster.ts";
import type { Provider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { known } from "../support/lifecycle.ts";
import type { Proxy as FaultProxy, Seen } from "../support/proxy.ts";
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

/** The provider gives up on a request that has failed for this long, which a slow election can bring about. */
const RETRY_MILLISECONDS = 30_000;

interface Injected extends Seen {
  isPage: boolean;
  time: number;
}

/** Whether a fault that this run has met accounts for the failure. */
function isExplained(member: Member, message: string, injected: Injected[], failedAt: number): boolean {
  return injected.some(({ method, url, body, isPage, time }) => {
    const isNamed = message.includes(`${method} ${url.replace(/\?.*/, "")}`);
    if (!isPage) return (isNamed || /cannot reach/.test(message)) && failedAt - time > RETRY_MILLISECONDS;
    // The page can also hide from a diff that a job has to be replaced.
    const hidesMove = /could not see when it planned/.test(message) && `${url} ${body}`.includes(member.name);
    // A page in the place of a transaction looks like a proxy that passes only GET.
    return (isNamed && /404 Not Found|txn is refused/.test(message)) || hidesMove;
  });
}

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
    const injected: Injected[] = [];
    let recovery: Promise<void> | undefined;
    proxy.fault = (request) => {
      if (killsLeader && request.method !== "GET" && ++writes === FATAL_WRITE)
        recovery = cluster.killLeader({ mayWinAgain });
      const fault = weather.fault(request);
      if (fault) injected.push({ ...request, isPage: fault.status === 404, time: Date.now() });
      return fault;
    };
    const unexplained = await failuresOf(stack, (member) =>
      operation(member).catch((error) => {
        if (!isExplained(member, error.message, injected, Date.now())) throw error;
      }),
    );
    proxy.fault = undefined;
    if (recovery) weather.count("leader killed");
    await recovery;
    expect([...unexplained.values()]).toEqual([]);
    // A page for a request that all operations share can end a run before its writes. The first round's seed has none.
    const mayEndEarly = round > 1 && injected.some(({ isPage }) => isPage);
    if (!mayEndEarly) expect(Boolean(recovery), "whether the leader was killed").toBe(killsLeader);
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
