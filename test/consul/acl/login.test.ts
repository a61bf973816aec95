import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { servicesFor, signedIdentity } from "../../../src/consul/client/login-aws.ts";
import type { Environment } from "../../../src/model/package.ts";
import type { Bag } from "../../../src/model/value.ts";
import { stopAfterAll, useConsul } from "../../support/agents.ts";
import { Provider } from "../../support/driver.ts";
import { startProxy } from "../../support/proxy.ts";
import { ACCOUNT, startAws } from "./aws.ts";
import { jwtIssuer, makePolicy, makeRole } from "./support.ts";

const agent = await useConsul();
const aws = await stopAfterAll(startAws());
await makePolicy(agent, "admin", 'acl = "write"');
await makeRole(agent, "admin", { Policies: [{ Name: "admin" }] });

async function addMethod(Name: string, Type: string, Config: object, Selector: string) {
  await agent.api("PUT", "/v1/acl/auth-method", { Name, Type, Config });
  await agent.api("PUT", "/v1/acl/binding-rule", { AuthMethod: Name, Selector, BindType: "role", BindName: "admin" });
}

interface Login {
  Description: string;
  AccessorID: string;
  ServiceIdentities: { ServiceName: string }[];
}

type Method = Bag & { authMethod: string };

const logins = (method: string) => agent.api<Login[]>("GET", `/v1/acl/tokens?authmethod=${method}`);

/** Makes two policies at once, which only a successful login allows. It gives the run's logins, as they were then. */
async function work(settings: { authJwt?: Method; authLoginAws?: Method } & Bag, env: Environment = {}) {
  await using provider = await Provider.start("consul", { address: agent.address, ...settings }, { env });
  await Promise.all([provider.create("AclPolicy", { rules: "" }), provider.create("AclPolicy", { rules: "" })]);
  return await logins((settings.authLoginAws ?? settings.authJwt).authMethod);
}

describe("authJwt", async () => {
  const { config, issue } = jwtIssuer();
  await addMethod("ci", "jwt", config, 'value.team == "shop"');
  const fromEnvironment = { authMethod: "ci", useTerraformCloudWorkloadIdentity: true };

  test("logs in once, with its labels, and wins over the token", async () => {
    const made = await work({
      token: "stale",
      authJwt: { authMethod: "ci", bearerToken: `${issue("shop")}\n`, meta: { run: "7" } },
    });
    expect(made).toMatchObject([{ Description: expect.stringContaining('{"run":"7"}') }]);
  });

  const start = (authMethod = "ci") =>
    Provider.start("consul", { address: agent.address, authJwt: { authMethod, bearerToken: issue("shop") } });

  test.each(["cancel", "stop"] as const)("logs out when the engine ends the run with a %s", async (end) => {
    await using provider = await start();
    await provider.create("AclPolicy", { rules: "" });
    expect(await logins("ci")).toHaveLength(1);
    await provider[end]();
    expect(await logins("ci")).toEqual([]);
  });

  test("logs in again, once, when its token ends during the run", async () => {
    await using provider = await start();
    const policies = await Promise.all([1, 2, 3].map(() => provider.create("AclPolicy", { rules: "" })));
    const [first] = await logins("ci");
    await agent.api("DELETE", `/v1/acl/token/${first.AccessorID}`);
    expect(await Promise.all(policies.map((policy) => policy.refresh()))).toEqual([[], [], []]);
    expect(await logins("ci")).toHaveLength(1);
  });

  test("keeps its login after a denial, and points at the binding rules", async () => {
    await using provider = await start();
    await expect(provider.create("Node", { name: "n", address: "192.0.2.1" })).rejects.toThrow(/may not|binding rules/);
    await expect(provider.create("AutopilotConfig", {})).rejects.toThrow("binding rules");
    expect(await logins("ci")).toHaveLength(1);
  });

  test("leaves the token that the agent keeps for an AgentService", async () => {
    await agent.api("PUT", "/v1/acl/auth-method", { Name: "mill", Type: "jwt", Config: config });
    await agent.api("PUT", "/v1/acl/binding-rule", { AuthMethod: "mill", BindType: "service", BindName: "mill" });
    await using provider = await start("mill");
    await provider.create("AgentService", { name: "mill" });
    await provider.cancel();
    expect(await logins("mill")).toHaveLength(1);
  });

  test("takes a workload identity from the environment", async () => {
    await work(
      { authJwt: { ...fromEnvironment, bearerToken: "unused" } },
      { TFC_WORKLOAD_IDENTITY_TOKEN: issue("shop") },
    );
    await expect(work({ authJwt: fromEnvironment })).rejects.toThrow("TFC_WORKLOAD_IDENTITY_TOKEN is empty");
  });

  test.each([
    ["no rule matches", issue("guests")],
    ["another key signed it", jwtIssuer().issue("shop")],
  ])("points at the login when %s", async (_, bearerToken) => {
    await expect(work({ authJwt: { authMethod: "ci", bearerToken } })).rejects.toThrow("Check the provider's authJwt");
  });

  test("waits until a lagging server knows the new token", async () => {
    let lag = 2;
    await using proxy = await startProxy(agent);
    proxy.fault = ({ headers }) =>
      headers["x-consul-token"] && lag-- > 0 ? { status: 403, body: "ACL not found" } : undefined;
    await work({ address: proxy.address, authJwt: { authMethod: "ci", bearerToken: issue("shop") } });
    expect(lag).toBeLessThan(0);
  });

  test.each(["/v1/acl/login", "/v1/acl/policy"])("masks the JWT and the token in a refusal of %s", async (path) => {
    await using proxy = await startProxy(agent);
    proxy.fault = ({ url, headers, body }) =>
      url.split("?")[0] === path
        ? { status: 400, body: `no <${headers["x-consul-token"] ?? JSON.parse(String(body)).BearerToken}>` }
        : undefined;
    const env = { TFC_WORKLOAD_IDENTITY_TOKEN: issue("shop") };
    await expect(work({ address: proxy.address, authJwt: fromEnvironment }, env)).rejects.toThrow("no <[secret]>");
  });
});

