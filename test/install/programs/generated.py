"""Uses the generated SDKs in each of the forms that Python programs use."""
import pulumi
import pulumi_consul as consul
import pulumi_nomad as nomad

from_class = nomad.Namespace(
    "class", name="from-class", capabilities=nomad.NamespaceCapabilitiesArgs(enabled_task_drivers=["docker"])
)
as_dict: nomad.NamespaceCapabilitiesArgsDict = {"enabled_task_drivers": ["exec"]}
from_dict = nomad.Namespace("dict", name="from-dict", capabilities=as_dict)
variable = nomad.Variable("variable", nomad.VariableArgs(path="app", items={"password": "hunter2"}))
policy = consul.AclPolicy("policy", rules='operator = "read"')

pulumi.export("drivers", [each.capabilities.enabled_task_drivers for each in (from_class, from_dict)])
pulumi.export("items", nomad.get_variable_output(path=variable.path).items)
pulumi.export("rules", consul.get_acl_policy_output(name=policy.name).rules)
