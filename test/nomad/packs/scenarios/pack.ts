import { fetchStored, type ScenarioFactory } from "../../../support/lifecycle.ts";
import { hcl, update } from "../../jobs/jobs.ts";
import { pack, variable, write } from "../packs.ts";

const job = (suffix: string, rev: string) => hcl(`[[ var "id" . ]]-${suffix}`, { job: update(), rev });

const scenario: ScenarioFactory = (agent, name) => {
  const files = pack({
    "variables.hcl": variable("id") + variable("rev"),
    "templates/a.nomad.tpl": job("a", '[[ var "rev" . ]]'),
    "templates/b.nomad.tpl": job("b", "fixed"),
  });
  const source = write(files);
  const url = (suffix: string) => `/v1/job/${encodeURIComponent(`${name}-${suffix}`)}`;
  const row = (rev: string) => ({
    inputs: { name, source, vars: { id: name, rev: `${name}-rev-${rev}` }, waitFor: "healthy", purgeOnDestroy: true },
    stored: {
      a: { Stable: true, TaskGroups: [{ Count: 1, Tasks: [{ Env: { REV: `${name}-rev-${rev}` } }] }] },
      b: { Version: 0, Stable: true, Meta: { "pack.deployment_name": name } },
    },
  });
  return {
    type: "Pack",
    rows: [row("a"), row("b")],
    async stored() {
      const [a, b] = await Promise.all(["a", "b"].map((suffix) => fetchStored(agent, url(suffix))));
      return (a ?? b) && { a, b };
    },
    drift: () => agent.api("DELETE", `${url("a")}?purge=true`),
    listedBy: false,
    unreadable: ["source", "vars", "waitFor", "purgeOnDestroy"],
  };
};

export default scenario;
