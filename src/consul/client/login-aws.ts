/** The bearer token of Consul's `aws-iam` auth method: signed AWS requests, which Consul sends to learn who signed. */
import { fromIni, fromNodeProviderChain, fromTemporaryCredentials, fromTokenFile } from "@aws-sdk/credential-providers";
import { Hash } from "@smithy/hash-node";
import { SignatureV4 } from "@smithy/signature-v4";
import { Endpoint } from "../../http/endpoint.ts";
import { proxyFor, proxyOptions } from "../../http/proxy.ts";
import type { Environment } from "../../model/package.ts";
import type { Settings } from "./settings.ts";

type Login = NonNullable<Settings["authLoginAws"]>;
type CredentialProvider = ReturnType<typeof fromIni>;
type Headers = Record<string, string>;

interface Service {
  name: "sts" | "iam";
  region: string;
  url: URL;
}

const WHO_AM_I = { Action: "GetCallerIdentity", Version: "2011-06-15" };
const TIMEOUT_MILLISECONDS = 30_000;

export async function signedIdentity(login: Login, environment: Environment): Promise<string> {
  try {
    return await sign(login, environment);
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    throw new Error(
      `cannot prove an AWS identity: ${error.message.replace(/\.$/, "")}. Check authLoginAws and the AWS credentials.`,
    );
  }
}

async function sign(login: Login, environment: Environment): Promise<string> {
  const { sts, iam } = servicesFor(login, environment);
  const credentials = await credentialsFor(login, environment, sts)();
  const serverId: Headers = login.serverIdHeaderValue ? { "x-consul-iam-serverid": login.serverIdHeaderValue } : {};
  const signed = async ({ name, region, url }: Service, action: Record<string, string>, extra: Headers = {}) => {
    const signer = new SignatureV4({ service: name, region, credentials, sha256: Hash.bind(null, "sha256") });
    const body = new URLSearchParams(action).toString();
    const { host, hostname, protocol, pathname: path } = url;
    const headers = { host, "content-type": "application/x-www-form-urlencoded; charset=utf-8", ...serverId, ...extra };
    return { body, headers: (await signer.sign({ method: "POST", protocol, hostname, path, headers, body })).headers };
  };

  // An auth method with EnableIAMEntityDetails also wants a request for the user or role itself.
  const entityAction = entityActionFor(await callerArn(sts, await signed(sts, WHO_AM_I), environment));
  const entity = entityAction && (await signed(iam, { ...entityAction, Version: "2010-05-08" }));
  const { headers, body } = await signed(
    sts,
    WHO_AM_I,
    entity && {
      "x-consul-iam-getentity-method": "POST",
      "x-consul-iam-getentity-url": iam.url.href,
      "x-consul-iam-getentity-headers": goHeaders(entity.headers),
      "x-consul-iam-getentity-body": entity.body,
    },
  );
  const base64 = (text: string) => Buffer.from(text).toString("base64");
  return JSON.stringify({
    iam_http_request_method: "POST",
    iam_request_url: base64(sts.url.href),
    iam_request_headers: base64(goHeaders(headers)),
    iam_request_body: base64(body),
  });
}

/** STS is regional. IAM has one endpoint in each of AWS's partitions. */
export function servicesFor(login: Login, environment: Environment): Record<Service["name"], Service> {
  const region = login.awsRegion || environment.AWS_REGION || environment.AWS_DEFAULT_REGION || "us-east-1";
  const domain = region.startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
  const [iamHost, iamRegion] = region.startsWith("cn-")
    ? ["iam.cn-north-1", "cn-north-1"]
    : region.startsWith("us-gov-")
      ? ["iam.us-gov", "us-gov-west-1"]
      : ["iam", "us-east-1"];
  const url = (address: string) => new URL(address.includes("://") ? address : `https://${address}`);
  return {
    sts: { name: "sts", region, url: url(login.awsStsEndpoint || `sts.${region}.${domain}`) },
    iam: { name: "iam", region: iamRegion, url: url(login.awsIamEndpoint || `${iamHost}.${domain}`) },
  };
}

