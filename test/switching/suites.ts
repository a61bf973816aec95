/** All scenarios, each with the kind of server that it needs. */
import type { PackageName } from "../../src/cli/packages.ts";
import { startStandIn } from "../consul/config-entries/stand-in.ts";
import { enterprise } from "../consul/enterprise/stand-in.ts";
import { startFront } from "../consul/stand-in.ts";
import { startEnterprise } from "../nomad/cluster/enterprise/stand-in.ts";
import { startCsiPlugin } from "../nomad/volumes/csi/start.ts";
import { type Agent, freePort, stopAfterAll, useConsul, useNomad } from "../support/agents.ts";
import { scenariosIn } from "../support/lifecycle.ts";
import { JOBS, LICENSE, peerings, type Rows, V2_EXPORTS } from "./rows.ts";

export interface Suite {
  title: string;
  name: PackageName;
  agent: Pick<Agent, "address" | "token">;
  members: { file: string; prepare(): Promise<Rows> }[];
}

type Files = Parameters<typeof scenariosIn>[0];

const fromFiles = (agent: Agent, files: Files, prefix = "") =>
  scenariosIn(files).map(({ name, load }) => ({
    file: name,
    prepare: async () => (await load())(agent, prefix + name),
  }));

const fromRows = (all: Record<string, Rows>) =>
  Object.entries(all).map(([file, rows]) => ({ file, prepare: async () => rows }));

const usePeer = async (datacenter: string) =>
  useConsul({ datacenter, config: { ports: { grpc_tls: await freePort() } } });

/** Real agents, which stop after the file's tests. The CSI scenarios come last, as their plugin is slow to start. */
export async function useRealSuites() {
  const [nomad, consul, peer] = await Promise.all([useNomad(), usePeer("dc1"), usePeer("west")]);
  await startCsiPlugin(nomad);
  const ofConsul = [
    ...fromFiles(consul, import.meta.glob("../consul/*/scenarios/*.ts")),
    ...fromRows(await peerings(peer)),
  ];
  const ofNomad = [
    ...fromFiles(nomad, import.meta.glob("../nomad/*/scenarios/*.ts")),
    ...fromRows(JOBS),
    ...fromFiles(nomad, import.meta.glob("../nomad/volumes/csi/scenarios/*.ts")),
  ];
  const suites: Suite[] = [
    { title: "Consul", name: "consul", agent: consul, members: ofConsul },
    { title: "Nomad", name: "nomad", agent: nomad, members: ofNomad },
  ];
  return { nomad, consul, suites };
}

/** Stand-ins for what the community servers here lack, in front of these agents. */
export async function useStandInSuites(agents: Record<PackageName, Agent>): Promise<Suite[]> {
  const [nomad, consul, newer] = await Promise.all([
    stopAfterAll(startEnterprise(agents.nomad)),
    stopAfterAll(startFront(agents.consul, enterprise(agents.consul))),
    stopAfterAll(startStandIn()),
  ]);
  const ofNomad = fromFiles(nomad, import.meta.glob("../nomad/cluster/enterprise/scenarios/*.ts"), "licensed-");
  const ofConsul = fromFiles(consul, import.meta.glob("../consul/enterprise/stand-in-scenarios/*.ts"), "licensed-");
  return [
    { title: "Nomad Enterprise's stand-in", name: "nomad", agent: nomad, members: ofNomad },
    {
      title: "Consul Enterprise's stand-in",
      name: "consul",
      agent: consul,
      members: [...ofConsul, ...fromRows(LICENSE)],
    },
    { title: "a newer Consul's stand-in", name: "consul", agent: newer, members: fromRows(V2_EXPORTS) },
  ];
}

/** The last row of every member of some suites, ready to be created side by side. */
export async function lastRows(suites: Suite[]) {
  const prepared = [];
  for (const { name, agent, members } of suites) {
    for (const { file, prepare } of members) {
      const { type, rows } = await prepare();
      prepared.push({ name, agent, file, type, inputs: rows[rows.length - 1].inputs });
    }
  }
  return prepared;
}
