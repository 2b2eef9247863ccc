"""A solution to `optimiser`, from its handout alone."""

import json
import operator
import sys

import graphs
import ir

FOLDS = {
    **{op: getattr(operator, op) for op in ["add", "sub", "mul", "neg", "floordiv", "mod", "xor"]},
    **{"s" + op: getattr(operator, op) for op in ["eq", "ne", "lt", "le", "gt", "ge"]},
    "addw": operator.add,
    "shl": operator.lshift,
    "min": min,
    "max": max,
}
NEUTRAL = {"add": 0, "addw": 0, "sub": 0, "mul": 1}

module = json.load(sys.stdin)
function = module["functions"][0]
constants: dict[str, int] = {}


def edges_to(block: ir.Block) -> list[ir.Target]:
    return [to for it in function["blocks"] for to in it["terminator"]["targets"] if to["block"] == block["name"]]


def replace(old: str, new: str) -> None:
    for block in function["blocks"]:
        lists = [it["operands"] for it in block["instructions"]] + [block["terminator"]["operands"]]
        for names in lists + [to["arguments"] for to in block["terminator"]["targets"]]:
            names[:] = [new if it == old else it for it in names]


def drop_parameter(block: ir.Block, at: int) -> None:
    del block["parameters"][at]
    for edge in edges_to(block):
        del edge["arguments"][at]


def may_stop(it: ir.Instruction) -> bool:
    divides = it["op"] in ("floordiv", "mod", "shl", "shr") and constants.get(it["operands"][1], 0) <= 0
    return divides or it["op"] == "bound"


def has_effect(it: ir.Instruction) -> bool:
    return may_stop(it) or it["op"] in ("store", "syncb", "declare")


def fold() -> None:
    for block in function["blocks"]:
        for it in block["instructions"]:
            op, known = it["op"], [constants.get(name) for name in it["operands"]]
            if op in FOLDS and None not in known and not may_stop(it):
                it.update(op="constant", operands=[], value=(FOLDS[op](*known) + 2**31) % 2**32 - 2**31)
            elif op in NEUTRAL and known[1] == NEUTRAL[op]:
                replace(it["results"][0]["name"], it["operands"][0])
            if it["op"] == "constant":
                constants[it["results"][0]["name"]] = it["value"]
        end = block["terminator"]
        if end["op"] == "branch" and end["operands"][0] in constants:
            taken = end["targets"][not constants[end["operands"][0]]]
            block["terminator"] = {"op": "jump", "operands": [], "targets": [taken]}
    reached = graphs.reached(ir.successors(function), [function["blocks"][0]["name"]], set())
    function["blocks"] = [it for it in function["blocks"] if it["name"] in reached]


def propagate_copies() -> None:
    for block in function["blocks"]:
        for at, parameter in reversed(list(enumerate(block["parameters"]))):
            given = {edge["arguments"][at] for edge in edges_to(block)} - {parameter["name"]}
            if len(given) == 1:
                drop_parameter(block, at)
                replace(parameter["name"], given.pop())


def number_values() -> None:
    dominators, seen = graphs.dominators(ir.predecessors(function)), {}
    for block in function["blocks"]:
        for it in [it for it in block["instructions"] if it["op"] not in ("load", "store", "syncb")]:
            key = json.dumps(it | {"results": [result["type"] for result in it["results"]]}, sort_keys=True)
            earlier = [seen[key, name] for name in sorted(dominators[block["name"]]) if (key, name) in seen]
            if not earlier:
                seen[key, block["name"]] = it
                continue
            block["instructions"] = [other for other in block["instructions"] if other is not it]
            for result, kept in zip(it["results"], earlier[0]["results"]):
                replace(result["name"], kept["name"])


def hoist() -> None:
    blocks, dominators = {it["name"]: it for it in function["blocks"]}, graphs.dominators(ir.predecessors(function))
    for loop in graphs.loops(function):
        outside = blocks[max(dominators[loop[0]] - {loop[0]}, key=lambda it: len(dominators[it]))]
        varying = {value["name"] for name in loop for value in ir.defined_in(blocks[name])}
        for name in loop:
            for it in list(blocks[name]["instructions"]):
                if not has_effect(it) and it["op"] != "load" and varying.isdisjoint(it["operands"]):
                    blocks[name]["instructions"].remove(it)
                    outside["instructions"].append(it)
                    varying.remove(it["results"][0]["name"])


def remove_dead_code() -> None:
    needs: ir.Graph = {it["name"]: [] for it in function["parameters"]}
    roots = []
    for block in function["blocks"]:
        roots += block["terminator"]["operands"]
        for at, parameter in enumerate(block["parameters"]):
            needs[parameter["name"]] = [edge["arguments"][at] for edge in edges_to(block)]
        for it in block["instructions"]:
            needs |= {result["name"]: it["operands"] for result in it["results"]}
            roots += it["operands"] if has_effect(it) else []
    live = graphs.reached(needs, roots, set())
    for block in function["blocks"]:
        block["instructions"] = [
            it for it in block["instructions"] if has_effect(it) or it["results"][0]["name"] in live
        ]
        for at, parameter in reversed(list(enumerate(block["parameters"]))):
            if parameter["name"] not in live:
                drop_parameter(block, at)


for _ in range(3):
    for step in [fold, propagate_copies, number_values, hoist, remove_dead_code]:
        step()
json.dump(module, sys.stdout, indent=1)
