import { distance } from "fastest-levenshtein";

/** Letter case and the separators between words do not count. */
const normalized = (name: string) => name.toLowerCase().replace(/[_-]/g, "");

/** The edits between two names. A swap of two neighbouring letters counts as one, since it is one typo. */
function edits(a: string, b: string): number {
  const count = distance(a, b);
  const at = [...a].findIndex((letter, index) => letter !== b[index]);
  return count === 2 && a.slice(0, at) + a[at + 1] + a[at] + a.slice(at + 2) === b ? 1 : count;
}

/** The known name of which this one may be a typo: one edit away, or two in a name of eight letters or more. */
export function closestName(name: string, known: Iterable<string>): string | undefined {
  const wanted = normalized(name);
  let limit = wanted.length >= 8 ? 2 : wanted.length >= 2 ? 1 : 0;
  let closest: string | undefined;
  for (const candidate of known) {
    const other = normalized(candidate);
    if (candidate === name || Math.abs(other.length - wanted.length) > limit) continue;
    const count = edits(wanted, other);
    if (count <= limit) [closest, limit] = [candidate, count - 1];
  }
  return closest;
}

/** Ends a message about an unknown name: `; did you mean command?`, or nothing if no known name is close. */
export function didYouMean(name: string, known: Iterable<string>): string {
  const closest = closestName(name, known);
  return closest === undefined ? "" : `; did you mean ${closest}?`;
}

/** The names that are one edit away, for known names that can be tested but not listed. */
export function typosOf(name: string): string[] {
  const letters = ["", ..."abcdefghijklmnopqrstuvwxyz_-"].map((letter) =>
    /[a-z]/.test(name) ? letter : letter.toUpperCase(),
  );
  const edited = Array.from({ length: name.length > 40 ? 0 : name.length + 1 }, (_, at) => {
    const [head, tail] = [name.slice(0, at), name.slice(at)];
    const swapped = head + tail.charAt(1) + tail.charAt(0) + tail.slice(2);
    return [swapped, ...letters.flatMap((letter) => [head + letter + tail, head + letter + tail.slice(1)])];
  });
  return [name.toLowerCase(), name.toUpperCase(), ...edited.flat()].filter((typo) => typo !== name);
}
