/** The rights that roles and tokens carry without a policy object. */
import * as f from "../../model/fields.ts";

export const serviceIdentity = {
  serviceName: f.string("The service's name.").required(),
  datacenters: f.stringSet("If given, the only datacenters in which it applies."),
};

const nodeIdentity = {
  nodeName: f.string("The node's name.").required(),
  datacenter: f.string("The node's datacenter.").required(),
};

const template = {
  templateName: f.string("The template, such as `builtin/service`.").required(),
  datacenters: f.stringSet("If given, the only datacenters in which it applies."),
};

export const templateVariables = { name: f.string("The name of the service, node or gateway.") };

const SERVICES = "The services whose standard rights it has.";
const NODES = "The nodes whose standard rights it has.";
const TEMPLATES = "Policies made from Consul's built-in templates.";
const VARIABLES = "What the template is filled in with.";

/** Consul merges the entries for one service, and gives them back in any order. */
function merged(services: { serviceName: string; datacenters?: string[] }[]) {
  const datacentersOf = (name: string) =>
    services.flatMap(({ serviceName, datacenters = [] }) => (serviceName === name ? datacenters : []));
  return Object.fromEntries(
    services.map(({ serviceName }) => [serviceName, [...new Set(datacentersOf(serviceName))].sort()]),
  );
}

export const identities = {
  serviceIdentities: f.objectSet(SERVICES, serviceIdentity).meaning(merged),
  nodeIdentities: f.objectSet(NODES, nodeIdentity).since("1.8.1"),
  templatedPolicies: f
    .objectSet(TEMPLATES, { ...template, templateVariables: f.object(VARIABLES, templateVariables) })
    .since("1.17"),
};

/** The identity fields, as functions return them. */
export const identityResults = {
  ...identities,
  templatedPolicies: f
    .objectList(TEMPLATES, {
      ...template,
      templateVariables: f.single(VARIABLES, templateVariables),
    })
    .since("1.17"),
};
