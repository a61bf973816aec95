import pulumi
import pulumi_nomad as nomad


def program():
    """Each release migrates the database once. Only if that succeeds does a canary start, and then the rest follow."""
    config = pulumi.Config()
    release = config.require("release")
    # A file on the client stands in for the database.
    env = {"RELEASE": release, "DATABASE": config.require("database")}

    migrate: nomad.JobSpecTaskArgsDict = {
        "name": "migrate",
        "driver": "raw_exec",
        "env": env,
        "config": {"command": "sh", "args": ["-c", 'echo "migrated to $RELEASE" >> "$DATABASE"']},
    }
    migration = nomad.Job(
        "migration",
        wait_for="complete",
        run_once=True,
        triggers=release,
        spec={
            "id": "migration",
            "type": "batch",
            "groups": [
                {"name": "migrate", "restart": {"attempts": 0}, "reschedule": {"attempts": 0}, "tasks": [migrate]},
            ],
        },
    )

    server: nomad.JobSpecTaskArgsDict = {
        "name": "server",
        "driver": "raw_exec",
        "env": env,
        "templates": [{"destination": "local/index.html", "data": f"release {release}"}],
        "config": {
            "command": "python3",
            "args": ["-m", "http.server", "-d", "local", "-b", "${NOMAD_IP_http}", "${NOMAD_PORT_http}"],
        },
    }
    servers: nomad.JobSpecGroupArgsDict = {
        "name": "web",
        "count": 2,
        "update": {"canary": 1, "max_parallel": 2, "auto_revert": True, "min_healthy_time": "1s"},
        "networks": [{"ports": [{"name": "http"}]}],
        "services": [
            {
                "name": "web",
                "provider": "nomad",
                "port": "http",
                "checks": [{"type": "http", "path": "/", "interval": "1s", "timeout": "1s"}],
            },
        ],
        "tasks": [server],
    }
    web = nomad.Job(
        "web",
        wait_for="healthy",
        promote=True,
        spec={"id": "web", "groups": [servers]},
        opts=pulumi.ResourceOptions(depends_on=[migration]),
    )

    pulumi.export("deployment", web.deployment_status)
