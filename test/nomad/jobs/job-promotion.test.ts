import { describe, expect, test } from "vitest";
import { useNomad } from "../../support/agents.ts";
import { secret, UNKNOWN, useProvider } from "../../support/driver.ts";
import { eventually, failureOf } from "../../support/eventually.ts";
import { byHand, hcl, noDeployment, type Stored } from "./jobs.ts";

const nomad = await useNomad();
const provider = await useProvider("nomad", nomad);
const hand = byHand(nomad);
const NO_SUCH_ID = "00000000-0000-4000-8000-000000000000";

const group = (name: string, REV: unknown, count: number, script = "exec sleep 900") => ({
  name,
  count,
  update: { canary: 1, maxParallel: 2, minHealthyTime: "100ms" },
  restart: { attempts: 0, mode: "fail" },
  networks: [{ ports: [{ name: "http" }] }],
  tasks: [
    {
      name: "run",
      driver: "raw_exec",
      env: { REV },
      config: { command: "/bin/sh", args: ["-c", script] },
      resources: { cpu: 20, memory: 16 },
    },
  ],
});

const release = (id: string, rev: string, { names = ["web"], count = 1, namespace = "default" } = {}) => ({
  waitFor: "canaries",
  spec: { id, namespace, groups: names.map((name) => group(name, rev, count)) },
});

const promoting = ({ outputs }: { outputs: Stored }) => ({
  jobId: outputs.name,
  namespace: outputs.namespace,
  deploymentId: outputs.deploymentId,
});

const deployment = (id: string, namespace?: string) => hand.get(id, "/deployment", namespace);

