import { randomUUID } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { ClaimsFile } from "../../src/plugin/ownership/claims-file.ts";
import { OwnershipRules } from "../../src/plugin/ownership/rules.ts";
import { Run } from "../../src/plugin/ownership/run.ts";

async function providerOf(engine?: string) {
  const run = new Run(engine && new ClaimsFile(engine, "nomad"), {}, {});
  onTestFinished(() => run.claims.close());
  await run.claims.join(new AbortController().signal);
  return new OwnershipRules(run, "urn", {}, undefined);
}

test("a lock is shared by the providers of one run, and by no others", async () => {
  const engine = `127.0.0.1:${randomUUID()}`;
  const first = await providerOf(engine);
  const unlock = first.tryLock("drain");
  const second = await providerOf(engine);
  expect([first.tryLock("drain"), second.tryLock("drain")]).toEqual([undefined, undefined]);

  const strangers = [await providerOf(`${engine}0`), await providerOf()];
  const others = [second.tryLock("other"), ...strangers.map((each) => each.tryLock("drain"))];
  unlock();
  for (const release of [...others, second.tryLock("drain")]) {
    expect(release).toBeTypeOf("function");
    release();
  }
});