describe("authLoginAws", async () => {
  const [credentials, identity, absent] = ["credentials", "identity", "absent"].map((name) =>
    join(agent.directory, name),
  );
  await writeFile(credentials, "[build]\naws_access_key_id = filed\naws_secret_access_key = filed-secret\n");
  await writeFile(identity, "trusted");
  // The SDK reads some variables from the process, which is this one unless the built provider is under test.
  const isolated = { AWS_EC2_METADATA_DISABLED: "true", AWS_CONFIG_FILE: absent, AWS_SHARED_CREDENTIALS_FILE: absent };
  for (const [name, value] of Object.entries(isolated)) vi.stubEnv(name, value);

  const config = {
    BoundIAMPrincipalARNs: [`${ACCOUNT}:*`],
    EnableIAMEntityDetails: true,
    IAMEntityTags: ["team"],
    ServerIDHeaderValue: "consul.test",
    STSEndpoint: aws.address,
    IAMEndpoint: aws.address,
  };
  await addMethod("aws", "aws-iam", config, 'entity_tags.team == "shop"');
  await agent.api("PUT", "/v1/acl/binding-rule", {
    AuthMethod: "aws",
    BindType: "service",
    BindName: "${entity_name}",
  });
  const base = {
    authMethod: "aws",
    serverIdHeaderValue: "consul.test",
    awsStsEndpoint: aws.address,
    awsIamEndpoint: aws.address,
  };
  const logIn = (login: object, env: Environment = {}) =>
    work({ authLoginAws: { ...base, ...login } }, { ...isolated, ...env });
  const key = { awsAccessKeyId: "given", awsSecretAccessKey: "given-secret" };
  const ambient = {
    AWS_ACCESS_KEY_ID: "role-env",
    AWS_SECRET_ACCESS_KEY: "role-env-secret",
    AWS_SESSION_TOKEN: "role-env-session",
  };

  test.each([
    ["given", key, ambient],
    ["env", {}, ambient],
    [
      "temp",
      { awsAccessKeyId: "role-temp", awsSecretAccessKey: "role-temp-secret", awsSessionToken: "role-temp-session" },
      {},
    ],
    ["filed", { awsProfile: "build", awsSharedCredentialsFile: credentials }, ambient],
    ["deploy", { ...key, awsRoleArn: `${ACCOUNT}:role/deploy`, awsRoleSessionName: "run", awsRegion: "eu-west-1" }, {}],
    ["web", { awsWebIdentityTokenFile: identity, awsRoleArn: `${ACCOUNT}:role/web` }, {}],
  ])("proves the identity %s to a real aws-iam auth method", async (ServiceName, login, env) => {
    expect(await logIn(login, env)).toMatchObject([{ ServiceIdentities: [{ ServiceName }] }]);
  });

  test("reaches STS through the environment's proxy, also to assume a role", async () => {
    // Only the proxy knows this name.
    await using proxy = await startProxy(aws, { prefix: "http://sts.invalid" });
    const login = { ...key, awsRoleArn: `${ACCOUNT}:role/far`, awsStsEndpoint: "http://sts.invalid" };
    const HTTP_PROXY = proxy.address.replace(/http:\/\/sts.*/, "");
    expect(await signedIdentity({ ...base, ...login }, { ...isolated, HTTP_PROXY })).toContain("iam_request_body");
    const actions = proxy.requests.map(({ body }) => new URLSearchParams(String(body)).get("Action"));
    expect(actions).toEqual(["AssumeRole", "GetCallerIdentity"]);
  });

  test("sends CONSUL_LOGIN_BEARER_TOKEN as it is", async () => {
    const { config, issue } = jwtIssuer();
    await addMethod("presigned", "jwt", config, "");
    const env = { CONSUL_LOGIN_BEARER_TOKEN: issue("shop") };
    expect(await logIn({ ...key, authMethod: "presigned" }, env)).toHaveLength(1);
  });

  test.each([
    [{ ...key, awsSecretAccessKey: "wrong" }, "STS answered 403 SignatureDoesNotMatch"],
    [{ awsAccessKeyId: "given" }, "needs both its ID and its secret"],
    [{ ...key, serverIdHeaderValue: "other" }, "Check the provider's authJwt or authLoginAws"],
  ])("explains %j", async (login, message) => {
    await expect(logIn(login)).rejects.toThrow(message);
  });

  test.each([
    [{}, "sts.us-east-1.amazonaws.com", "iam.amazonaws.com", "us-east-1"],
    [{ AWS_DEFAULT_REGION: "eu-west-1" }, "sts.eu-west-1.amazonaws.com", "iam.amazonaws.com", "us-east-1"],
    [{ AWS_REGION: "us-gov-east-1" }, "sts.us-gov-east-1.amazonaws.com", "iam.us-gov.amazonaws.com", "us-gov-west-1"],
    [
      { AWS_REGION: "cn-northwest-1" },
      "sts.cn-northwest-1.amazonaws.com.cn",
      "iam.cn-north-1.amazonaws.com.cn",
      "cn-north-1",
    ],
  ])("names AWS's endpoints for %j", (env, ...expected) => {
    const { sts, iam } = servicesFor({ authMethod: "aws" }, env);
    expect([sts.url.host, iam.url.host, iam.region]).toEqual(expected);
  });
});
