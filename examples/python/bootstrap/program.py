import pulumi
import pulumi_consul as consul
import pulumi_nomad as nomad


def through(provider):
    return pulumi.ResourceOptions(provider=provider)


def program():
    """Waits for new servers, bootstraps their ACLs, and deploys with the tokens that this gives."""
    config = pulumi.Config()
    # These could as well be outputs of the machines that the same program creates.
    nomad_address = config.require("nomadAddress")
    consul_address = config.require("consulAddress")

    new_consul = consul.Provider("new", address=consul_address, wait_for_ready="5m")
    consul_root = consul.AclBootstrap("root", opts=through(new_consul))
    consul_admin = consul.Provider("admin", address=consul_address, token=consul_root.secret_id)
    consul.KeyPrefix("cluster", path_prefix="cluster/", subkeys={"owner": "platform"}, opts=through(consul_admin))

    new_nomad = nomad.Provider("new", address=nomad_address, wait_for_ready="5m")
    nomad_root = nomad.AclBootstrap("root", opts=through(new_nomad))
    nomad_admin = nomad.Provider("admin", address=nomad_address, secret_id=nomad_root.secret_id)
    hello = nomad.JobSpecTaskArgs(
        name="hello", driver="raw_exec", config={"command": "echo", "args": ["The cluster works."]}
    )
    nomad.Job(
        "hello",
        wait_for="complete",
        spec=nomad.JobSpecArgs(id="hello", type="batch", groups=[nomad.JobSpecGroupArgs(name="hello", tasks=[hello])]),
        opts=through(nomad_admin),
    )

    pulumi.export("nomadToken", nomad_root.secret_id)
    pulumi.export("consulToken", consul_root.secret_id)
