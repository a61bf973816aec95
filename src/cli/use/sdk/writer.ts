/** What the languages share when they add generated SDKs to a project. */
import { cpSync, mkdirSync, rmSync } from "node:fs";
import { namesIn } from "../../files.ts";
import type { Host } from "../../host.ts";
import { isSteppeVersion, type PackageName } from "../../packages.ts";
import type { Project } from "../../project.ts";
import { sdksIn } from "../../sdks.ts";

export interface Generated {
  project: Project;
  /** Each provider, with the directory that Pulumi's generator wrote. */
  sdks: { name: PackageName; sources: string }[];
  /** A scratch directory above the sources. */
  work: string;
  /** Where Pulumi is to download the plugins. */
  server?: string;
}

/** Makes a project depend on the SDKs that were written into it. */
type Link = () => Promise<void> | void;

export type Writer = (generated: Generated, host: Host) => Promise<Link> | Link;

/** Refuses a directory of the user's own. Steppe's SDK has a manifest there, or in `manifestDirectory`. */
export function assertReplaceable(directory: string, name: PackageName, manifestDirectory = directory): void {
  const isSteppes = sdksIn(manifestDirectory).some(({ version }) => isSteppeVersion(name, version));
  if (namesIn(directory).length > 0 && !isSteppes) {
    throw new Error(`${directory} holds something else than Steppe's SDK. Move it away, and run this again.`);
  }
}

export function replaceDirectory(directory: string, sources: string): void {
  rmSync(directory, { recursive: true, force: true });
  mkdirSync(directory, { recursive: true });
  cpSync(sources, directory, { recursive: true });
}
