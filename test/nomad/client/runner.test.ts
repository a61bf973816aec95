/** Pulumi runs in a Nomad task, with that task's workload identity as its token, and perhaps through the Task API. */
import { readFile, symlink } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { steppe } from "../../cli/command.ts";
import { useNomad } from "../../support/agents.ts";
import { Provider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { byHand, hcl, update } from "../jobs/jobs.ts";

const nomad = await useNomad();
const Rules = `namespace "default" {\n policy = "write"\n variables {\n path "*" { capabilities = ["read", "write", "destroy"] }\n }\n }`;
await nomad.api("POST", "/v1/acl/policy/runner", {
  Name: "runner",
  Rules,
  JobACL: { Namespace: "default", JobID: "runner" },
});
const report = join(nomad.directory, "runner.txt");
const script = `echo "$NOMAD_TOKEN $NOMAD_SECRETS_DIR end" > ${report}; exec sleep 900`;
await byHand(nomad).register(hcl("runner", { script, task: "identity {\n env = true\n }" }));
const [, identity, secrets] = await eventually(async () => {
  const [...parts] = /^(\S+) (.+) end$/m.exec(await readFile(report, "utf8"));
  return parts;
});
// The task's own path may be longer than a socket's address can be.
const socket = join(nomad.directory, "api.sock");
await symlink(join(secrets, "api.sock"), socket);

test.concurrent.each([
  ["direct", nomad.address],
  ["task-api", `unix://${socket}`],
])("a job and a variable go through their whole life (%s)", async (id, address) => {
  const env = { NOMAD_ADDR: address, NOMAD_TOKEN: identity };
  await using provider = await Provider.start("nomad", { waitForReady: "1m" }, { env });
  const job = provider.resource("Job");
  for (const rev of ["a", "b"]) {
    const inputs = { jobspec: hcl(id, { rev, job: update() }), waitFor: "healthy" };
    await job.preview(inputs);
    await job.up(inputs);
    expect((await job.preview(inputs)).op).toBe("same");
  }
  expect(job.logged("warning")).toMatch(/There is no plan: .*Nomad cannot plan for a workload identity/);
  expect(await job.refresh()).toEqual([]);
  await job.destroy();
  expect(await byHand(nomad).get(id)).toMatchObject({ Stop: true, Version: expect.any(Number) });

  const variable = await provider.create("Variable", { path: `shop/${id}`, items: { a: "b" } });
  expect(await variable.refresh()).toEqual([]);
  await variable.destroy();
  expect(await provider.invoke("getRegions")).toMatchObject({ regions: ["global"] });
  expect((await provider.invoke("getJwks")).keys).not.toEqual([]);
});

test("a denial names the capability, and does not take the identity for a dead token", async () => {
  await using provider = await Provider.start("nomad", { address: nomad.address, secretId: identity });
  await expect(provider.invoke("getSchedulerPolicy")).rejects.toThrow('needs the rule operator { policy = "read" }');
});

test("steppe doctor accepts the identity, but not one with a wrong signature", async () => {
  const doctor = (NOMAD_TOKEN: string) =>
    steppe(["doctor", "nomad"], { cwd: nomad.directory, env: { NOMAD_ADDR: nomad.address, NOMAD_TOKEN } });
  expect((await doctor(identity)).out).toMatch(/ok +token +"workload identity" \(runner\), from NOMAD_TOKEN/);
  expect((await doctor(identity.replace(/[^.]+$/, "AAAA"))).out).toMatch(/failed +token/);
});

test("the Task API without a token says what it wants", async () => {
  await using provider = await Provider.start("nomad", { address: `unix://${socket}` });
  await expect(provider.invoke("getRegions")).rejects.toThrow("The Task API wants secretId or NOMAD_TOKEN");
});
