/** Two providers stand for two stacks, which share nothing but the cluster. */
import { expect, test, vi } from "vitest";
import { useConsul } from "../../support/agents.ts";
import { Provider, settingsFor } from "../../support/driver.ts";
import { eventually } from "../../support/eventually.ts";
import { startProxy } from "../../support/proxy.ts";
import { linkNames, makePolicy, makeRole, tokenWith } from "./support.ts";

const agent = await useConsul();
const names = Array.from({ length: 60 }, (_, index) => `p${index}`).sort();
for (const name of names) await makePolicy(agent, name);
const withoutKeys = (await tokenWith(agent, "acl-only", 'acl = "write"')).SecretID;

const stack = (token: string, through = agent) => Provider.start("consul", settingsFor("consul", through, token));
const attach = (provider: Provider, roleId: string, policy: string) =>
  provider.create("AclRolePolicyAttachment", { roleId, policy });

test("two stacks that attach to and detach from one role at once lose nothing, and leave no lock", async () => {
  const { ID } = await makeRole(agent, "shared");
  await using one = await stack(agent.token);
  await using two = await stack(agent.token);
  const attachAll = (policies: string[]) =>
    Promise.all(policies.map((policy, index) => attach(index % 2 ? one : two, ID, policy)));
  const links = await attachAll(names.slice(0, 40));
  expect(await linkNames(agent, `/v1/acl/role/${ID}`)).toEqual(names.slice(0, 40));

  await Promise.all([attachAll(names.slice(40)), ...links.slice(0, 20).map((link) => link.destroy())]);
  expect(await linkNames(agent, `/v1/acl/role/${ID}`)).toEqual(names.slice(20));
  expect((await agent.fetch("GET", "/v1/kv/steppe/?keys")).status).toBe(404);
});

test("a lock is waited for, and taken over once it is abandoned", async () => {
  const { ID } = await makeRole(agent, "held");
  await agent.api("PUT", `/v1/kv/steppe/locks/acl/${ID}`, "another run");
  await using provider = await stack(agent.token);
  const link = provider.resource("AclRolePolicyAttachment");
  const attaching = link.up({ roleId: ID, policy: "p0" });
  await eventually(() => expect(link.logged()).toContain("another run holds"));
  expect(await linkNames(agent, `/v1/acl/role/${ID}`)).toEqual([]);

  const now = Date.now;
  using _ = vi.spyOn(Date, "now").mockImplementation(() => now() + 31_000);
  await attaching;
  expect(await linkNames(agent, `/v1/acl/role/${ID}`)).toEqual(["p0"]);
});

test("a lock is released through a run of failures", async () => {
  const { ID } = await makeRole(agent, "released");
  await using proxy = await startProxy(agent);
  await using provider = await stack(agent.token, proxy);
  proxy.breakNext(/^DELETE \/v1\/kv\/steppe\//, ...Array(6).fill({ status: 404, body: "<html>Not Found</html>" }));
  await provider.create("AclRolePolicyAttachment", { roleId: ID, policy: "p0" });
  expect(proxy.requests.filter(({ method }) => method === "DELETE")).toHaveLength(7);
  expect((await agent.fetch("GET", `/v1/kv/steppe/locks/acl/${ID}`)).status).toBe(404);
});

test("without the lock, an attach and a detach that are undone after they were read back are made again", async () => {
  const { ID } = await makeRole(agent, "raced");
  const url = `/v1/acl/role/${ID}`;
  await using proxy = await startProxy(agent);
  await using provider = await stack(withoutKeys, proxy);
  /** Another stack reads the role now, and writes it just after our next edit has been read back. */
  const race = async (Name: string) => {
    const stale = await agent.api<{ Policies?: object[] }>("GET", url);
    let readsToGo: number | undefined;
    proxy.afterActing = async (request) => {
      if (!request.url.startsWith(url)) return;
      if (request.method === "PUT") readsToGo ??= 1;
      else if (readsToGo !== undefined && --readsToGo === 0) {
        await agent.api("PUT", url, { ...stale, Policies: [...(stale.Policies ?? []), { Name }] });
      }
    };
  };

  await race("p1");
  const link = await attach(provider, ID, "p0");
  expect(await linkNames(agent, url)).toEqual(["p0", "p1"]);
  await race("p2");
  await link.destroy();
  expect(await linkNames(agent, url)).toEqual(["p1", "p2"]);
});
