import { describe, expect, test } from "vitest";
import { Provider } from "../../../src/cli/provider.ts";
import { nomad as pkg } from "../../../src/nomad/index.ts";
import { JobHandle } from "../../../src/nomad/jobs/handle.ts";
import { JobMask } from "../../../src/nomad/jobs/mask/job-mask.ts";
import { healthOf, judgeHealth } from "../../../src/nomad/jobs/watch/status.ts";
import { useNomad } from "../../support/agents.ts";
import { eventually } from "../../support/eventually.ts";
import { byHand, hcl, noDeployment, noRetry } from "./jobs.ts";

const nomad = await useNomad();
const brief = ({ healthy, wanted, isHealthy, note = "" }) =>
  `${healthy}/${wanted} ${isHealthy ? "ok" : "ill"} ${note}`.trim();

const healthOfJob = (id: string) =>
  Provider.use(pkg, { address: nomad.address, secretId: nomad.token }, {}, (provider) =>
    provider.run("look", (context) => {
      const handle = new JobHandle(context.client, { id, namespace: "default" });
      return healthOf(handle, new JobMask({ hideKnown: context.mask }), { ...context, urn: "" });
    }),
  );

describe.concurrent("on a real client", () => {
  const closedPort = `network {\n port "http" {}\n }\n ${noDeployment}
    service {\n provider = "nomad"\n port = "http"\n check {\n type = "tcp"\n interval = "1s"\n timeout = "1s"\n }\n }`;
  const periodic = 'type = "batch"\n periodic {\n crons = ["0 0 1 1 *"]\n }';
  test.each([
    ["unheard", { group: closedPort }, "0/1 ill 1 failing checks"],
    ["crashed", { group: noRetry, script: "exit 1" }, "0/1 ill its deployment failed"],
    ["failed-batch", { job: 'type = "batch"', group: noRetry, script: "exit 1" }, "0/1 ill 1 failed"],
    ["large-batch", { job: 'type = "batch"', memory: 9_000_000 }, "0/1 ill 1 not placed"],
    ["large-system", { job: 'type = "system"', memory: 9_000_000 }, "0/1 ill 1 not placed"],
    ["nightly", { job: periodic }, "0/0 ok periodic"],
    ["idle", { group: `count = 0\n${noDeployment}` }, "0/0 ok"],
  ])("%s", async (id, parts, expected) => {
    await byHand(nomad).register(hcl(id, parts));
    await eventually(async () => expect(brief(await healthOfJob(id))).toBe(expected));
  });

  test("the allocations that an earlier version left when it was stopped are no cause", async () => {
    const hand = byHand(nomad);
    const hasOne = (ClientStatus: string) =>
      eventually(async () => expect(await hand.get("revived", "/allocations")).toMatchObject([{ ClientStatus }]));
    await hand.register(hcl("revived"));
    await hasOne("running");
    await hand.stop("revived");
    await hasOne("complete");
    await hand.register(hcl("revived", { memory: 9_000_000 }));
    await eventually(async () =>
      expect((await healthOfJob("revived")).causes).toEqual([expect.stringContaining("cannot place 1 allocation")]),
    );
  });
});

const allocation = (more = {}) => ({ ID: "a", TaskGroup: "web", JobVersion: 1, ClientStatus: "running", ...more });
const rolling = { Status: "running", TaskGroups: { web: {} } };
const groups = (...names: string[]) => ({ TaskGroups: names.map((Name) => ({ Name, Count: 1 })) });

test.each([
  [
    "a task that waits to restart",
    { allocations: [allocation({ TaskStates: { run: { State: "pending" } } })] },
    "0/1 ill",
  ],
  ["a node that is cut off", { allocations: [allocation({ ClientStatus: "unknown" })] }, "0/1 ill"],
  ["an allocation that its deployment has not judged", { deployment: rolling }, "0/1 ill deploying"],
  [
    "the old version during a deployment",
    { deployment: rolling, allocations: [allocation({ JobVersion: 0 })] },
    "1/1 ok deploying",
  ],
  [
    "the old version after a failed one",
    { deployment: { Status: "failed" }, allocations: [allocation({ JobVersion: 0 })] },
    "1/1 ill its deployment failed",
  ],
  ["the new version after a failed one", { deployment: { Status: "failed" } }, "1/1 ok"],
  ["a surplus in another group", { job: groups("web", "db"), allocations: [allocation(), allocation()] }, "1/2 ill"],
  ["a stopped periodic job", { job: { Type: "batch", Periodic: {}, Stop: true } }, "0/0 ill stopped"],
  ["a job that the program stops", { job: { Stop: true }, isMeantToStop: true }, "0/0 ok stopped"],
])("%s", (_, { job, isMeantToStop = false, ...rest }, expected) => {
  const observed = { allocations: [allocation()], checks: new Map(), queued: 0, ...rest };
  const live = { Type: "service", Version: 1, ...groups("web"), ...job };
  expect(brief(judgeHealth({ ...observed, job: live }, isMeantToStop))).toBe(expected);
});
