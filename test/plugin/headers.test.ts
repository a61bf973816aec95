/** The engine's limit on headers, which carry every failure, and calls that the engine gives up. Each runs on both runtimes. */
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import http2 from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import { afterAll, describe, expect, test } from "vitest";
import { encode } from "../../scripts/pulumi/structs.ts";
import { findTool } from "../../scripts/tools/index.ts";
import { providerMethods } from "../../src/plugin/protocol/methods.ts";
import { Provider } from "../support/driver.ts";
import { eventually } from "../support/eventually.ts";
import { declareResource, openStack } from "../support/pulumi.ts";

const scratch = await mkdtemp(join(tmpdir(), "steppe-shelf-"));
afterAll(() => rm(scratch, { recursive: true }));

async function shelfOn(runtime: string): Promise<string> {
  const bin = await mkdtemp(join(scratch, "bin-"));
  const script = `#!/bin/sh\nexec "${runtime}" "${join(import.meta.dirname, "shelf-plugin.ts")}" "$@"\n`;
  await writeFile(join(bin, "pulumi-resource-shelf"), script, { mode: 0o755 });
  return bin;
}

const runtimes = [
  ["Node.js", await shelfOn(process.execPath)],
  ["Bun", await shelfOn(await findTool("bun"))],
];
const failing = { name: "large", lifetime: "1h", items: [{ text: "x".repeat(20_000) }], fault: "after" };

describe.concurrent.each(runtimes)("on %s", (_, bin) => {
  test("an engine that takes 8 kB of headers gets each failure, and saves the object", async () => {
    const program = () => {
      declareResource("shelf:index/box:Box", "large", failing);
      declareResource("shelf:index/box:Box", "wordy", { labels: { text: "語".repeat(6000) }, fault: "before" });
    };
    const env = { GRPC_GO_EXPERIMENTAL_ENABLE_8KB_DEFAULT_HEADER_LIST_SIZE: "true" };
    const { stack, stop } = await openStack({ program, plugins: false, path: [bin], env });
    try {
      const failure = await stack.up({ continueOnError: true }).catch((error) => error.message);
      expect(failure).toContain('Could not create Box "large": it is not healthy');
      expect(failure).toMatch(/Could not create Box "wordy": refused \{"text":"語{500,}… \(cut short\)/);
      const { resources } = (await stack.exportStack()).deployment;
      expect(resources.find(({ id }) => id === "large")?.outputs).toMatchObject({ lifetime: "1h" });
    } finally {
      await stop();
    }
  });

  test("an engine with today's limit gets the whole state, up to the last byte that Bun sends", async () => {
    const lengths = Array.from({ length: 12 }, (_, step) => 47_500 + step * 150);
    const program = () => {
      for (const length of lengths) {
        const items = [{ text: "~".repeat(length) }];
        declareResource("shelf:index/box:Box", `box${length}`, { name: `box${length}`, items, fault: "after" });
      }
    };
    const { stack, stop } = await openStack({ program, plugins: false, path: [bin] });
    try {
      await expect(stack.up({ continueOnError: true })).rejects.toThrow("it is not healthy");
      const boxes = (await stack.exportStack()).deployment.resources.filter(({ type }) => type.endsWith("Box"));
      expect(boxes).toHaveLength(lengths.length);
      expect(boxes.find(({ id }) => id === "box47500").outputs.items[0].text).toHaveLength(47_500);
    } finally {
      await stop();
    }
  });

  test("a failure fits the limit that the caller's HTTP/2 settings announce", async () => {
    await using provider = await Provider.start("shelf", {}, { bin });
    const session = http2.connect(`http://127.0.0.1:${provider.plugin.port}`, {
      settings: { maxHeaderListSize: 4000 },
    });
    const body = providerMethods.Create[0].encode({ urn: provider.resource("Box").urn, news: failing });
    const prefix = Buffer.alloc(5);
    prefix.writeUInt32BE(body.length, 1);
    const path = "/pulumirpc.ResourceProvider/Create";
    const stream = session.request({ ":method": "POST", ":path": path, "content-type": "application/grpc" });
    const [headers] = await once(stream.end(Buffer.concat([prefix, body])).resume(), "response");
    session.close();
    const size = Object.entries(headers).reduce((sum, [name, value]) => sum + name.length + `${value}`.length + 32, 0);
    expect(size).toBeLessThanOrEqual(4000);
    expect(Buffer.from(headers["grpc-status-details-bin"], "base64").toString()).toContain("no room for its items");
  });

  test("a call whose stream is reset ends its operation, and no other", async () => {
    await using provider = await Provider.start("shelf", {}, { bin });
    const [reset, other] = ["reset", "other"].map((name) => provider.resource("Box", name));
    const [call, otherCall] = [reset, other].map(({ urn }) => {
      const request = new pb.CreateRequest().setUrn(urn).setProperties(encode({ name: urn, fault: "hang" }));
      return provider.rpc.create(request, () => undefined);
    });
    await eventually(() => expect([reset.logged(), other.logged()].join()).toMatch(/packed.*packed/s));
    call.cancel();
    await eventually(() => expect(reset.logged()).toContain("the operation was cancelled"));
    expect(other.logged()).not.toContain("cancelled");
    otherCall.cancel();
  });
});
