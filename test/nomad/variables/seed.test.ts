import { expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { Provider, Secret, secret, settingsFor } from "../../support/driver.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";

const nomad = await useNomad({ client: false });
const start = (agent: typeof nomad | Awaited<ReturnType<typeof startProxy>> = nomad) =>
  Provider.start("nomad", settingsFor("nomad", agent));
const stored = async (path: string) => (await fetchStored(nomad, `/v1/var/${path}`))?.Items;
const put = (path: string, Items: object) => nomad.api("PUT", `/v1/var/${path}`, { Items });
const seed = (path: string, value = "v1") => ({ path, key: "version", value, seed: true });

test("a seed writes a missing key once, and follows what others write", async () => {
  await using provider = await start();
  const item = await provider.create("VariableItem", seed("ci"));
  expect(await stored("ci")).toEqual({ version: "v1" });

  await put("ci", { version: "v7", other: "x" });
  expect([await item.refresh(), item.outputs.value]).toEqual([[], "v7"]);
  expect(item.saved?.outputs.value).toBeInstanceOf(Secret);
  for (const value of ["v1", "v2"]) expect((await item.up(seed("ci", value))).op).toBe("same");
  expect([await stored("ci"), item.outputs.value]).toEqual([{ version: "v7", other: "x" }, "v7"]);

  await put("ci", { other: "x" });
  expect(await item.refresh()).toBe("gone");
  await provider.configure();
  await item.up(seed("ci", "v2"));
  expect(await stored("ci")).toEqual({ version: "v2", other: "x" });
  await item.destroy();
  expect(await stored("ci")).toEqual({ other: "x" });
});

test.each(["v5", "v1", ""])(
  "a seed takes a key that holds %j without adopt, and leaves it on delete",
  async (version) => {
    await using provider = await start();
    const path = `theirs/${version || "empty"}`;
    await put(path, { version });
    const item = provider.resource("VariableItem");
    expect((await item.preview(seed(path))).outputs.value).toEqual(secret(version));
    await item.up(seed(path));
    expect([item.outputs.value, item.logged("warning")]).toEqual([version, ""]);

    await nomad.api("DELETE", `/v1/var/${path}`);
    await put(path, { version: "remade" });
    const before = item.saved;
    expect([await item.refresh(), item.logged("warning")]).toEqual([[], ""]);
    await item.destroy();
    await item.delete(before);
    expect(await stored(path)).toEqual({ version: "remade" });
  },
);

test("an item that becomes a seed keeps the live value, and one that stops being a seed overwrites it", async () => {
  await using provider = await start();
  const plain = { ...seed("own"), seed: undefined };
  const item = await provider.create("VariableItem", plain);
  await put("own", { version: "v9" });
  await item.up(seed("own"));
  expect([await stored("own"), item.outputs.value]).toEqual([{ version: "v9" }, "v9"]);
  await item.up(plain);
  expect(await stored("own")).toEqual({ version: "v1" });
  await item.destroy();
  expect(await stored("own")).toBeUndefined();
});

test("a key that a seed found is overwritten only with adopt", async () => {
  await using provider = await start();
  await put("found", { version: "v5" });
  const item = await provider.create("VariableItem", seed("found"));
  await expect(item.up({ ...seed("found"), seed: false })).rejects.toThrow("which this resource did not make");
  expect(await stored("found")).toEqual({ version: "v5" });
  await item.up({ ...seed("found"), seed: false, adopt: true });
  expect(await stored("found")).toEqual({ version: "v1" });
  await item.destroy();
  expect(await stored("found")).toBeUndefined();
});

test("a seed that loses a race keeps the winner's value, and one whose reply is lost still owns its key", async () => {
  await using proxy = await startProxy(nomad);
  await using provider = await start(proxy);
  proxy.fault = async ({ method }) => void (method === "PUT" && (await put("raced", { version: "winner" })));
  const loser = await provider.create("VariableItem", seed("raced"));
  proxy.breakNext(/^PUT/, "cut");
  const unsure = await provider.create("VariableItem", seed("lost"));
  expect([loser.outputs.value, unsure.outputs.value]).toEqual(["winner", "v1"]);
  await Promise.all([loser.destroy(), unsure.destroy()]);
  expect([await stored("raced"), await stored("lost")]).toEqual([{ version: "winner" }, undefined]);
});
