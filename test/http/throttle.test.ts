/** These run on a fake clock, against an endpoint that answers without a network. */
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { connect } from "../../src/consul/client/connect.ts";
import type { RawReply } from "../../src/http/transport.ts";

// The fake clock does not reach this module by itself.
vi.mock("node:timers/promises", () => ({
  setTimeout: (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds)),
}));
beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const reply = (status: number, text: string, headers = {}): RawReply => ({ status, headers, bytes: Buffer.from(text) });

/** Sends `count` writes, 32 at once, and gives the failures and the seconds that it all took. */
async function write(count: number, answer: () => RawReply) {
  const operation = { signal: AbortSignal.any([]), log: { status() {}, info() {}, warn() {} }, hide() {} };
  const client = connect({ address: "localhost" }, {})({ ...operation, isPreview: false });
  client.endpoint.send = async () => answer();
  const [started, failures] = [Date.now(), [] as string[]];
  let left = count;
  const work = async () => {
    while (left-- > 0) await client.put("/v1/acl/policy", {}).catch((error) => failures.push(error.message));
    return Date.now();
  };
  const ends = Promise.all(Array.from({ length: 32 }, work));
  await vi.runAllTimersAsync();
  return { failures, seconds: (Math.max(...(await ends)) - started) / 1000 };
}

test.each([
  reply(429, "rate limit exceeded, try again later"),
  reply(503, "rate limit exceeded for operation that can only be performed by the leader"),
])("120 writes get past a server that allows 2 a second and answers $status", async (refusal) => {
  let [tokens, refilled, refusals] = [2, Date.now(), 0];
  const { failures, seconds } = await write(120, () => {
    [tokens, refilled] = [Math.min(2, tokens + (Date.now() - refilled) / 500), Date.now()];
    if (tokens < 1) return ++refusals && refusal;
    tokens--;
    return reply(200, "{}");
  });
  expect(failures).toEqual([]);
  // The limit itself takes 59 seconds.
  expect(seconds).toBeLessThan(75);
  expect(refusals).toBeLessThan(120);
});

test("a server that lets nothing through is given up on", async () => {
  const { failures, seconds } = await write(32, () => reply(429, "slow down"));
  expect(failures).toEqual(Array(32).fill(expect.stringContaining("slow down")));
  expect(seconds).toBeLessThan(120);
});

test("Retry-After is followed, and full speed comes back", async () => {
  const answers = [reply(429, "", { "retry-after": "7" })];
  const { seconds } = await write(2000, () => answers.pop() ?? reply(200, "{}"));
  expect(Math.floor(seconds)).toBe(7);
});
