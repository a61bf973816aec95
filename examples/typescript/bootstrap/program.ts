import * as consul from "@pulumi/consul";
import * as nomad from "@pulumi/nomad";
import * as pulumi from "@pulumi/pulumi";

/** Waits for new servers, bootstraps their ACLs, and deploys with the tokens that this gives. */
export function program() {
  const config = new pulumi.Config();
  // These could as well be outputs of the machines that the same program creates.
  const nomadAddress = config.require("nomadAddress");
  const consulAddress = config.require("consulAddress");

  const newConsul = new consul.Provider("new", { address: consulAddress, waitForReady: "5m" });
  const consulRoot = new consul.AclBootstrap("root", {}, { provider: newConsul });
  const consulAdmin = new consul.Provider("admin", { address: consulAddress, token: consulRoot.secretId });
  new consul.KeyPrefix(
    "cluster",
    { pathPrefix: "cluster/", subkeys: { owner: "platform" } },
    { provider: consulAdmin },
  );

  const newNomad = new nomad.Provider("new", { address: nomadAddress, waitForReady: "5m" });
  const nomadRoot = new nomad.AclBootstrap("root", {}, { provider: newNomad });
  const nomadAdmin = new nomad.Provider("admin", { address: nomadAddress, secretId: nomadRoot.secretId });
  const hello = { name: "hello", driver: "raw_exec", config: { command: "echo", args: ["The cluster works."] } };
  new nomad.Job(
    "hello",
    { waitFor: "complete", spec: { id: "hello", type: "batch", groups: [{ name: "hello", tasks: [hello] }] } },
    { provider: nomadAdmin },
  );

  return { nomadToken: nomadRoot.secretId, consulToken: consulRoot.secretId };
}
