"""IR with variables to SSA. README.md has the task."""

import json
import sys

import ir


def construct_ssa(function: ir.Function) -> None:
    """Edits the function in place."""
    # Start here. This leaves each variable as it is.


if __name__ == "__main__":
    module = json.load(sys.stdin)
    for function in module["functions"]:
        construct_ssa(function)
    json.dump(module, sys.stdout, indent=1)
