#!/usr/bin/env python3
"""Measure what the ordinary way to write a kernel costs beside the fastest way, with all checks on.

A row is the ratio of their CPU times on one core. The last is the gain in wall time from a second.
"""

import argparse
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from processes import Finished, common_parser, execute, find_tgc, in_scratch_folder
from results import markdown_row

EACH_ELEMENT = """\
import math
import numpy as np
from numba import cuda

@cuda.jit
def each(values, places, out):
    i = cuda.grid(1)
    if i < values.size:
        x = values[i]
        {store}

SIZE = 2**22
values = np.linspace(0, 1, SIZE).astype(np.{dtype})
places = (40503 * np.arange(SIZE) % SIZE).astype(np.int32)
out = np.zeros_like(values)
for _ in range(16):
    each[SIZE // {threads}, {threads}](values, places, out)
"""

STENCIL = """\
import numpy as np
from numba import cuda

@cuda.jit
def smooth(old, new):
    x, y = cuda.grid(2)
    row, col = {position}
    if 0 < row < old.shape[0] - 1 and 0 < col < old.shape[1] - 1:
        around = old[row - 1, col] + old[row + 1, col] + old[row, col - 1] + old[row, col + 1]
        new[row, col] = 0.25 * around

old, new = np.ones((1024, 1024)), np.zeros((1024, 1024))
for _ in range(48):
    smooth[(64, 64), (16, 16)](old, new)
"""


class Form(NamedTuple):
    """A program, and how it is run."""

    source: str
    suffix: str = ".tk"
    flags: tuple[str, ...] = ()
    jobs: int = 1


def each_element(store: str, dtype: str = "float32", threads: int = 256) -> Form:
    return Form(EACH_ELEMENT.format(store=store, dtype=dtype, threads=threads))


def stencil(position: str) -> Form:
    return Form(STENCIL.format(position=position))


def in_blocks_of(threads: int) -> Form:
    return each_element("out[i] = 2 * x + 1", "float64", threads)


def multiply_adds(count: int) -> Form:
    value = "x"
    for _ in range(count):
        value = f"({value} * x + x)"
    return each_element(f"out[i] = {value}")


ROWS = stencil("y, x")
MATHS = each_element("out[i] = math.exp(-x) * math.sin(x) + math.log(x + np.float32(1))")
SCATTER = each_element("out[places[i]] = x")

# The ordinary form, and the fastest.
CLIFFS = {
    "Numba's types in a `.py` file, against a `.tk` file": (ROWS._replace(suffix=".py"), ROWS),
    "`int64` indices, against `int32`": (stencil("np.int64(y), np.int64(x)"), ROWS),
    "x along the first axis, against the last": (stencil("x, y"), ROWS),
    "Blocks of 32, against 256": (in_blocks_of(32), in_blocks_of(256)),
    "Blocks of 16, against 256": (in_blocks_of(16), in_blocks_of(256)),
    "`exp`, `sin` and `log`, against 40 multiply-adds": (MATHS, multiply_adds(40)),
    "A scatter, against `--no-checks`": (SCATTER, SCATTER._replace(flags=("--no-checks",))),
}


def figures(tgc: str, folder: Path, runs: int) -> Iterator[tuple[str, float]]:
    def run(form: Form) -> Finished:
        file = folder / f"program{form.suffix}"
        file.write_text(form.source)
        return execute([tgc, "run", file, "--allow", "unused", "--jobs", form.jobs, *form.flags])

    def ratio(first: Form, second: Form, clock: str) -> float:
        # They take turns, so that a busy spell of the machine slows both.
        times = [[getattr(run(form), clock) for form in (first, second)] for _ in range(runs)]
        return float(min(pair[0] for pair in times) / min(pair[1] for pair in times))

    for title, (ordinary, fastest) in CLIFFS.items():
        yield title, ratio(ordinary, fastest, "cpu")
    yield "One core, against two (wall time)", ratio(ROWS, ROWS._replace(jobs=2), "wall")


def report(options: argparse.Namespace, folder: Path) -> int:
    rows = figures(find_tgc(options.tgc), folder, max(options.runs, 1))
    if options.markdown:
        print(markdown_row(["Form", "Time"]))
        print(markdown_row(["---", "---:"]))
    for title, ratio in rows:
        figure = f"{ratio:.2f}×"
        plain = f"{title.replace('`', ''):<52}{figure:>7}"
        print(markdown_row([title, figure]) if options.markdown else plain, flush=True)
    return 0


if __name__ == "__main__":
    parser = common_parser(__doc__)
    parser.add_argument("--markdown", action="store_true", help="print a Markdown table")
    sys.exit(in_scratch_folder(partial(report, parser.parse_args())))
