/** The provider dies when the server has applied its writes, and before it has heard so. */

import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import type { Provider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { inventory } from "./inventory.ts";
import { expectNoFailure, failuresOf, type Member, prepareStack, stepsOf } from "./stack.ts";
import type { Site } from "./storm.ts";

/** Nothing makes these unique but the ID that the server chose, so the next run cannot tell that it has made one. */
const DOUBLED = ["AclToken", "AclBindingRule"];
/** Fewer than the provider's connections, so that no write waits behind the ones that are held. */
const AT_ONCE = 20;
const QUIET_MILLISECONDS = 400;

/** Parsing and planning a job, and a transaction that only reads, change nothing. */
export const isWrite = ({ method, url, body }) =>
  method !== "GET" && !/\/(parse|plan)\b/.test(url) && !body.includes('"Verb":"get');

export async function runCrashes(site: Site, start: () => Promise<Provider>): Promise<void> {
  const { product, cluster, proxy, entries } = site;
  let provider = await start();
  await using _ = { [Symbol.asyncDispose]: () => provider.stop() };
  const stack = await prepareStack(provider, entries, "crash");
  const before = await inventory(product, cluster);

  async function crash(members: Member[], operation: (member: Member) => Promise<unknown>) {
    let [sent, held, isOver] = [0, 0, false];
    const death = Promise.withResolvers<void>();
    proxy.fault = (request) => void (isWrite(request) && sent++);
    proxy.afterActing = (request) => isWrite(request) && ++held && death.promise;
    const run = failuresOf(members, operation).finally(() => {
      isOver = true;
    });
    for (let seen = -1; !isOver && (held === 0 || held < sent || seen < proxy.requests.length); ) {
      seen = proxy.requests.length;
      await sleep(QUIET_MILLISECONDS);
    }
    // A last request that the proxy has not read yet would otherwise reach the server during the next run.
    proxy.fault = () => "refuse";
    process.kill(provider.plugin.pid, "SIGKILL");
    const failures = await run;
    death.resolve();
    await provider.stop();
    provider = await start();
    proxy.fault = proxy.afterActing = undefined;
    for (const member of stack) member.provider = provider;
    return failures.size;
  }

  async function crashAll(operation: (member: Member) => Promise<unknown>) {
    let interrupted = 0;
    for (let at = 0; at < stack.length; at += AT_ONCE)
      interrupted += await crash(stack.slice(at, at + AT_ONCE), operation);
    expect(interrupted, "operations that the kill interrupted").toBeGreaterThan(0);
  }

  /** Does as the error says: it must name the ID to import. */
  async function recover(member: Member, message: string, step: number) {
    const [, importId] = /`pulumi import`, with the ID (\S+?)\.?$/m.exec(message) ?? [];
    if (!importId) throw new Error(`no way to recover: ${message}`);
    const replaced = member.saved;
    await member.import(importId);
    await member.up(member.row(step).inputs);
    if (replaced) await member.delete(replaced);
  }

  const listed = async (type: string) => (await provider.list(type)).map(({ id }) => id);
  const doubling = stack.filter(({ scenario }) => DOUBLED.includes(scenario.type));
  const earlier = (await Promise.all(DOUBLED.map(listed))).flat();

  for (const step of stepsOf(stack)) {
    const up = (member: Member) => member.up(member.row(step).inputs);
    await crashAll(up);
    await expectNoFailure(stack, (member) => up(member).catch(({ message }) => recover(member, message, step)));
    await expectNoFailure(stack, (member) => member.expectAgreement(step));
    await provider.configure();
    for (const member of doubling) {
      const { scenario, id: own } = member;
      const strays = (await listed(scenario.type)).filter((id) => id !== own && !earlier.includes(id));
      expect(strays.length, `stray ${scenario.type}s`).toBeLessThanOrEqual(1);
      for (const id of strays) {
        if (product === "nomad") expect(member.logged("warning"), `a stray ${scenario.type}`).toContain(id);
        await (await provider.import(scenario.type, id)).destroy();
      }
    }
  }

  await crashAll((member) => member.destroy());
  await expectNoFailure(stack, (member) => member.destroy());
  await eventually(async () => expect(await inventory(product, cluster)).toEqual(before));
}
