import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stopAfterAll } from "../support/agents.ts";
import { type Seen, startProxy } from "../support/proxy.ts";
import { steppe, useDirectories } from "./command.ts";

const cwd = useDirectories()();
// The gateway answers every request itself.
const gateway = await stopAfterAll(startProxy({ address: "" }));
writeFileSync(join(cwd, "token"), "made-up-file-token\n");

/** Lets the command get as far as the request for its own token, which fails with all that was ever sent. */
function echo({ url }: Seen, failing: RegExp) {
  const decoded = gateway.requests.map(({ headers, body }) => {
    const [user, password] = atob(headers.authorization?.slice("Basic ".length) ?? "").split(":");
    return { headers, body: String(body), user, password };
  });
  if (failing.test(url)) return { status: 400, body: `echo ${JSON.stringify(decoded)}` };
  const body = url.includes("leader") ? "leader" : url.includes("login") ? { SecretID: "made-up-new-token" } : [];
  return { status: 200, body: JSON.stringify(body) };
}

describe.each(["doctor", "import"])("%s masks what a gateway echoes", (command) => {
  const self = /token\/self/;
  test.each([
    ["nomad", 'headers=[{"name":"X-Key","value":"made-up-key"}]', self, ["made-up-key"]],
    ["nomad", "httpAuth=ann:made-up-password", self, ["made-up-password", btoa("ann:made-up-password")]],
    ["consul", "httpAuth=made-up-user", self, ["made-up-user", btoa("made-up-user:")]],
    ["consul", `address=${gateway.address.replace("//", "//ann:made-up@")}`, self, ["made-up", btoa("ann:made-up")]],
    ["consul", "tokenFile=token", self, ["made-up-file-token"]],
    ["nomad", 'authJwt={"auth_method":"ci","login_token":"made-up-jwt"}', /login/, ["made-up-jwt"]],
    ["nomad", 'authJwt={"authMethod":"ci","loginToken":"made-up-jwt"}', self, ["made-up-jwt", "made-up-new-token"]],
    ["consul", 'authJwt={"auth_method":"ci","bearer_token":"made-up-jwt"}', self, ["made-up-jwt", "made-up-new-token"]],
  ])("%s, case %#", async (name, setting, failing, secrets) => {
    gateway.requests.length = 0;
    gateway.fault = (request) => echo(request, failing);
    const env = { NOMAD_ADDR: gateway.address, CONSUL_HTTP_ADDR: gateway.address };
    const { code, out, err } = await steppe([command, name, "--set", setting], { cwd, env });
    expect([code, out + err]).toEqual([1, expect.stringMatching(/echo .*\[secret\]/)]);
    for (const secret of secrets) expect(out + err).not.toContain(secret);
  });
});
