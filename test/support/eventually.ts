import { vi } from "vitest";

/**
 * Repeats a check until it stops throwing. `expect.poll` is no substitute: it asks Vitest for the current test, and
 * fails by chance when tests run side by side and another has just ended.
 */
export const eventually = <T>(check: () => Promise<T> | T, { timeout = 90_000, interval = 100 } = {}) =>
  vi.waitFor(check, { timeout, interval });

/**
 * The error that some work will end with, for a test that acts meanwhile. Vitest would charge an `expect(…).rejects`
 * that is awaited only later to whichever test began last.
 */
export const failureOf = (work: Promise<unknown>): Promise<string> => work.then(() => "", String);
