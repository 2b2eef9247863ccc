"""IR to IR that runs fewer instructions. README.md has the task."""

import json
import sys

import ir


def optimise(function: ir.Function) -> None:
    """Edits the function in place."""
    # Start here. This saves nothing.


if __name__ == "__main__":
    module = json.load(sys.stdin)
    for function in module["functions"]:
        optimise(function)
    json.dump(module, sys.stdout, indent=1)
