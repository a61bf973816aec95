import { join } from "node:path";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import { freePort } from "../agents/index.ts";
import { root } from "../paths.ts";
import { encode } from "../pulumi/structs.ts";
import { type Figures, median, timed } from "./measure.ts";
import { type Subject, startPlugin } from "./plugin.ts";

const RENDERS = 20;

/** `getPack` on the example pack, which asks no server. The first call also loads the interpreter and the HCL grammar. */
export async function packRenders(subject: Subject, engine: string): Promise<Figures> {
  const args = {
    source: join(root, "examples", "packs", "greeter"),
    vars: { greeting: "Hi", check_schedule: "@daily" },
  };
  const request = new pb.InvokeRequest().setTok("nomad:index/getPack:getPack").setArgs(encode(args)).serializeBinary();
  const plugin = await startPlugin(subject, engine, { address: `http://127.0.0.1:${await freePort()}` });
  try {
    const times: number[] = [];
    while (times.length <= RENDERS) {
      const [milliseconds, response] = await timed(() => plugin.call("Invoke", request));
      if (!Buffer.from(response).includes('job "greeter-check"')) throw new Error("getPack gave an unexpected answer");
      times.push(milliseconds);
    }
    return { firstRender: times[0] ?? Number.NaN, render: median(times.slice(1)) };
  } finally {
    await plugin.stop();
  }
}
