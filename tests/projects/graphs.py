"""What several solutions ask of a control-flow graph."""

import ir


def dominators(predecessors: ir.Graph) -> dict[str, set[str]]:
    """Each block is among its own. Given the successors, this finds the post-dominators."""
    found = {name: set(predecessors) for name in predecessors}
    while True:
        before = dict(found)
        for name, sources in predecessors.items():
            found[name] = {name} | (set.intersection(*(found[it] for it in sources)) if sources else set())
        if found == before:
            return found


def reached(edges: ir.Graph, starts: list[str], avoiding: set[str]) -> set[str]:
    seen, pending = set(), list(starts)
    while pending:
        name = pending.pop()
        if name not in seen and name not in avoiding:
            seen.add(name)
            pending += edges[name]
    return seen


def loops(function: ir.Function) -> list[list[str]]:
    """Each from its header to its last block, and the inner ones first."""
    edges = ir.successors(function)
    names = list(edges)
    return [
        names[names.index(to) : at + 1] for at, name in enumerate(names) for to in edges[name] if to in names[: at + 1]
    ]
