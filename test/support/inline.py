"""Usage: inline.py PROGRAM up|empty-preview

Runs a Python program, a file or a project's directory, as an inline program of the current project's stack.
"""
import os
import runpy
import sys

from pulumi import automation

path, operation = sys.argv[1:]


def program():
    runpy.run_path(path, run_name="__main__")


stack = automation.select_stack(
    "dev", project_name="steppe", program=program, opts=automation.LocalWorkspaceOptions(work_dir=os.getcwd())
)
result = stack.up() if operation == "up" else stack.preview(expect_no_changes=True)
print(result.stdout)
