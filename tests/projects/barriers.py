"""A solution to `barriers`, from its handout alone."""

import json
import sys

import graphs
import ir

given = json.load(sys.stdin)
function = given["ir"]["functions"][0]
edges = ir.successors(function)
after = graphs.dominators(edges)
parted: set[str] = set()
for name, level in given["uniformity"]["functions"][0]["branches"].items():
    if level in ("warp-uniform", "divergent"):
        parted |= graphs.reached(edges, edges[name], after[name] - {name})

# The same graph with a node for each instruction, and one for each terminator.
code: dict[str, ir.Instruction] = {}
onward: ir.Graph = {}
for block in function["blocks"]:
    name = block["name"]
    for at, instruction in enumerate(block["instructions"]):
        code[f"{name} {at}"], onward[f"{name} {at}"] = instruction, [f"{name} {at + 1}"]
    onward[f"{name} {len(block['instructions'])}"] = [f"{to} 0" for to in edges[name]]
backward = {point: [it for it, targets in onward.items() if point in targets] for point in onward}
barriers = [point for point, it in code.items() if it["op"] == "syncb"]
shared = {it["results"][0]["name"]: it["array"] for it in code.values() if it["op"] == "declare"}


def accesses(graph: ir.Graph, barrier: str, stops: list[str]) -> set[tuple[str, str | None]]:
    seen = [code[point] for point in graphs.reached(graph, graph[barrier], set(stops)) if point in code]
    return {(it["op"], shared.get(it["operands"][0])) for it in seen if it["op"] in ("load", "store")}


def conflicting(stops: list[str]) -> list[str]:
    return [
        barrier
        for barrier in barriers
        for op, memory in accesses(backward, barrier, barriers)
        for other_op, other in accesses(onward, barrier, stops)
        if memory == other and "store" in (op, other_op)
    ]


verdicts = ["divergent" if barrier.split()[0] in parted else "needed" for barrier in barriers]
if "divergent" not in verdicts:
    needed = conflicting(conflicting(barriers))
    verdicts = ["needed" if barrier in needed else "redundant" for barrier in barriers]
json.dump({"barriers": verdicts}, sys.stdout)
