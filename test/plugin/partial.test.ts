/** A failure whose state is too large for the trailer that Bun, and so the standalone build, can send. */
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { findTool } from "../../scripts/tools/index.ts";
import { stopAfterAll } from "../support/agents.ts";
import { inClear, Provider, secret } from "../support/driver.ts";

const bin = await mkdtemp(join(tmpdir(), "steppe-shelf-"));
afterAll(() => rm(bin, { recursive: true }));
const script = `#!/bin/sh\nexec "${await findTool("bun")}" "${join(import.meta.dirname, "shelf-plugin.ts")}" "$@"\n`;
await writeFile(join(bin, "pulumi-resource-shelf"), script, { mode: 0o755 });
const provider = await stopAfterAll(Provider.start("shelf", {}, { bin }));

const large = (letter: string) => ({ text: letter.repeat(100_000) });

test("the object is saved, and the inputs stand in for the outputs that do not fit", async () => {
  const box = provider.resource("Box");
  const inputs = { name: "large", lifetime: "1h", items: [large("a"), { text: secret("hunter2") }] };
  await expect(box.up({ ...inputs, fault: "after" })).rejects.toThrow("it is not healthy");
  expect(box.saved).toMatchObject({ id: "large", isPartial: true, outputs: { lifetime: "1h" } });
  expect(box.outputs.items).toBeUndefined();
  expect((await box.preview({ ...inputs, fault: "after" })).changes).toEqual({});

  expect(await box.refresh()).toEqual([]);
  expect(box.outputs.items).toEqual([large("a"), { text: "hunter2" }]);
  expect(inClear(box.saved)).not.toMatch(/hunter2|omitted/);
});

test("a failed update is compared with the inputs from before it", async () => {
  const box = await provider.create("Box", { items: [large("a")] });
  const inputs = { items: [large("b")], fault: "after" };
  await expect(box.up(inputs)).rejects.toThrow("it is not healthy");
  expect((await box.preview(inputs)).changes).toMatchObject({ "items[0].text": "update" });
});

test("what was only partly written never passes for written, however often it fails", async () => {
  const box = provider.resource("Box");
  const inputs = { items: [large("a"), large("b")], fault: "halfway" };
  for (const _ of ["create", "update"]) {
    await expect(box.up(inputs)).rejects.toThrow("it broke off");
    expect((await box.preview(inputs)).op).toBe("update");
    box.saved.isPartial = false;
    expect((await box.preview(inputs)).op, "once a refresh has cleared the engine's note").toBe("update");
  }
});
