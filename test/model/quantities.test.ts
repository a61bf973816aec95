import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatDuration, parseDuration } from "../../src/model/duration.ts";
import { formatSize, parseSize } from "../../src/model/size.ts";
import { holds } from "../support/property.ts";

const int64 = fc.bigInt({ min: 0n, max: 2n ** 63n - 1n });
const soup = (...pieces: string[]) => fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((all) => all.join(""));

describe("durations", () => {
  test.each([
    ["90s", "1m30s"],
    ["1500ms", "1.5s"],
    ["90m", "1h30m0s"],
    ["1.5h", "1h30m0s"],
    [".5s", "500ms"],
    ["1us", "1µs"],
    ["-2m3ns", "-2m0.000000003s"],
    ["0", "0s"],
    ["2562047h", "2562047h0m0s"],
  ])("%s is what Go writes as %s", (text, canonical) => {
    expect(formatDuration(parseDuration(text))).toBe(canonical);
  });

  test.each(["", "5", "s", "1d", "1 s", "1h-2m", ".s", "1e3s", "2562048h", "9".repeat(100_000)])(
    "bad duration %# is refused",
    (text) => expect(parseDuration(text)).toBeUndefined(),
  );

  test("any duration survives being written and read", async () => {
    await holds(fc.property(int64, (nanoseconds) => parseDuration(formatDuration(nanoseconds)) === nanoseconds));
  });

  test("any text is either refused or has one canonical form", async () => {
    const texts = fc.oneof(fc.string({ unit: "binary" }), soup("1", "09", ".", "h", "m", "s", "µ", "n", "-", "+", " "));
    const isStable = (parsed?: bigint) => parsed === undefined || parseDuration(formatDuration(parsed)) === parsed;
    await holds(
      fc.property(texts, (text) => isStable(parseDuration(text))),
      3000,
    );
  });
});

describe("sizes", () => {
  test.each([
    ["1GiB", 2n ** 30n, "1.0 GiB"],
    ["1024 mib", 2n ** 30n, "1.0 GiB"],
    ["1.5Gi", 3n * 2n ** 29n, "1.5 GiB"],
    ["500MB", 500_000_000n, "500 MB"],
    ["10G", 10n ** 10n, "10 GB"],
    ["1,025", 1025n, "1025 B"],
  ])("%s is %d bytes, written as %s", (text, bytes, canonical) => {
    expect(parseSize(text)).toBe(bytes);
    expect(formatSize(bytes)).toBe(canonical);
  });

  test.each(["", "GiB", "-1GB", "1XB", "1.2.3", "9EiB"])("%j is refused", (text) => {
    expect(parseSize(text)).toBeUndefined();
  });

  test("any size survives being written and read", async () => {
    const round = fc.tuple(fc.bigInt(0n, 9999n), fc.bigInt(0n, 40n)).map(([count, shift]) => count << shift);
    await holds(fc.property(fc.oneof(int64, round), (bytes) => parseSize(formatSize(bytes)) === bytes));
  });

  test("any text is either refused or has one canonical form", async () => {
    const texts = fc.oneof(fc.string({ unit: "binary" }), soup("1", "07", ".", ",", "G", "i", "B", "k", " "));
    const isStable = (parsed?: bigint) => parsed === undefined || parseSize(formatSize(parsed)) === parsed;
    await holds(
      fc.property(texts, (text) => isStable(parseSize(text))),
      3000,
    );
  });
});
