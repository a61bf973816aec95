import { percentEncoded } from "../builtins.ts";
import { type Functions, fail, fn } from "../function.ts";
import type { Dict } from "../values.ts";

/** The parts as they are written. JavaScript's `URL` would normalise them, and takes no relative ones. */
const PARTS = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/(?:([^/?#]*)@)?([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;

const decoded = (text: string) =>
  text.replace(/%([\da-f]{2})?/gi, (_, code) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : fail('the URL has a "%" without two hex digits'),
  );

function parse(url: string): Dict {
  const [, scheme = "", userinfo = "", host = "", rest = "", query = "", fragment = ""] = PARTS.exec(url) ?? [];
  const isOpaque = scheme !== "" && host === "" && !rest.startsWith("/");
  const hostname = host.replace(/:\d*$/, "").replace(/^\[(.*)\]$/, "$1");
  const [path, opaque] = isOpaque ? ["", rest] : [decoded(rest), ""];
  const parts = { scheme: scheme.toLowerCase(), userinfo, host, hostname, path, opaque, query };
  return new Map(Object.entries({ ...parts, fragment: decoded(fragment) }));
}

function join(parts: Dict): string {
  const part = (name: string, before = "", after = "") => {
    const value = parts.get(name) ?? "";
    return typeof value === "string" ? value && before + value + after : fail(`${name} must be a string`);
  };
  const path = part("path").replace(/[^\w.~$&+,/:;=@-]/g, percentEncoded);
  const authority = part("userinfo", "", "@") + part("host");
  const slashes = authority || (part("scheme") && path) ? "//" : "";
  const rest = part("opaque") || slashes + authority + (part("host") && /^[^/]/.test(path) ? "/" : "") + path;
  const fragment = part("fragment").replace(/[^\w.~$&+,/:;=?@!()*-]/g, percentEncoded);
  return part("scheme", "", ":") + rest + part("query", "?") + (fragment && `#${fragment}`);
}

export const urlFunctions: Functions = { urlParse: fn(["string"], parse), urlJoin: fn(["dict"], join) };
