/**
 * Builds a request path from names that users choose: path`/v1/namespace/${name}`.
 * A string becomes one escaped segment. A list, such as `key.split("/")`, becomes one for each item.
 */
export function path(parts: TemplateStringsArray, ...names: (string | string[])[]): string {
  return parts.reduce((built, part, index) => built + escapeName(names[index - 1] ?? "") + part);
}

/** Both servers decode and then clean a path, so such a name leads to another object even when it is escaped. */
export const isUnreachable = (name: string): boolean => /^\/|\/\/|(^|\/)\.\.?(\/|$)/.test(name);

function escapeName(name: string | string[]): string {
  const segments = typeof name === "string" ? [name] : name;
  const whole = segments.join("/");
  if (typeof name === "string" && name === "") throw new Error("a name or ID is empty");
  if (isUnreachable(whole)) {
    throw new Error(
      `${JSON.stringify(whole)} cannot be used in a URL: it starts with "/", or has "//", or "." or ".." as a segment`,
    );
  }
  return segments.map((segment) => encodeURIComponent(segment.toWellFormed())).join("/");
}

/** Refuses a slash in an ID with paths below it, such as `<id>/delete`. The servers route by the decoded path. */
export function withoutSlash(id: string): string {
  if (id.includes("/")) throw new Error(`${JSON.stringify(id)} cannot be used as an ID: it has a "/"`);
  return id;
}

/** `true` is sent as `true`; `false`, `""` and `undefined` are left out; a list repeats the parameter. */
export type Query = Record<string, string | number | bigint | boolean | string[] | undefined>;

export function queryString(query: Query): string {
  const parameters = new URLSearchParams();
  for (const [name, value] of Object.entries(query)) {
    if (value === undefined || value === false || value === "") continue;
    for (const item of Array.isArray(value) ? value : [value]) parameters.append(name, String(item));
  }
  return parameters.size === 0 ? "" : `?${parameters}`;
}
