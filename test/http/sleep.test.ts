import { expect, test, vi } from "vitest";
import { sleep } from "../../src/http/concurrency.ts";

test("a sleep until a moment that has just passed prints no warning, which Pulumi would show", async () => {
  using warn = vi.spyOn(process, "emitWarning");
  await sleep(-4, new AbortController().signal);
  expect(warn).not.toHaveBeenCalled();
});
