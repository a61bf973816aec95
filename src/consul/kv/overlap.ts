/** Warns where a KeyPrefix would take the keys of another resource of the program for strays. */
import { perRun } from "../../http/per-run.ts";
import type { Context } from "../../model/context.ts";
import { nameIn, typeIn } from "../../model/urn.ts";
import type { ConsulClient } from "../client/client.ts";
import { type Scope, tenantOf } from "../client/scope.ts";

type Checking = Context<ConsulClient> & { urn: string };

/** By folder: the KeyPrefix that owns it, and a resource with something inside it. */
const foldersOf = perRun(() => new Map<string, { outer?: string; inner?: { urn: string; path: string } }>());

const describe = (urn: string) => `${typeIn(urn).split(":").at(-1)} "${nameIn(urn)}"`;

export function warnOfOverlap({ client, log, urn }: Checking, scope: Scope, paths: Iterable<string>, isPrefix = false) {
  const placed = client.in({ ...scope, token: undefined }).scope;
  const [folders, seen] = [foldersOf(client), new Set<string>()];
  const visit = (folder: string, path: string) => {
    const key = `${placed.datacenter} ${tenantOf(placed)} ${folder}`;
    const known = folders.get(key) ?? {};
    const [outer, inner] = isPrefix && folder === path ? [urn, known.inner] : [known.outer, { urn, path }];
    folders.set(key, { outer, inner: known.inner ?? { urn, path } });
    if (!outer || !inner || outer === inner.urn) return;
    log.warn(
      `${describe(outer)} owns every key under "${folder}", but ${describe(inner.urn)} manages "${inner.path}". ` +
        "After a refresh, the first may delete the keys of the second. Give each a place of its own.",
    );
  };
  for (const path of paths) {
    const above = ["", ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))];
    for (const folder of above.filter((folder) => !seen.has(folder))) {
      seen.add(folder);
      visit(folder, path);
    }
  }
}
