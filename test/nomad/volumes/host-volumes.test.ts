import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { Provider, type Saved, settingsFor, useProvider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { fetchStored } from "../../support/lifecycle.ts";
import { startProxy } from "../../support/proxy.ts";
import { amending, nodeIdOf, writer } from "../support/fixtures.ts";

const agent = await useNomad();
const provider = await useProvider("nomad", agent);

const volume = (name: string, more = {}) => ({ name, pluginId: "mkdir", capabilities: [writer], ...more });
const sized = volume("bin", { capacityMin: "1GiB", capacityMax: "2GiB" });
const bin = await provider.create("DynamicHostVolume", sized);

test("sizes are compared by their bytes, also after an import and a refused change", async () => {
  expect(bin.outputs).toMatchObject({
    state: "ready",
    capacity: "0 B",
    capacityMinBytes: 2 ** 30,
    nodePool: "default",
  });
  expect((await bin.preview({ ...sized, capacityMin: "1024MiB" })).op).toBe("same");
  await expect(bin.up({ ...sized, capacityMin: "3GiB" })).rejects.toThrow("capacityMax is less than capacityMin");
  await expect(bin.up({ ...sized, capacityMin: "3GiB" })).rejects.toThrow("capacityMax is less than capacityMin");
  expect(bin.outputs.capacityMin).toBe("1GiB");
  expect((await bin.up(sized)).op).toBe("same");
  expect((await (await provider.import("DynamicHostVolume", `${bin.id}@default`)).preview(sized)).op).toBe("same");
});

test("a size that the bridged provider rounded, or wrote for none, is no change", async () => {
  const inputs = volume("rounded", { capacityMax: "10GB" });
  const rounded = await provider.create("DynamicHostVolume", inputs);
  const saved = rounded.saved as Saved;
  rounded.saved = { ...saved, outputs: { ...saved.outputs, capacityMin: "0 B", capacityMax: "9.3 GiB" } };
  expect((await rounded.preview(inputs)).op).toBe("same");
  expect((await rounded.preview({ ...inputs, capacityMax: "11GB" })).changes).toEqual({ capacityMax: "update" });
});

test.each([
  [{ namespace: "other" }, "namespace cannot be changed"],
  [{ nodePool: "other" }, "nodePool cannot be changed"],
  [{ constraints: [{ attribute: "${node.class}", value: "big" }] }, "constraints cannot be changed"],
  [{ capacityMax: "" }, "capacityMin needs capacityMax"],
  [{ capabilities: [] }, "must hold at least one"],
])("%j fails at preview, and the data stays", async (change, message) => {
  await expect(bin.preview({ ...sized, ...change })).rejects.toThrow(message);
  await expect(bin.up({ ...sized, ...change })).rejects.toThrow(message);
  expect(existsSync(String(bin.outputs.hostPath))).toBe(true);
});

test("a move to another node keeps the data until the new volume exists", async () => {
  expect((await bin.preview({ ...sized, nodeId: await nodeIdOf(agent) })).op).toBe("same");
  await expect(bin.up({ ...sized, nodeId: crypto.randomUUID() })).rejects.toThrow("does not exist");
  expect(existsSync(String(bin.outputs.hostPath))).toBe(true);
});

test("a rename keeps the directory, and a delete removes it", async () => {
  const renamed = await provider.create("DynamicHostVolume", volume("before"));
  const hostPath = String(renamed.outputs.hostPath);
  await renamed.up(volume("after"));
  expect(await fetchStored(agent, `/v1/volume/host/${renamed.id}`)).toMatchObject({
    Name: "after",
    HostPath: hostPath,
  });
  await renamed.destroy();
  expect(existsSync(hostPath)).toBe(false);
});

test("a registered directory has one owner, and outlives its volume", async () => {
  const hostPath = join(agent.directory, "archive");
  await mkdir(hostPath);
  const inputs = { name: "archive", nodeId: await nodeIdOf(agent), hostPath, capabilities: [writer] };
  const archive = await provider.create("DynamicHostVolumeRegistration", inputs);
  expect(await provider.list("DynamicHostVolumeRegistration")).toEqual([
    { id: `${archive.id}@default`, name: "archive" },
  ]);
  expect(await provider.list("DynamicHostVolume", { prefix: "archive" })).toEqual([]);
  await expect(archive.preview({ ...inputs, nodeId: crypto.randomUUID() })).rejects.toThrow("nodeId cannot be changed");
  await archive.destroy();
  expect(existsSync(hostPath)).toBe(true);
});

test("a plugin's volume that was imported as a registration is warned of, and never destroyed", async () => {
  const imported = await provider.import("DynamicHostVolumeRegistration", `${bin.id}@default`);
  expect(imported.logged("warning")).toContain("destroys the data");
  // In the run that made it, the volume's own resource claims it.
  await using alone = await Provider.start("nomad", settingsFor("nomad", agent));
  const registration = await alone.import("DynamicHostVolumeRegistration", `${bin.id}@default`);
  await expect(registration.destroy()).rejects.toThrow("pulumi state delete");
  expect(existsSync(String(bin.outputs.hostPath))).toBe(true);
});

test("a create whose reply is lost makes one volume", async () => {
  await using proxy = await startProxy(agent);
  proxy.breakNext(/^PUT /, "cut");
  await using viaProxy = await Provider.start("nomad", settingsFor("nomad", proxy));
  const lost = await viaProxy.create("DynamicHostVolume", volume("lost"));
  expect(await provider.list("DynamicHostVolume", { prefix: "lost" })).toEqual([
    { id: `${lost.id}@default`, name: "lost" },
  ]);
});

test("Nomad's warnings are passed on, and a volume whose node is gone says how to remove it", async () => {
  await using proxy = await startProxy(agent);
  proxy.fault = async ({ method, url, body }) => {
    if (method === "GET") return undefined;
    if (method === "DELETE")
      return { status: 500, body: "volume cannot be removed from unknown node without force=true" };
    const reply = await agent.api<object>(method, url, JSON.parse(body.toString()));
    return { status: 200, body: JSON.stringify({ ...reply, Warnings: "1 warning:\n\n* volumes need an owner" }) };
  };
  await using viaProxy = await Provider.start("nomad", settingsFor("nomad", proxy));
  const advised = await viaProxy.create("DynamicHostVolume", volume("advised"));
  expect(advised.logged("warning")).toBe("volumes need an owner");
  await expect(advised.destroy()).rejects.toThrow("nomad volume delete -type host -force");
});

test("a volume that is not ready in time is kept, and the next run waits for it again", async () => {
  await using proxy = await startProxy(agent);
  proxy.fault = amending(agent, "/v1/volume/host/", { State: "pending" });
  await using viaProxy = await Provider.start("nomad", settingsFor("nomad", proxy));
  const slow = viaProxy.resource("DynamicHostVolume");
  const failure = failureOf(slow.up(volume("slow")));
  await eventually(() => expect(slow.logged()).toContain("waiting for node"));
  await viaProxy.cancel();
  expect(await failure).toMatch(/cancelled/);

  const { id } = slow;
  slow.provider = provider;
  expect((await slow.up(volume("slow"))).op).toBe("update");
  expect(slow.outputs).toMatchObject({ id, state: "ready" });
});

test("one destroy removes a namespace, its volume and variable, and the job that is slow to stop", async () => {
  const namespace = await provider.create("Namespace", { name: "harbor" });
  const hold = await provider.create("DynamicHostVolume", volume("hold", { namespace: "harbor" }));
  const variable = await provider.create("Variable", { path: "tug", namespace: "harbor", items: { a: "b" } });
  const started = join(agent.directory, "tug-started");
  const tug = await provider.create("Job", {
    jobspec: `job "tug" {
      namespace = "harbor"
      group "app" {
        volume "hold" {
          type   = "host"
          source = "hold"
        }
        task "run" {
          driver       = "raw_exec"
          kill_timeout = "3s"
          config {
            command = "/bin/sh"
            args    = ["-c", "trap '' INT TERM; touch ${started}; exec sleep 900"]
          }
        }
      }
    }`,
  });
  await eventually(() => expect(existsSync(started)).toBe(true));
  const grown = volume("hold", { namespace: "harbor", capacityMax: "1GiB" });
  await expect(hold.preview(grown)).rejects.toThrow("in use by allocations");

  const urls = [`/v1/volume/host/${hold.id}?namespace=harbor`, "/v1/namespace/harbor"];
  const destroying = Promise.all([namespace.destroy(), hold.destroy()]);
  await eventually(() => expect(hold.logged()).toContain("in use by allocations"));
  await eventually(() => expect(namespace.logged()).toContain("non-terminal"));
  await Promise.all([destroying, tug.destroy().then(() => variable.destroy())]);
  expect(await Promise.all(urls.map((url) => fetchStored(agent, url)))).toEqual([undefined, undefined]);
});

test("a node pool's delete waits for the job that is in it", async () => {
  const pool = await provider.create("NodePool", { name: "quay" });
  const task = { Name: "run", Driver: "raw_exec", Config: { command: "/bin/true" } };
  await agent.api("PUT", "/v1/jobs", {
    Job: { ID: "crane", NodePool: "quay", TaskGroups: [{ Name: "app", Tasks: [task] }] },
  });
  const destroying = pool.destroy();
  await eventually(() => expect(pool.logged()).toContain("non-terminal jobs"));
  await agent.api("DELETE", "/v1/job/crane");
  await destroying;
  expect(await fetchStored(agent, "/v1/node/pool/quay")).toBeUndefined();
});
