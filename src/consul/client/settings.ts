import { consulConnectionSettings as connection } from "../../http/consul-connection.ts";
import { connectionSettings as shared } from "../../http/settings.ts";
import type { Values } from "../../model/field.ts";
import * as f from "../../model/fields.ts";

const login = {
  authMethod: f.string("The name of the auth method.").required(),
  meta: f.stringMap("Labels for the token that the login makes."),
};

export const settings = {
  ...shared,
  ...connection,
  address: connection.address.default("localhost:8500"),
  tokenFile: connection.tokenFile.addition(),
  namespace: f.string("The namespace for new resources that name none. Needs Consul Enterprise."),
  authJwt: f.object("Logs in with a JWT, and uses the resulting token instead of `token`.", {
    ...login,
    bearerToken: f.string("The JWT.").secret(),
    useTerraformCloudWorkloadIdentity: f.boolean("Takes the JWT from `TFC_WORKLOAD_IDENTITY_TOKEN` instead."),
  }),
  authLoginAws: f.object("Logs in with an AWS IAM identity. It wins over `authJwt` and `token`.", {
    ...login,
    awsAccessKeyId: f.string("The access key's ID. Falls back on `AWS_ACCESS_KEY_ID`."),
    awsSecretAccessKey: f.string("The access key's secret. Falls back on `AWS_SECRET_ACCESS_KEY`.").secret(),
    awsSessionToken: f.string("The token of temporary credentials. Falls back on `AWS_SESSION_TOKEN`.").secret(),
    awsProfile: f.string("The profile to take credentials from. Falls back on `AWS_PROFILE`."),
    awsSharedCredentialsFile: f.string("The file of profiles. Falls back on `AWS_SHARED_CREDENTIALS_FILE`."),
    awsWebIdentityTokenFile: f.string("A file with an OIDC token. Falls back on `AWS_WEB_IDENTITY_TOKEN_FILE`."),
    awsRoleArn: f.string("A role to assume first. Falls back on `AWS_ROLE_ARN`."),
    awsRoleSessionName: f.string("The session name for that role. Falls back on `AWS_ROLE_SESSION_NAME`."),
    awsRegion: f.string("The AWS region. Falls back on `AWS_REGION`, `AWS_DEFAULT_REGION`, then `us-east-1`."),
    awsIamEndpoint: f.string("The URL of IAM, where it is not the public one."),
    awsStsEndpoint: f.string("The URL of STS, where it is not the public one."),
    serverIdHeaderValue: f.string("The server ID that the auth method expects among the signed headers."),
    namespace: f.string("The auth method's namespace. Needs Consul Enterprise."),
    partition: f.string("The auth method's admin partition. Needs Consul Enterprise."),
  }),
};

export type Settings = Values<typeof settings>;
