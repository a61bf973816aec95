import { expect, test } from "vitest";
import { Mask } from "../../src/plugin/mask.ts";
import { stopAfterAll } from "../support/agents.ts";
import { inClear, Provider, secret, UNKNOWN } from "../support/driver.ts";
import { boxes, shelf } from "./shelf.ts";

const provider = await stopAfterAll(Provider.start(shelf, { token: "provider-token" }));

test("a secret at any depth stays secret, and nothing else becomes one", async () => {
  const inputs = { name: "deep", labels: { a: secret("hunter2"), b: "open" }, items: [{ text: "plain", pin: "4711" }] };
  const box = await provider.create("Box", inputs);
  for (const _ of ["created", "refreshed"]) {
    expect(box.saved.outputs).toMatchObject({
      labels: { a: secret("hunter2"), b: "open" },
      summary: secret("hunter2,open"),
    });
    expect(inClear(box.saved)).not.toMatch(/hunter2|4711/);
    expect(inClear(box.saved)).toContain("plain");
    await box.refresh();
  }
  expect(box.logged()).toContain("packed [secret],open");
});

test("a secret setting does not make outputs secret", async () => {
  const box = await provider.create("Box", { labels: { a: "provider-token" } });
  expect(box.saved.outputs.summary).toBe("provider-token");
});

test("what drifts into a secret's place is secret too", async () => {
  const items = [{ text: "first" }, { text: secret("s") }];
  const box = await provider.create("Box", { name: "shifting", labels: { a: secret("before") }, items });
  Object.assign(boxes.get("shifting"), { labels: { a: "afterwards" }, items: [{ text: "rotated" }] });
  await box.refresh();
  expect(inClear(box.saved)).not.toMatch(/afterwards|rotated/);
});

test("a value that becomes secret is rewritten, and not replaced", async () => {
  const box = await provider.create("Box", { name: "late", shape: "oval" });
  expect((await box.up({ name: "late", shape: secret("oval") })).op).toBe("update");
  expect(inClear(box.saved)).not.toContain("oval");
});

test("so is one beside an older secret, or beside a field that is declared secret", async () => {
  const inputs = (mark) => ({
    labels: { a: secret("first"), b: mark("second") },
    items: [{ text: mark("third"), pin: "4711" }],
  });
  const box = await provider.create("Box", inputs(String));
  expect((await box.up(inputs(secret))).changes).toEqual({ labels: "update", items: "update" });
  expect(inClear(box.saved)).not.toMatch(/second|third/);
  expect((await box.up(inputs(secret))).op).toBe("same");
});

test("previews, errors, partial state and results keep secrets", async () => {
  const box = provider.resource("Box");
  expect((await box.preview({ labels: secret(UNKNOWN) })).outputs.labels).toStrictEqual(secret(UNKNOWN));
  const labels = { a: secret('two\n"lines"'), b: "provider-token" };
  await expect(box.up({ labels, fault: "before" })).rejects.toThrow('refused {"a":"[secret]","b":"[secret]"}');
  await expect(box.up({ labels: { a: secret("hunter2") }, fault: "after" })).rejects.toThrow("it is not healthy");
  expect(inClear(box.saved)).not.toContain("hunter2");
  expect(inClear(await provider.invokeMarked("getEcho", { text: secret("hunter2") }))).not.toContain("hunter2");
});

test.each([
  ["p@ss word/1", "GET /v1/p%40ss%20word%2F1", "GET /v1/[secret]"],
  ["p@ss word/1", "/v1/kv/p%40ss%20word/1?prefix=p%40ss+word%2F1", "/v1/kv/[secret]?prefix=[secret]"],
  ["a<b>&c", '{"Value":"a\\u003cb\\u003e\\u0026c"}', '{"Value":"[secret]"}'],
  ["hunter2", 'Value "aHVudGVyMg=="', 'Value "[secret]"'],
  ['{"Key":"inner-value"}', "bad inner-value", "bad [secret]"],
  ["first line\n  second line", "near: second line", "near: [secret]"],
  ["7", 'line 7: cannot use "7"', 'line 7: cannot use "[secret]"'],
])("%j is masked in %j", (value, text, masked) => expect(new Mask([secret(value)]).apply(text)).toBe(masked));

test("secrets that overlap, contain each other or follow each other are all masked", () => {
  const mask = new Mask(["alpha-beta", "beta-gamma", "alpha", "pin", "ok"].map(secret));
  expect(mask.apply('alpha-beta-gamma, alphaalpha, "pin" "ok" pin')).toBe(
    '[secret], [secret][secret], "[secret]" "[secret]" pin',
  );
  expect(["an alpha", "pin", "a pin"].map(mask.isIn)).toEqual([true, true, false]);
});
