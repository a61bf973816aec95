import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { Claims } from "../../src/plugin/ownership/claims.ts";
import { ClaimsFile } from "../../src/plugin/ownership/claims-file.ts";
import { SharedReads } from "../../src/plugin/shared-reads.ts";

test("a write by another provider of the run ends the sharing", async ({ onTestFinished }) => {
  const run = `consul ${randomUUID()}`;
  const [own, other] = [0, 1].map(() => new Claims(new ClaimsFile(run, "consul")));
  for (const claims of [own, other]) {
    onTestFinished(() => claims.close());
    await claims.join(new AbortController().signal);
  }
  const reads = new SharedReads(own);
  let count = 0;
  const read = (urn: string) => reads.for(urn)("node", async () => ++count);

  expect([await read("a"), await read("b")]).toEqual([1, 1]);
  other.set("c", { urn: "c", wants: ["checked"] });
  expect(await read("c")).toBe(1);
  other.noteWrite();
  expect([await read("d"), await read("e")]).toEqual([2, 2]);
});

test("a failed read is not shared with later resources", async () => {
  const reads = new SharedReads(new Claims());
  await expect(reads.for("a")("node", () => Promise.reject(new Error("refused")))).rejects.toThrow("refused");
  expect(await reads.for("b")("node", async () => "found")).toBe("found");
});
