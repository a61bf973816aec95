import { expect, test } from "vitest";
import type { Stored } from "../nomad/jobs/jobs.ts";
import { joinClient, useServer } from "../nomad/nodes/clients.ts";
import { eventually } from "../support/eventually.ts";
import { openExample } from "./example.ts";

const nomad = await useServer();

const isServing = ({ DesiredStatus, ClientStatus, DeploymentStatus }: Stored) =>
  DesiredStatus === "run" && ClientStatus === "running" && DeploymentStatus?.Healthy;

/** Notes the clients that have a healthy allocation, at each change of the job's allocations. */
async function recordServing(seen: string[], signal: AbortSignal): Promise<void> {
  for (let index = "0"; !signal.aborted; ) {
    const response = await nomad.fetch("GET", `/v1/job/web/allocations?index=${index}&wait=1s`);
    index = String(response.headers.get("x-nomad-index"));
    const names = ((await response.json()) as Stored[]).filter(isServing).map(({ NodeName }) => NodeName);
    seen.push(names.sort().join());
  }
}

async function pages() {
  const instances = await nomad.api<{ Address: string; Port: number }[]>("GET", "/v1/service/web");
  return Promise.all(instances.map(async ({ Address, Port }) => (await fetch(`http://${Address}:${Port}`)).text()));
}

test("replacing a Node rolls a service onto a new client, healthy throughout", { timeout: 400_000 }, async () => {
  await using blue = await joinClient(nomad, "blue");
  const example = await openExample("typescript", "nodes", { nomad, config: { client: { value: "blue" } } });
  await example.up();
  expect(await pages()).toEqual(["blue", "blue"]);

  const recording = new AbortController();
  const seen: string[] = [];
  const recorded = recordServing(seen, recording.signal);
  await example.cli("config", "set", "client", "green");
  let output = "";
  const rolled = example.stack.up({ onOutput: (text) => (output += text) });
  await eventually(() => expect(output).toContain('no node named "green" has joined'));
  expect(await blue.stored()).toMatchObject({ SchedulingEligibility: "eligible", LastDrain: null });
  await using green = await joinClient(nomad, "green");
  const { outputs } = await rolled;

  expect(outputs.nodeId?.value).toBe(green.id);
  expect([await blue.jobs(), (await blue.stored()).SchedulingEligibility]).toEqual([[], "ineligible"]);
  await eventually(async () => expect(await pages()).toEqual(["green", "green"]));
  await eventually(() => expect(seen.at(-1)).toBe("green,green"));
  recording.abort();
  await recorded;
  expect(seen[0]).toBe("blue,blue");
  expect(seen).not.toContain("");

  await example.expectNoChanges();
  await example.destroy();
  expect([await green.jobs(), (await green.stored()).SchedulingEligibility]).toEqual([[], "ineligible"]);
});
