/** Which entry is meant: its identity among resources, and its import ID. */
import type { ConsulClient } from "../client/client.ts";
import { factsOf } from "./kinds.ts";

export interface Tenancy {
  namespace?: string;
  partition?: string;
}

export interface Location extends Tenancy {
  kind: string;
  name: string;
}

/** The namespace and partition that the entry is really in, where any is named. */
function tenancyOf({ kind, name, namespace, partition }: Location): Tenancy {
  return {
    namespace: namespace && factsOf(kind)?.isPartitionWide ? "default" : namespace,
    partition: kind === "exported-services" && name !== "default" ? name : partition,
  };
}

export const clientFor = (client: ConsulClient, location: Location): ConsulClient =>
  client.in(tenancyOf({ ...location, namespace: location.namespace || client.scope.namespace }));

/** The generic and the typed resources share this name, so that an entry can move from one to the other. */
export function nameOfEntry(location: Location): string {
  const { partition, namespace } = tenancyOf(location);
  // Consul takes `Web` and `web` for the same entry.
  const name = location.name.toLowerCase();
  return JSON.stringify(["config entry", partition || "default", namespace || "default", location.kind, name]);
}

/** Joins `parts` into an import ID. The tenancy goes first when it matters, or when a name could be mistaken for it. */
export function formatImportId({ partition, namespace }: Tenancy, ...parts: string[]): string {
  const tenancy = [partition || "default", namespace || "default"];
  const isShort = tenancy.every((name) => name === "default") && !parts.join().includes("/");
  return (isShort ? parts : [...tenancy, ...parts]).join("/");
}

/** Undoes `formatImportId` for an ID of `count` parts, of which the last may hold slashes. */
export function parseImportId(id: string, count: number): Tenancy & { parts: string[] } {
  const steps = id.split("/");
  const [partition, namespace] = steps.length >= count + 2 ? steps.splice(0, 2) : [];
  const parts = [...steps.slice(0, count - 1), steps.slice(count - 1).join("/")];
  if (parts.length < count || parts.includes("")) throw new Error(`"${id}" does not name a config entry`);
  return { partition, namespace, parts };
}
