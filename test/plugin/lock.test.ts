import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { Claims } from "../../src/plugin/ownership/claims.ts";

test("a lock is shared by the providers of one run, and by no others", () => {
  const run = `nomad 127.0.0.1:${randomUUID()}`;
  const [first, second] = [new Claims(run), new Claims(run)];
  const unlock = first.tryLock("drain");
  expect([first.tryLock("drain"), second.tryLock("drain")]).toEqual([undefined, undefined]);

  const others = [second.tryLock("other"), new Claims(`${run}0`).tryLock("drain"), new Claims().tryLock("drain")];
  unlock();
  for (const release of [...others, second.tryLock("drain")]) {
    expect(release).toBeTypeOf("function");
    release();
  }
});
