import { path } from "../../http/path.ts";

export const isPrintable = (text: string): boolean => !/[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(text);

/** Consul 1.14.11 stores any name from a request's body, even one that no URL can reach to read or delete it. */
export function refuseUnreachable(name: string): void {
  path`${name}`;
  if (!isPrintable(name)) {
    throw new Error(`${JSON.stringify(name)} cannot be used in a URL: Consul takes only printable characters`);
  }
}
