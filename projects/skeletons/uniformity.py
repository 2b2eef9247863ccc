"""Which values differ between threads. README.md has the task."""

import json
import sys

import ir

CLASSES = ["uniform", "block-uniform", "warp-uniform", "divergent"]


def analyse(function: ir.Function) -> tuple[dict[str, str], dict[str, str]]:
    """Gives a class for each value, and one for each block that ends in a branch."""
    # Start here. To call everything divergent is sound, and of no use.
    values = {value["name"]: "divergent" for block in function["blocks"] for value in ir.defined_in(block)}
    branches = {block["name"]: "divergent" for block in function["blocks"] if block["terminator"]["op"] == "branch"}
    return values, branches


if __name__ == "__main__":
    functions = []
    for function in json.load(sys.stdin)["functions"]:
        values, branches = analyse(function)
        functions.append({"name": function["name"], "values": values, "branches": branches})
    json.dump({"format": "tgc-uniformity", "version": 1, "functions": functions}, sys.stdout, indent=1)
