import pulumi
import pulumi_nomad as nomad


def program():
    """A new `greeting` updates the web service, and leaves the pack's other job alone."""
    config = pulumi.Config()

    greeter = nomad.Pack(
        "greeter",
        source=config.get("source", "../../packs/greeter"),
        vars={
            "greeting": config.get("greeting", "Hello"),
            "count": 2,
            "resources": {"cpu": 30},
            "check_schedule": "@yearly",
        },
        wait_for="healthy",
    )

    pulumi.export("notes", greeter.outputs)
    pulumi.export("jobs", greeter.jobs.apply(lambda jobs: [job.name for job in jobs]))
