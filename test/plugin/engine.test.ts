import { secret } from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { serve } from "../../src/plugin/server.ts";
import { stopAfterAll } from "../support/agents.ts";
import { declareResource, inline, useStack } from "../support/pulumi.ts";
import { boxes, shelf } from "./shelf.ts";

const { port } = await stopAfterAll(serve(shelf, {}));
const { stack } = await useStack({ plugins: false, env: { PULUMI_DEBUG_PROVIDERS: `shelf:${port}` } });

const declaring = (inputs, options = {}) => ({
  program: inline(() => void declareResource("shelf:index/box:Box", "box", inputs, options)),
});
const saved = async () => (await stack.exportStack()).deployment.resources.find(({ type }) => type.endsWith("Box"));

test("the real engine attaches, saves a large partial state, resumes, refreshes and replaces", async () => {
  const inputs = () => ({ name: "real", items: [{ text: "x".repeat(200_000) }], labels: { "a.b": secret("hunter2") } });
  const failure = await stack.up(declaring({ ...inputs(), fault: "after" })).catch((error) => error.message);
  expect(failure).toContain('Could not create Box "box": it is not healthy');
  expect(failure).toContain("packed [secret]");
  expect(failure).not.toContain("hunter2");
  const partial = await saved();
  expect(partial.initErrors).toHaveLength(1);
  expect(partial.outputs.items[0].text).toHaveLength(200_000);

  expect((await stack.up(declaring(inputs()))).summary.resourceChanges).toMatchObject({ update: 1 });

  boxes.get("real").labels["by hand"] = "drifted";
  await stack.refresh(declaring(inputs()));
  expect((await stack.preview({ ...declaring(inputs()), diff: true })).stdout).toMatch(/- by hand *: "drifted"/);

  await stack.up({ ...declaring({ ...inputs(), adopt: true }), replace: [partial.urn] });
  expect(boxes.has("real")).toBe(true);
  await stack.destroy();
  expect(boxes.has("real")).toBe(false);
});
