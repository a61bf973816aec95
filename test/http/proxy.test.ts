import { expect, test } from "vitest";
import { proxyFor } from "../../src/http/proxy.ts";

test("each scheme has its variable, in either case, and a proxy without a scheme speaks HTTP", () => {
  const environment = { HTTP_PROXY: "one:3128", http_proxy: "loser", https_proxy: "https://two" };
  expect(proxyFor(new URL("http://nomad.example"), environment)).toBe("http://one:3128");
  expect(proxyFor(new URL("https://nomad.example"), environment)).toBe("https://two");
  expect(proxyFor(new URL("https://nomad.example"), { HTTP_PROXY: "one" })).toBeUndefined();
});

test.each([
  ["", ["localhost:4646", "127.0.0.2", "[::1]:4646"], ["nomad.example", "nomad.example.", "10.0.0.5"]],
  ["*", ["nomad.example", "10.0.0.5"], []],
  ["other, Corp.Example", ["corp.example", "nomad.corp.example:4646"], ["notcorp.example", "10.0.0.5"]],
  [".corp.example,*.lab.example", ["a.corp.example", "a.lab.example"], ["corp.example", "lab.example"]],
  ["a.example:4646,b.example:80", ["a.example:4646", "b.example"], ["a.example:8500", "b.example:4646"]],
  ["10.0.0.0/8,192.0.2.1:4646,9.0.0.0/99", ["10.1.2.3:4646", "192.0.2.1:4646"], ["11.0.0.1", "192.0.2.1", "9.0.0.0"]],
  ["fd00::/8,[2001:db8::1]:4646,2001:db8::2", ["[fd12::1]", "[2001:db8::1]:4646", "[2001:db8::2]"], ["[2001:db8::1]"]],
])("NO_PROXY=%s exempts %j and not %j", (NO_PROXY, exempt, proxied) => {
  const isExempt = (host: string) => !proxyFor(new URL(`http://${host}`), { HTTP_PROXY: "proxy", NO_PROXY });
  expect([...exempt, ...proxied].filter(isExempt)).toEqual(exempt);
});
