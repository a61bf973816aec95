/** A program as its author would have written it for @pulumi/consul. */
import * as pulumi from "@pulumi/pulumi";
import * as consul from "published-consul";

function onConsul(name: string, provider?: consul.Provider) {
  const options = { provider };
  const policy = new consul.AclPolicy(name, { rules: 'key_prefix "" { policy = "read" }' }, options);
  new consul.AclToken(name, { policies: [policy.name] }, options);
  const keys = new consul.KeyPrefix(name, { pathPrefix: `${name}/`, subkeys: { owner: "node" } }, options);
  new consul.Keys(name, { keys: [{ path: `${name}-key`, value: "1", delete: true }] }, options);
  new consul.ConfigEntry(name, { kind: "service-defaults", name, configJson: '{"Protocol":"http"}' }, options);
  const node = new consul.Node(name, { address: "192.0.2.1" }, options);
  new consul.Service(name, { node: node.name, port: 80, tags: ["web"] }, options);
  const found = consul.getKeyPrefixOutput({ pathPrefix: keys.pathPrefix }, { provider, dependsOn: keys });
  return { owner: found.subkeys.owner };
}

export function program() {
  const config = new pulumi.Config();
  const prefix = config.require("prefix");
  const other = new consul.Provider("other", {
    address: config.require("consulAddress"),
    token: config.requireSecret("consulToken"),
    insecureHttps: false,
    headers: [{ name: "X-Team", value: "platform" }],
  });
  return { consul: [onConsul(`${prefix}-default`), onConsul(`${prefix}-explicit`, other)] };
}