describe.concurrent("JobPromotion", () => {
  test("passes a first deployment, and promotes each later one to its end", async () => {
    await hand.namespace("shop");
    const options = { count: 2, namespace: "shop" };
    const job = await provider.create("Job", release("web", "a", options));
    const promotion = await provider.create("JobPromotion", promoting(job));
    expect(promotion.outputs).toMatchObject({ deploymentStatus: "successful", endpoints: job.outputs.endpoints });

    await job.up(release("web", "b", options));
    expect((await promotion.preview(promoting(job))).op).toBe("update");
    expect(promotion.logged("info")).toMatch(/will promote the canaries of deployment \w{8}: web/);
    expect((await deployment("web", "shop")).TaskGroups.web.Promoted, "after a preview").toBe(false);

    await promotion.up(promoting(job));
    expect(await deployment("web", "shop")).toMatchObject({ ID: job.outputs.deploymentId, Status: "successful" });
    expect(promotion.outputs.endpoints).toHaveLength(2);
    expect(promotion.outputs.endpoints).toEqual(expect.arrayContaining(job.outputs.canaryEndpoints as Stored));
    expect([await promotion.refresh(), (await promotion.preview(promoting(job))).op]).toEqual([[], "same"]);

    const imported = await provider.import("JobPromotion", `${job.outputs.deploymentId}@shop`);
    expect([imported.id, imported.inputs]).toEqual([promotion.id, promoting(job)]);
    await imported.destroy();
    expect(await hand.get("web", "", "shop")).toMatchObject({ Stop: false, Version: 1 });

    await nomad.api("DELETE", "/v1/job/web?namespace=shop&purge=true");
    expect([await promotion.refresh(), promotion.outputs.endpoints]).toEqual([[], []]);
  });

  test("promotes only the groups that it names", async () => {
    const names = ["api", "worker"];
    const job = await provider.create("Job", release("staged", "a", { names }));
    await job.up(release("staged", "b", { names }));
    const first = provider.resource("JobPromotion");
    await expect(first.up({ ...promoting(job), groups: ["apii"] })).rejects.toThrow('has no group "apii"');

    await first.up({ ...promoting(job), groups: ["api"] });
    expect(first.outputs.deploymentStatus).toBe("running");
    expect((await deployment("staged")).TaskGroups).toMatchObject({
      api: { Promoted: true },
      worker: { Promoted: false },
    });
    const second = await provider.create("JobPromotion", { ...promoting(job), groups: ["worker"] });
    expect([second.outputs.deploymentStatus, (await deployment("staged")).Status]).toEqual([
      "successful",
      "successful",
    ]);
  });

  test("never promotes another deployment than the one that it was given", async () => {
    const job = await provider.create("Job", release("raced", "a"));
    const first = promoting(job);
    await job.up(release("raced", "b"));
    const tested = promoting(job);
    await job.up(release("raced", "c"));
    const promotion = provider.resource("JobPromotion");
    const refusal = (inputs: object) => failureOf(promotion.up({ ...tested, ...inputs }));

    expect(await refusal({})).toMatch(/deployment \w{8} of job "raced" cannot be promoted: .*(newer|superseded)/);
    expect(await refusal({ deploymentId: "" })).toContain('only with waitFor: "canaries"');
    expect(await refusal({ deploymentId: NO_SUCH_ID })).toContain(`has no deployment ${NO_SUCH_ID}`);
    expect(await refusal({ deploymentId: "70638f62" })).toContain("deploymentId must be a whole ID");
    expect(await refusal({ jobId: "missing" })).toContain('there is no job "missing"');
    await hand.register(hcl("bystander", { job: noDeployment, group: "count = 0" }));
    expect(await refusal({ ...promoting(job), jobId: "bystander" })).toContain('job "bystander" has no deployment');
    expect(promotion.saved).toBeUndefined();
    await promotion.up(first);
    expect(await deployment("raced")).toMatchObject({ Status: "running", TaskGroups: { web: { Promoted: false } } });

    await promotion.up({ jobId: "bystander", deploymentId: "" });
    expect(promotion.outputs.deploymentStatus).toBe("");
  });

  test("fails with the deployment, and shows no secret of the job", async () => {
    const job = await provider.create("Job", release("broken", "a"));
    const crashing = group("web", secret("hunter2-password"), 1, 'echo "cannot use $REV" >&2; exit 3');
    await job.up({
      waitFor: "registered",
      spec: { id: "broken", groups: [{ ...crashing, update: { canary: 1, minHealthyTime: "4m" } }] },
    });
    const { ID } = await eventually(async () => {
      const latest = await deployment("broken");
      expect(latest.JobVersion).toBe(1);
      return latest;
    });
    const promotion = provider.resource("JobPromotion");
    const failure = failureOf(promotion.up({ jobId: "broken", deploymentId: ID }));
    await eventually(() => expect(promotion.logged("warning")).toContain("exit code 3"));
    await nomad.api("POST", `/v1/deployment/fail/${ID}`, { DeploymentID: ID });
    expect(await failure).toContain('version 1 of job "broken" was not deployed');
    expect(promotion.logged()).toContain("[secret]");
    expect(`${await failure} ${promotion.logged()}`).not.toContain("hunter2");
    expect(promotion.saved).toBeUndefined();
  });

  test("fails at once when a canary has died since it was healthy", async () => {
    const withoutSecondTry = (rev: string) => ({
      waitFor: "canaries",
      spec: { id: "died", groups: [{ ...group("web", rev, 1), reschedule: { attempts: 0, unlimited: false } }] },
    });
    const job = await provider.create("Job", withoutSecondTry("a"));
    await job.up(withoutSecondTry("b"));
    const [{ allocationId }] = job.outputs.canaryEndpoints as Stored;
    await nomad.api("POST", `/v1/client/allocation/${allocationId}/signal`, { Signal: "SIGKILL" });
    await eventually(async () =>
      expect(await nomad.api("GET", `/v1/allocation/${allocationId}`)).toMatchObject({ ClientStatus: "failed" }),
    );
    await expect(provider.create("JobPromotion", promoting(job))).rejects.toThrow(
      /a canary is gone[\s\S]*task "run" was killed[\s\S]*Steppe has marked deployment \w{8} as failed/,
    );
    expect(await deployment("died")).toMatchObject({ Status: "failed" });
  });

  test("previews a deployment that is yet to be made", async () => {
    const promotion = provider.resource("JobPromotion");
    const { outputs } = await promotion.preview({ jobId: "later", deploymentId: UNKNOWN });
    expect(outputs.endpoints).toBe(UNKNOWN);
    expect(promotion.logged("info")).toContain("will promote the canaries of the job's new deployment");
  });
});
