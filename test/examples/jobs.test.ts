import { expect, test } from "vitest";
import { useNomad } from "../support/agents.ts";
import { openExampleIn } from "../support/languages.ts";

const nomad = await useNomad();

test("a folder of jobspecs is deployed from YAML, in order", async (context) => {
  const { exec, cli } = await openExampleIn("yaml", context, { nomad, config: { greeting: { value: "Hi" } } });
  await exec("steppe", "use");
  expect(await cli("up", "--yes", "--skip-preview")).toContain('deployment: "successful"');
  const [prepared] = await nomad.api("GET", "/v1/job/prepare/allocations");
  const greeter = await nomad.api("GET", "/v1/job/greeter");
  expect(greeter.TaskGroups[0].Tasks[0].Env).toEqual({ GREETING: "Hi" });
  expect(Date.parse(prepared.TaskStates.prepare.FinishedAt) * 1e6).toBeLessThan(greeter.SubmitTime);
});
