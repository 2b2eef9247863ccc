"""A solution to `ssa`, from its handout alone."""

import itertools
import json
import sys

import graphs
import ir

module = json.load(sys.stdin)
function = module["functions"][0]
blocks = {block["name"]: block for block in function["blocks"]}
predecessors = ir.predecessors(function)
dominators = graphs.dominators(predecessors)
frontier = {
    name: {to for to in blocks if any(name in dominators[it] for it in predecessors[to])}
    - {to for to in blocks if name in dominators[to] - {to}}
    for name in blocks
}
types = {value["name"]: value["type"] for block in blocks.values() for value in ir.defined_in(block)}
numbers = itertools.count()

merged: dict[str, list[str]] = {name: [] for name in blocks}
for variable in types:
    pending = [name for name in blocks if any(it["name"] == variable for it in ir.defined_in(blocks[name]))]
    while pending:
        for join in frontier[pending.pop()]:
            if variable not in merged[join]:
                merged[join].append(variable)
                pending.append(join)


def rename(name: str, current: dict[str, str]) -> None:
    def define(variable: str) -> ir.Value:
        current[variable] = f"v.{next(numbers)}"
        return {"name": current[variable], "type": types[variable]}

    def use(variable: str) -> str:
        if variable not in current:
            renamed.append({"op": "undefined", "operands": [], "results": [define(variable)]})
        return current[variable]

    block = blocks[name]
    renamed: list[ir.Instruction] = []
    block["parameters"] = [define(it) for it in merged[name]]
    for instruction in block["instructions"]:
        instruction["operands"] = [use(it) for it in instruction["operands"]]
        instruction["results"] = [define(it["name"]) for it in instruction["results"]]
        renamed.append(instruction)
    block["terminator"]["operands"] = [use(it) for it in block["terminator"]["operands"]]
    for target in block["terminator"]["targets"]:
        target["arguments"] = [use(it) for it in merged[target["block"]]]
    block["instructions"] = renamed
    for child in blocks:
        if dominators[child] - {child} == dominators[name]:
            rename(child, dict(current))


rename(function["blocks"][0]["name"], {it["name"]: it["name"] for it in function["parameters"]})
json.dump(module, sys.stdout, indent=1)
