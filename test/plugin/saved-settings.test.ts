import { expect, test } from "vitest";
import { makeToken } from "../consul/acl/support.ts";
import { codeIn } from "../docs/pages.ts";
import { useConsul, useNomad } from "../support/agents.ts";
import { failureOf } from "../support/eventually.ts";
import { declareResource, useStack } from "../support/pulumi.ts";

const [nomad, consul] = await Promise.all([useNomad({ client: false }), useConsul()]);
const newTokens = async () => ({
  nomad: await nomad.api<{ AccessorID: string; SecretID: string }>("POST", "/v1/acl/token", { Type: "management" }),
  consul: await makeToken(consul, { Policies: [{ Name: "global-management" }] }),
});
const configOf = (tokens) => ({
  "nomad:secretId": { value: tokens.nomad.SecretID, secret: true },
  "consul:token": { value: tokens.consul.SecretID, secret: true },
});
const old = await newTokens();
const program = () => {
  declareResource("nomad:index/variable:Variable", "variable", { path: "shop/db", items: { a: "b" } });
  declareResource("consul:index/aclPolicy:AclPolicy", "policy", { rules: "#" });
};
const { stack } = await useStack({ nomad, consul, program, config: configOf(old) });

test("after a token is rotated, a refresh says that it used the state's, and the documented workflow goes on", async () => {
  await stack.up();
  await stack.setAllConfig(configOf(await newTokens()));
  await nomad.api("DELETE", `/v1/acl/token/${old.nomad.AccessorID}`);
  await consul.api("DELETE", `/v1/acl/token/${old.consul.AccessorID}`);

  const failure = await failureOf(stack.up({ refresh: true }));
  for (const setting of ["secretId", "token"]) {
    expect(failure).toMatch(new RegExp(`took the provider's ${setting} from the stack's state.*--run-program`));
  }
  expect(failure).toContain("Nomad does not accept the provider's token");
  expect(failure).not.toContain("capability");

  const commands = codeIn("yaml").flatMap(({ code }) => code.match(/pulumi .*refresh.*/g) ?? []);
  expect(commands.filter((command) => !command.includes("--run-program"))).toEqual([]);
  await stack.preview({ refresh: true, runProgram: true });
  expect((await stack.up({ refresh: true, runProgram: true })).summary.result).toBe("succeeded");

  // A token that the program itself gives is not said to come from the state.
  await stack.setAllConfig(configOf(old));
  expect(await failureOf(stack.refresh({ runProgram: true }))).toMatch(/^(?!.*took the provider's).*answered 403/s);
});
