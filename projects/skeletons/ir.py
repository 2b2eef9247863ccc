"""The shape of the IR's JSON, and its control-flow graph. README.md describes both."""

from typing import Any, TypedDict

# Its fields depend on its "op".
Instruction = dict[str, Any]


class Value(TypedDict):
    name: str
    type: str


class Target(TypedDict):
    block: str
    arguments: list[str]


class Terminator(TypedDict):
    op: str
    operands: list[str]
    targets: list[Target]


class Block(TypedDict):
    name: str
    parameters: list[Value]
    instructions: list[Instruction]
    terminator: Terminator


class Function(TypedDict):
    name: str
    parameters: list[Value]
    blocks: list[Block]


# For each block's name, those of its neighbours.
Graph = dict[str, list[str]]


def successors(function: Function) -> Graph:
    return {block["name"]: [to["block"] for to in block["terminator"]["targets"]] for block in function["blocks"]}


def predecessors(function: Function) -> Graph:
    edges = successors(function)
    return {name: [source for source, targets in edges.items() if name in targets] for name in edges}


def defined_in(block: Block) -> list[Value]:
    return block["parameters"] + [result for it in block["instructions"] for result in it["results"]]
