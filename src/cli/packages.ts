import { consul } from "../consul/index.ts";
import { nomad } from "../nomad/index.ts";

export const packages = { nomad, consul };
export type PackageName = keyof typeof packages;
export const packageNames: PackageName[] = ["nomad", "consul"];

const series = (version: string) => version.replace(/^v/, "").split(".", 2).join(".");

/** Steppe's plugins and SDKs have a minor version that no published one has. */
export const isSteppeVersion = (name: PackageName, version: string): boolean =>
  series(version) === series(packages[name].version);
