"""A program as its author would have written it for pulumi-nomad and pulumi-consul."""
import json

import pulumi
import pulumi_consul as consul
import pulumi_nomad as nomad

config = pulumi.Config()
prefix = config.require("prefix")

JOBSPEC = """
variable "namespace" {}

job "report" {
  namespace = var.namespace
  group "report" {
    task "report" {
      driver = "raw_exec"
      config { command = "true" }
    }
  }
}
"""


def on_nomad(name, provider=None):
    opts = pulumi.ResourceOptions(provider=provider)
    namespace = nomad.Namespace(name, name=name, meta={"owner": "python"}, opts=opts)
    policy = nomad.AclPolicy(name, rules_hcl='namespace "*" { policy = "read" }', opts=opts)
    nomad.AclToken(name, type="client", policies=[policy.name], opts=opts)
    nomad.Variable(name, namespace=namespace.name, path="app/db", items={"password": "hunter2"}, opts=opts)
    hcl2 = nomad.JobHcl2Args(vars={"namespace": namespace.name})
    job = nomad.Job(name, jobspec=JOBSPEC, hcl2=hcl2, purge_on_destroy=True, opts=opts)
    found = nomad.get_namespace_output(name=namespace.id, opts=pulumi.InvokeOptions(provider=provider))
    return {"group": job.task_groups[0].name, "owner": found.meta["owner"]}


def on_consul(name, provider=None):
    opts = pulumi.ResourceOptions(provider=provider)
    policy = consul.AclPolicy(name, rules='key_prefix "" { policy = "read" }', opts=opts)
    consul.AclToken(name, policies=[policy.name], opts=opts)
    keys = consul.KeyPrefix(name, path_prefix=f"{name}/", subkeys={"owner": "python"}, opts=opts)
    consul.Keys(name, keys=[consul.KeysKeyArgs(path=f"{name}-key", value="1", delete=True)], opts=opts)
    consul.ConfigEntry(name, kind="service-defaults", name=name, config_json=json.dumps({"Protocol": "http"}), opts=opts)
    found = consul.get_key_prefix_output(path_prefix=keys.id.apply(lambda _: f"{name}/"), opts=pulumi.InvokeOptions(provider=provider))
    return {"owner": found.subkeys["owner"]}


other_nomad = nomad.Provider(
    "other",
    address=config.require("nomadAddress"),
    secret_id=config.require_secret("nomadToken"),
    skip_verify=False,
    headers=[nomad.ProviderHeaderArgs(name="X-Team", value="platform")],
)
other_consul = consul.Provider(
    "other",
    address=config.require("consulAddress"),
    token=config.require_secret("consulToken"),
    insecure_https=False,
    headers=[consul.ProviderHeaderArgs(name="X-Team", value="platform")],
)

pulumi.export("nomad", [on_nomad(f"{prefix}-default"), on_nomad(f"{prefix}-explicit", other_nomad)])
pulumi.export("consul", [on_consul(f"{prefix}-default"), on_consul(f"{prefix}-explicit", other_consul)])
