/** A create can fail after the server has applied its write. The next run must not refuse the stack's own object. */
import { expect, test } from "vitest";
import { Provider, settingsFor } from "../support/driver.ts";
import { startProxy } from "../support/proxy.ts";
import { useSingle } from "./catalogue.ts";
import { isWrite } from "./crash.ts";
import { expectNoFailure, failuresOf, type Member, prepareStack } from "./stack.ts";

/** These rely on a refusal to mean that nothing was written, as it does from a real server. */
const TRUST_REFUSALS = ["catalog-entry", "dynamic-host-volume", "key-prefix"];

const sites = await Promise.all([useSingle("nomad"), useSingle("consul")]);

test.concurrent.for(sites)("every $product type resumes it", { timeout: 120_000 }, async (site) => {
  const { product, agent, entries } = site;
  await using proxy = await startProxy(agent);
  await using provider = await Provider.start(product, settingsFor(product, proxy));
  const tried = entries.filter(({ name }) => !TRUST_REFUSALS.includes(name));
  const stack = await prepareStack(provider, tried, "applied");
  const up = (member: Member) => member.up(member.row(0).inputs);

  // A lock that seems refused would hold the next run up for 30 s.
  const fails = (request) => isWrite(request) && !`${request.url} ${request.body}`.includes("steppe/locks");
  proxy.fault = (request) => (fails(request) ? { status: 400, body: "no", afterActing: true } : undefined);
  expect((await failuresOf(stack, up)).size).toBeGreaterThan(stack.length / 2);

  proxy.fault = undefined;
  await provider.configure();
  await expectNoFailure(stack, up);
  await expectNoFailure(stack, (member) => member.expectAgreement(0));
});
