import pb from "@pulumi/pulumi/proto/provider_pb.js";
import { describe, expect, test } from "vitest";
import { decode, encode } from "../../scripts/pulumi/structs.ts";
import { diffResponse } from "../../src/plugin/responses.ts";
import { stopAfterAll } from "../support/agents.ts";
import { Provider, UNKNOWN } from "../support/driver.ts";
import { eventually, failureOf } from "../support/eventually.ts";
import { boxes, shelf } from "./shelf.ts";

const provider = await stopAfterAll(Provider.start(shelf, {}));

describe("naming", () => {
  const { AutonamingOptions } = pb.CheckRequest;
  async function named({ olds = {}, seed = 1, mode = undefined, logical = "web" }) {
    const request = new pb.CheckRequest().setUrn(provider.resource("Box", logical).urn).setNews(encode({}));
    request.setOlds(encode(olds)).setRandomseed(Uint8Array.of(seed));
    if (mode)
      request.setAutonaming(new AutonamingOptions().setMode(AutonamingOptions.Mode[mode]).setProposedName("chosen"));
    const response = await provider.call("check", request);
    return response.getFailuresList()[0]?.getReason() ?? decode(response.getInputs()).name;
  }

  test("a name comes from the logical name and the seed", async () => {
    expect(await named({})).toMatch(/^web-[0-9a-f]{7}$/);
    expect(await named({})).toBe(await named({}));
    expect(await named({})).not.toBe(await named({ seed: 2 }));
    expect(await named({ logical: "x".repeat(250) })).toMatch(/longer than 255/);
  });

  test("a generated or imported name is kept, and an explicit one is not", async () => {
    expect(await named({ olds: { name: "old", __defaults: ["name"] }, mode: "ENFORCE" })).toBe("old");
    expect(await named({ olds: { name: "old" } })).toBe("old");
    expect(await named({ olds: { name: "old", __defaults: [] } })).toMatch(/^web-/);
  });

  test("the user's options are followed", async () => {
    expect(await named({ mode: "PROPOSE" })).toBe("chosen");
    expect(await named({ mode: "ENFORCE" })).toBe("chosen");
    expect(await named({ mode: "DISABLE" })).toMatch(/name is required/);
  });
});

test("a preview changes nothing, and knows what it can", async () => {
  const box = provider.resource("Box");
  const { outputs } = await box.preview({ name: "seen", labels: { a: UNKNOWN } });
  expect(outputs).toEqual({ name: "seen", shape: "square", labels: { a: UNKNOWN }, serial: UNKNOWN, summary: UNKNOWN });
  expect(boxes.has("seen")).toBe(false);

  await box.up({ name: "seen" });
  const update = await box.preview({ name: "seen", labels: UNKNOWN });
  expect(update).toMatchObject({ op: "update", outputs: { serial: box.outputs.serial, summary: UNKNOWN } });
  expect((await box.preview({ name: UNKNOWN })).op).toBe("replace");
});

test("the preview of an update keeps an unset input known, and no value that is taken out", async () => {
  const box = await provider.create("Box", { lifetime: "1h" });
  const { outputs } = await box.preview({ items: [{ text: "new" }] });
  expect([outputs.labels, outputs.lifetime]).toEqual([{}, undefined]);
});

test("a detailed diff names each path once", () => {
  const changes = [
    { path: ["labels", ""], kind: "add", replaces: true },
    { path: ["labels", "C:\\"], kind: "delete", replaces: false },
  ];
  const { UPDATE_REPLACE } = pb.PropertyDiff.Kind;
  expect(diffResponse({ changes }).detailedDiff).toEqual([{ path: "labels", diff: { kind: UPDATE_REPLACE } }]);
});

describe("a replacement", () => {
  test("deletes first only when the new object would be the old one", async () => {
    const box = await provider.create("Box", { name: "fixed" });
    expect(await box.preview({ name: "other" })).toMatchObject({ op: "replace", deleteFirst: false });
    expect(await box.up({ name: "fixed", shape: "round" })).toMatchObject({ op: "replace", deleteFirst: true });
    expect(boxes.get("fixed").shape).toBe("round");

    const generated = await provider.create("Box", {});
    const { id } = generated;
    expect(await generated.up({ shape: "round" })).toMatchObject({ op: "replace", deleteFirst: false });
    expect([boxes.has(id), boxes.has(generated.id)]).toEqual([false, true]);
  });

  test("that is forced keeps the object, each time, until it is destroyed", async () => {
    const box = await provider.create("Box", { name: "forced" });
    for (const _ of [1, 2]) {
      await provider.configure();
      await box.up({ name: "forced", adopt: true }, { replace: true });
      expect(boxes.has("forced")).toBe(true);
    }
    await box.refresh();
    await box.destroy();
    expect(boxes.has("forced")).toBe(false);
  });

  test("under another URN keeps the object", async () => {
    const before = await provider.create("Box", { name: "moved" });
    await provider.configure();
    expect((await provider.create("Box", { name: "moved", adopt: true })).logged("info")).toContain("takes over");
    await before.destroy();
    expect(boxes.has("moved")).toBe(true);
  });
});

test("an ignored path keeps its recorded value through an update", async () => {
  const box = await provider.create("Box", { name: "shared", labels: { mine: "1" } });
  boxes.get("shared").labels = { mine: "1", theirs: "x" };
  const options = { ignoreChanges: ["labels.theirs"] };
  expect(await box.refresh(options)).toEqual([]);
  expect((await box.up({ name: "shared", labels: { mine: "2" } }, options)).changes).toEqual({
    "labels.mine": "update",
  });
  expect(boxes.get("shared").labels).toEqual({ mine: "2", theirs: "x" });
});

