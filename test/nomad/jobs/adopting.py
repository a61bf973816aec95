"""A program for pulumi-nomad that imports one job, reads another, and looks for a policy that is not there."""
import pulumi
import pulumi_nomad as nomad

options = pulumi.ResourceOptions(import_="taken@dock")
taken = nomad.Job("taken", jobspec=pulumi.Config().require("jobspec"), opts=options)
seen = nomad.Job.get("seen", "seen@default")

pulumi.export("taken", [taken.namespace, taken.task_groups[0].name])
pulumi.export("seen", [seen.namespace, seen.task_groups[0].tasks[0].driver])
pulumi.export("hasPolicy", nomad.get_acl_policy(name="absent").name is not None)
