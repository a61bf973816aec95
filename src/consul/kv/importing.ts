/** How `steppe import` turns keys into resources. */
import type { Listed } from "../../model/importing.ts";
import { type Entries, mayBeApproximate, naming } from "./entry.ts";

/** This is enough for any folder of settings, and keeps the program and its diffs readable. */
const KEYS_PER_RESOURCE = 500;

/** One Keys resource for the keys of each folder, rather than one for each key. */
export function byFolder(keys: Listed[]): Listed[] {
  const folders = Map.groupBy(
    keys.toSorted((a, b) => (a.name < b.name ? -1 : 1)),
    ({ name }) => name.replace(/[^/]*$/, ""),
  );
  return [...folders].flatMap(([folder, all]) =>
    Array.from({ length: Math.ceil(all.length / KEYS_PER_RESOURCE) }, (_, index) => {
      const some = all.slice(index * KEYS_PER_RESOURCE, (index + 1) * KEYS_PER_RESOURCE);
      const isPlain = some.every(({ id, name }) => id === name);
      const paths = some.map(({ name }) => name);
      return { id: isPlain ? paths.join(",") : JSON.stringify(paths), name: folder || "keys" };
    }),
  );
}

export function warningOfInexact(entries: Entries): string | false {
  const inexact = [...entries].filter(([, entry]) => mayBeApproximate(entry)).map(([path]) => path);
  const fact =
    "has bytes or flags that a program cannot express. They stay while the key is not edited, but it cannot be made again";
  return inexact.length > 0 && `${naming(inexact)} ${fact}`;
}