describe("a failure", () => {
  test("before the write saves nothing", async () => {
    const box = provider.resource("Box", "early");
    await expect(box.up({ fault: "before" })).rejects.toThrow(/^Could not create Box "early": refused/);
    expect(box.saved).toBeUndefined();
  });

  test("after the write saves the object for the next update to resume", async () => {
    const box = provider.resource("Box");
    const inputs = { name: "half", items: [{ text: "x" }] };
    await expect(box.up({ ...inputs, fault: "after" })).rejects.toThrow("it is not healthy");
    expect(box.saved).toMatchObject({ id: "half", isPartial: true, outputs: inputs });
    expect((await box.up(inputs)).op).toBe("update");
  });

  test("of the provider's own says so, without a stack", async () => {
    await expect(provider.create("Box", { fault: "bug" })).rejects.toThrow(/^[^\n]*This is a bug in Steppe[^\n]*$/);
  });

  test("by timeout or cancellation keeps the object", async () => {
    const [slow, cancelled] = [provider.resource("Box"), provider.resource("Box")];
    await expect(slow.up({ fault: "hang" }, { timeout: 0.05 })).rejects.toThrow("timed out after 50ms");
    const failure = failureOf(cancelled.up({ fault: "hang" }));
    await eventually(() => expect(cancelled.logged()).toContain("packed"));
    await provider.cancel();
    expect(await failure).toMatch("was cancelled");
    expect([slow.saved.isPartial, cancelled.saved.isPartial]).toEqual([true, true]);
  });
});

test("a plugin that is told to stop first answers what it was working on", async () => {
  await using stopping = await Provider.start(shelf, {});
  const box = stopping.resource("Box");
  const failure = failureOf(box.up({ fault: "hang" }));
  await eventually(() => expect(box.logged()).toContain("packed"));
  await stopping.plugin.stop();
  expect(await failure).toMatch("was cancelled");
  expect(box.saved.isPartial).toBe(true);
});

test("status lines arrive before the answer, without repeats", async () => {
  const box = await provider.create("Box", { labels: { a: "tea" } });
  expect(box.logged("status")).toBe("packing\npacked tea");
});

describe("a read", () => {
  test("writes drift into the inputs, and keeps the program's spelling of the rest", async () => {
    const box = await provider.create("Box", { name: "drifting", lifetime: "90s", labels: { a: "1" } });
    Object.assign(boxes.get("drifting"), { lifetime: "1m30s", labels: { a: "2" } });
    expect(await box.refresh()).toEqual(["labels.a"]);
    expect(box.inputs).toEqual({ name: "drifting", lifetime: "90s", labels: { a: "2" }, __defaults: [] });
    expect(box.outputs.lifetime).toBe("90s");
  });

  test("for an import gives minimal inputs, and for get takes arguments", async () => {
    boxes.set("found", { name: "found", shape: "square", labels: {}, lifetime: "1h0m0s", serial: 7 });
    expect((await provider.import("Box", "found")).inputs).toEqual({ name: "found", lifetime: "1h0m0s" });
    const got = provider.resource("Box");
    await got.import("found", { shape: "round" });
    expect(got.outputs).toMatchObject({ shape: "square", serial: 7 });
    await expect(provider.import("Box", "lost")).rejects.toThrow("does not exist");
  });

  test("drops what only the bridged providers keep in their state", async () => {
    const box = await provider.create("Box", { name: "bridged" });
    Object.assign(box.saved.outputs, { __meta: "{}", __pulumi_raw_state_delta: { obj: {} }, lifetime: "", items: [] });
    expect((await box.preview({ name: "bridged" })).op).toBe("same");
    await box.refresh();
    expect(Object.keys(box.outputs).filter((key) => key.startsWith("__"))).toEqual(["__steppe"]);
  });
});

test("a message far past gRPC's usual limit gets through", async () => {
  const box = await provider.create("Box", { items: [{ text: "x".repeat(6 * 2 ** 20) }] });
  expect(box.outputs.items[0].text).toHaveLength(6 * 2 ** 20);
});

test("a list is filtered, limited and paged", async () => {
  for (const name of ["page-c", "page-a", "page-b", "page-d"]) boxes.set(name, { name });
  const page = async (token: string) => {
    const request = new pb.ListRequest().setToken("shelf:index/box:Box").setQuery(encode({ prefix: "page-" }));
    const responses = await provider.rpc.list(request.setLimit(3).setPageSize(2).setContinuationToken(token)).toArray();
    return responses.map(
      (each) => each.getResult()?.getId() ?? `more after ${each.getContinuation().getContinuationToken()}`,
    );
  };
  expect(await page("")).toEqual(["page-a", "page-b", "more after page-b"]);
  expect(await page("page-b")).toEqual(["page-c"]);
  await expect(provider.list("Box", { prefx: "a" })).rejects.toThrow("did you mean prefix?");
});

test("a function's result holds its inputs, an ID and every output", async () => {
  expect(await provider.invoke("getEcho", { text: "a" })).toEqual({ id: "getEcho", text: "a", twice: "aa", rest: [] });
  await expect(provider.invoke("getEcho")).rejects.toThrow("text is required");
  await expect(provider.invoke("getNothing")).rejects.toThrow("has no function shelf:index/getNothing:getNothing");
});

test("an empty name is refused, and not taken for a wish to have one generated", async () => {
  await expect(provider.create("Box", { name: "" })).rejects.toThrow("name cannot be empty");
});
