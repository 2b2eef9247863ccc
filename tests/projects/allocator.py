"""A solution to `allocator`, from its handout alone."""

import itertools
import re
import sys
from collections import defaultdict

REGISTERS = 12
BRANCHES = {"BEQ", "BNE", "BLT", "BLE", "BGT", "BGE"}

# The words of an instruction, or any other line as one word.
Code = list[list[str]]


def virtual(words: list[str]) -> list[str]:
    return [it for it in words if re.fullmatch(r"[VT]\d+", it)]


def written(line: list[str]) -> list[str]:
    return [] if line[0] in BRANCHES else virtual(line[1:2])


def read(line: list[str]) -> list[str]:
    return virtual(line[1 + len(written(line)) :])


def successors(code: Code, at: int) -> list[int]:
    line = code[at]
    jumps = [code.index([line[-1] + ":"])] if line[0] in BRANCHES | {"JMP"} else []
    return jumps if line[0] in ("JMP", "HALT", "EXIT") or at + 1 == len(code) else [*jumps, at + 1]


def interference(code: Code) -> dict[str, set[str]]:
    onward = [successors(code, at) for at in range(len(code))]
    accesses = [(set(read(line)), set(written(line))) for line in code]
    graph: dict[str, set[str]] = {it: set() for line in code for it in virtual(line)}
    live: list[set[str]] = [set() for _ in code]
    before = None
    while before != live:
        before = list(live)
        for at, (reads, writes) in reversed(list(enumerate(accesses))):
            after = set().union(*(live[it] for it in onward[at]))
            live[at] = after - writes | reads
            for one, other in itertools.product(writes, after - writes - (reads if code[at][0] == "SET" else set())):
                graph[one].add(other)
                graph[other].add(one)
    return graph


def renamed(code: Code, names: dict[str, str]) -> Code:
    lines = [[names.get(it, it) for it in line] for line in code]
    return [line for line in lines if line[0] != "SET" or line[1] != line[2]]


def coalesced(code: Code) -> Code:
    graph = interference(code)
    for line in code:
        if line[0] == "SET" and read(line) and line[2] not in graph[line[1]]:
            return coalesced(renamed(code, {line[1]: line[2]}))
    return code


def costs(code: Code) -> dict[str, float]:
    loops = [range(to, at + 1) for at in range(len(code)) for to in successors(code, at) if to <= at]
    found: dict[str, float] = defaultdict(float)
    for at, line in enumerate(code):
        for it in virtual(line):
            # To spill what a spill made would gain nothing.
            found[it] += 8 ** sum(at in loop for loop in loops) if it[0] == "V" else float("inf")
    return found


def spilled(code: Code, victim: str) -> Code:
    lines, slot = [], "S" + victim[1:]
    for line in code:
        temporary = f"T{next(numbers)}"
        lines += [["RELOAD", temporary, slot]] if victim in read(line) else []
        lines += renamed([line], {victim: temporary})
        lines += [["SPILL", slot, temporary]] if victim in written(line) else []
    return lines


def coloured(code: Code) -> Code:
    graph, cost = interference(code), costs(code)
    stack, left = [], set(graph)
    while left:
        degrees = {it: len(graph[it] & left) for it in sorted(left)}
        stack.append(min(degrees, key=lambda it: 0 if degrees[it] < REGISTERS else cost[it] / degrees[it]))
        left.remove(stack[-1])
    colours: dict[str, str] = {}
    for name in reversed(stack):
        free = [f"R{it}" for it in range(REGISTERS) if f"R{it}" not in map(colours.get, graph[name])]
        if not free:
            return coloured(spilled(code, min(sorted({name} | graph[name]), key=lambda it: cost[it] / len(graph[it]))))
        colours[name] = free[0]
    return renamed(code, colours)


numbers = itertools.count()
texts = sys.stdin.read().splitlines()
given = [re.findall(r'"(?:\\.|[^"\\])*"|[^\s,]+', it) if it.startswith("    ") else [it] for it in texts]
for words in coloured(coalesced(given)):
    print(words[0], ", ".join(words[1:]))
