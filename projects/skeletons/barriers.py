"""Which barriers are divergent or redundant. README.md has the task."""

import json
import sys

import ir


def classify(function: ir.Function, branches: dict[str, str]) -> list[str]:
    """`branches` has a class for each block that ends in a branch."""
    # Start here. This trusts every barrier.
    return ["needed" for block in function["blocks"] for it in block["instructions"] if it["op"] == "syncb"]


if __name__ == "__main__":
    given = json.load(sys.stdin)
    verdicts = classify(given["ir"]["functions"][0], given["uniformity"]["functions"][0]["branches"])
    json.dump({"barriers": verdicts}, sys.stdout)
