"""A solution to `uniformity`, from its handout alone."""

import json
import sys
from collections import defaultdict

import graphs
import ir

CLASSES = ["uniform", "block-uniform", "warp-uniform", "divergent"]
SOURCES = {"threadIdx.x": 3, "blockIdx.x": 1, "declare": 1}

function = json.load(sys.stdin)["functions"][0]
edges, loops = ir.successors(function), graphs.loops(function)
after = graphs.dominators(edges)
home = {value["name"]: block["name"] for block in function["blocks"] for value in ir.defined_in(block)}
order = list(edges)
forward = {name: [to for to in edges[name] if order.index(to) > order.index(name)] for name in edges}
values: dict[str, int] = defaultdict(int)
branches = {name: 0 for name in edges if len(edges[name]) > 1}


def apart(branch: str, graph: ir.Graph) -> list[set[str]]:
    """For each arm, the blocks up to the one where all meet again."""
    regions = [graphs.reached(graph, [to], after[branch] - {branch}) for to in edges[branch]]
    return [{to, *(it for name in region for it in graph[name])} for to, region in zip(edges[branch], regions)]


def leaving(loop: list[str]) -> int:
    """The weakest branch at which some threads may leave while others stay."""
    inside = [name for name in branches if name in loop]
    return max((branches[it] for it in inside if not set.union(*apart(it, forward)) <= set(loop)), default=0)


def read(value: str, block: str) -> int:
    return max([values[value], *(leaving(loop) for loop in loops if home.get(value) in loop and block not in loop)])


def joining(block: str) -> int:
    met = [branches[it] for it in branches if block in set.intersection(*apart(it, forward))]
    left = [leaving(loop) for loop in loops if block not in loop and any(block in edges[it] for it in loop)]
    return max(met + left, default=0)


before = None
while before != (values, branches):
    before = dict(values), dict(branches)
    for block in function["blocks"]:
        name, terminator = block["name"], block["terminator"]
        for it in block["instructions"]:
            source = SOURCES.get(it.get("position", it["op"]), 0)
            for result in it["results"]:
                values[result["name"]] = max([source, *(read(operand, name) for operand in it["operands"])])
        if name in branches:
            branches[name] = read(terminator["operands"][0], name)
        for target in terminator["targets"]:
            to = target["block"]
            for parameter, argument in zip(function["blocks"][order.index(to)]["parameters"], target["arguments"]):
                values[parameter["name"]] = max(values[parameter["name"]], read(argument, to), joining(to))

tables = {"values": values, "branches": branches}
answer = {table: {name: CLASSES[it] for name, it in levels.items()} for table, levels in tables.items()}
json.dump({"format": "tgc-uniformity", "version": 1, "functions": [{"name": "run", **answer}]}, sys.stdout)
