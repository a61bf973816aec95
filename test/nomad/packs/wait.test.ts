import { expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { useProvider } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { byHand, hcl, noRetry, update } from "../jobs/jobs.ts";
import { readingJob } from "../jobs/watch/fixtures.ts";
import { pack, variable, write } from "./packs.ts";

const nomad = await useNomad();
const provider = await useProvider("nomad", nomad);
const jobs = byHand(nomad);

test('with waitFor "complete", a batch job must complete and a service be healthy, and only what failed runs again', async () => {
  const source = write(
    pack({
      "variables.hcl": variable("code"),
      "templates/setup.nomad.tpl": hcl("setup", { job: 'type = "batch"', group: noRetry, script: "exit CODE" }).replace(
        "CODE",
        '[[ var "code" . ]]',
      ),
      "templates/web.nomad.tpl": hcl("web", { job: update() }),
    }),
  );
  const resource = provider.resource("Pack");
  const { message } = await resource.up({ source, vars: { code: 3 }, waitFor: "complete" }).catch((error) => error);
  expect(message).toContain("setup.nomad.tpl: ");
  expect(message).not.toContain("web.nomad.tpl");
  expect(await jobs.get("web")).toMatchObject({ Version: 0, Stable: true });

  await provider.configure();
  await resource.up({ source, vars: { code: 0 }, waitFor: "complete" });
  expect(await jobs.get("setup", "/allocations")).toContainEqual(
    expect.objectContaining({ JobVersion: 1, ClientStatus: "complete" }),
  );
  expect((await jobs.get("web")).Version).toBe(0);
});

test("with failFast, a pack fails at a job's first unhealthy allocation, and names the cause", async () => {
  const parts = { group: "restart {\n attempts = 0\n }", script: 'echo "no login for $PW" >&2; exit 7' };
  const source = write(pack({ "templates/shop.nomad.tpl": await readingJob(nomad, "shop", parts) }));
  const resource = provider.resource("Pack");
  const cause = 'task "run" ended with exit code 7: no login for [secret]';
  await expect(resource.up({ source, waitFor: "healthy", failFast: true })).rejects.toThrow(cause);
  for (const severity of ["warning", "status"] as const)
    expect(resource.logged(severity)).toContain(`shop.nomad.tpl: ${cause}`);
  expect(await jobs.get("shop", "/deployment")).toMatchObject({ Status: "failed" });
});

test.each(["Job", "Pack"])(
  "a healthy %s that is scaled to none is no change, though Nomad calls it dead",
  async (type) => {
    const jobspec = hcl(`none-${type}`, { group: "count = 0" });
    const source = type === "Job" ? { jobspec } : { source: write(pack({ "templates/a.nomad.tpl": jobspec })) };
    const inputs = { ...source, waitFor: "healthy" };
    const resource = await provider.create(type, inputs);
    await eventually(async () => expect((await jobs.get(`none-${type}`)).Status).toBe("dead"));
    expect([await resource.refresh(), (await resource.preview(inputs)).op]).toEqual([[], "same"]);
  },
);