/** Credentials in the settings win over those in the environment, which win over the SDK's own search. */
function credentialsFor(login: Login, environment: Environment, sts: Service): CredentialProvider {
  const agent = proxyOptions(proxyFor(sts.url, environment));
  const requestHandler = { httpAgent: agent, httpsAgent: agent };
  const clientConfig = { region: sts.region, endpoint: sts.url.href, requestHandler };
  const roleArn = login.awsRoleArn || environment.AWS_ROLE_ARN;
  const roleSessionName = login.awsRoleSessionName || environment.AWS_ROLE_SESSION_NAME;
  const namesProfile = login.awsProfile || login.awsSharedCredentialsFile;
  const webIdentityTokenFile =
    login.awsWebIdentityTokenFile ||
    (!login.awsAccessKeyId && !namesProfile && environment.AWS_WEB_IDENTITY_TOKEN_FILE);
  if (webIdentityTokenFile) return fromTokenFile({ webIdentityTokenFile, roleArn, roleSessionName, clientConfig });

  const fallback = namesProfile ? {} : environment;
  const accessKeyId = (login.awsAccessKeyId || fallback.AWS_ACCESS_KEY_ID)?.trim();
  const secretAccessKey = (login.awsSecretAccessKey || fallback.AWS_SECRET_ACCESS_KEY)?.trim();
  // A session token belongs to one key, so the environment's is not paired with another from the settings.
  const isEnvironmentsKey = accessKeyId === fallback.AWS_ACCESS_KEY_ID?.trim();
  const sessionToken = (login.awsSessionToken || (isEnvironmentsKey ? fallback.AWS_SESSION_TOKEN : undefined))?.trim();
  if (!accessKeyId !== !secretAccessKey) throw new Error("an access key needs both its ID and its secret");

  const profiles = {
    profile: login.awsProfile || environment.AWS_PROFILE,
    filepath: login.awsSharedCredentialsFile || environment.AWS_SHARED_CREDENTIALS_FILE,
    configFilepath: environment.AWS_CONFIG_FILE,
    clientConfig,
  };
  const masterCredentials =
    accessKeyId && secretAccessKey
      ? async () => ({ accessKeyId, secretAccessKey, sessionToken })
      : (namesProfile ? fromIni : fromNodeProviderChain)(profiles);
  const params = { RoleArn: roleArn, RoleSessionName: roleSessionName };
  return roleArn ? fromTemporaryCredentials({ masterCredentials, params, clientConfig }) : masterCredentials;
}

async function callerArn({ url }: Service, request: { headers: Headers; body: string }, environment: Environment) {
  const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
  const sts = new Endpoint("STS", { address: url.origin }, environment);
  const response = await sts.send({ ...request, method: "POST", target: url.pathname, signal });
  const xml = response.bytes.toString();
  const element = (name: string) => new RegExp(`<${name}>([^<]+)<`).exec(xml)?.[1];
  // STS's longer explanations quote the request, session token included, so only the code is shown.
  return (
    element("Arn") ??
    Promise.reject(new Error(`STS answered ${response.status} ${element("Code") ?? "without an identity"}`))
  );
}

function entityActionFor(arn: string): Record<string, string> | undefined {
  const RoleName = /:assumed-role\/([^/]+)\//.exec(arn)?.[1];
  const UserName = /:user\/(?:.*\/)?([^/]+)$/.exec(arn)?.[1];
  if (RoleName) return { Action: "GetRole", RoleName };
  return UserName ? { Action: "GetUser", UserName } : undefined;
}

/** Headers as the JSON of Go's `http.Header`, whose look-ups need this exact case. */
function goHeaders({ host: _, ...headers }: Headers): string {
  const canonical = (name: string) => name.replace(/(^|-)[a-z]/g, (start) => start.toUpperCase());
  return JSON.stringify(Object.fromEntries(Object.entries(headers).map(([name, value]) => [canonical(name), [value]])));
}
