"""Runs each snippet of a JSON file against mocks, and prints the resources and calls that it makes."""
import json
import sys

import pulumi
import pulumi_consul
import pulumi_nomad
from pulumi.runtime.sync_await import _sync_await

made = []


def plain(value):
    if isinstance(value, dict):
        is_secret = "4dabf18193072939515e22adb298388d" in value
        return plain(value["value"]) if is_secret else {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


class Recorder(pulumi.runtime.Mocks):
    def new_resource(self, args):
        made.append({"token": args.typ, "inputs": plain(args.inputs)})
        return args.name, args.inputs

    def call(self, args):
        made.append({"token": args.token, "inputs": plain(args.args)})
        return {}


pulumi.runtime.set_mocks(Recorder())
with open(sys.argv[1], encoding="utf-8") as snippets:
    for snippet in json.load(snippets):
        names = {"pulumi": pulumi, "nomad": pulumi_nomad, "consul": pulumi_consul}
        exec(compile(snippet["code"], snippet["name"], "exec"), names)
_sync_await(pulumi.runtime.stack.wait_for_rpcs())
print(json.dumps(made))
