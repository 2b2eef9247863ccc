#!/usr/bin/env python3
"""Measure how tgc scales, with no peer: cores, memory, large and small launches, analysis, profiling.

Prints the Markdown table of docs/performance.md. Each figure is of a whole process.
"""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from long_programs import SHAPES
from processes import HERE, Finished, common_parser, execute, find_tgc, in_scratch_folder
from results import markdown_row
from workload import Workload, copy_common

ELEMENTS = 16_000_000
ARRAY_BYTES = 4 * ELEMENTS

ADD = """\
@kernel
def add(a, b, out):
    i = grid(1)
    if i < out.size:
        out[i] = a[i] + b[i]

N = {elements}
out = zeros(N, int32)
add[(N + 255) // 256, 256](arange(N, dtype=int32), ones(N, int32), out)
assert out[N - 1] == N
"""

SEARCH = """\
@kernel
def search(a, found):
    if a[grid(1)] == 12345:
        found[0] = grid(1)

found = zeros(1, int32)
search[{elements} // 256, 256](arange({elements}, dtype=int32), found)
assert found[0] == 12345
"""

SMALL_LAUNCHES = """\
@kernel
def bump(a):
    a[threadIdx.x] += 1

a = zeros({threads}, int32)
for _ in range(100_000):
    bump[1, {threads}](a)
assert a[0] == 100_000
"""

RELAX = """\
@kernel
def relax(a):
    i = grid(1)
    for step in range({steps}):
        a[i] = a[i] * 0.5 + step

relax[64, 256](zeros(64 * 256, float32))
"""


class Tgc:
    def __init__(self, path: str, folder: Path, runs: int) -> None:
        self.path, self.file, self.runs = path, folder / "program.tk", max(runs, 1)
        copy_common(folder)

    def __call__(self, command: str, source: str) -> Finished:
        """The quickest of the runs."""
        self.file.write_text(source)
        runs = [execute([self.path, *command.split(), self.file]) for _ in range(self.runs)]
        return min(runs, key=lambda run: run.wall)


# What is measured, and the result.
Figures = Iterator[tuple[str, str]]


def cores(tgc: Tgc) -> Figures:
    for name in "mandelbrot", "stencil":
        workload, scale = Workload(HERE / "workloads" / f"{name}.tk"), 16
        run = "run --max-memory 4G"
        while 2 * scale <= workload.largest:
            if tgc(f"{run} --no-checks --jobs 1", workload.source(scale)).wall >= 0.5:
                break
            scale *= 2
        for title, flags in ("", ""), (", `--no-checks`", "--no-checks"):
            source = workload.source(scale)
            one, two = (tgc(f"{run} {flags} --jobs {jobs}", source).wall for jobs in (1, 2))
            yield f"Two cores against one{title}: {name}", f"{one / two:.2f}×"


def memory(tgc: Tgc) -> Figures:
    for kind, program in ("written", ADD), ("only read", SEARCH):
        source = program.format(elements=ELEMENTS)
        extra = tgc("run", source).peak_bytes - tgc("run --no-checks", source).peak_bytes
        ratio = max(extra, 0) / ARRAY_BYTES
        yield f"Memory of checks, against an array that is {kind}", f"{ratio:.2f}×"


def size(tgc: Tgc) -> Figures:
    small, large = (tgc("run", ADD.format(elements=n)) for n in (ELEMENTS // 10, ELEMENTS))
    yield "Adding two arrays of 16 million elements", f"{large.wall:.2f} s"
    yield "Ten times the threads: CPU time", f"{large.cpu / small.cpu:.1f}×"
    growth = large.peak_bytes / small.peak_bytes
    yield "Ten times the threads: memory", f"{growth:.1f}×"


def launches(tgc: Tgc) -> Figures:
    for threads in 1, 8, 33:
        wall = tgc("run", SMALL_LAUNCHES.format(threads=threads)).wall
        yield f"100,000 launches of one block of {threads}", f"{wall:.2f} s"


def analysis(tgc: Tgc) -> Figures:
    for shape, generate in SHAPES.items():
        source = generate(100_000)
        rate = source.count("\n") / tgc("check --static", source).cpu
        yield f"`tgc check --static`: {shape}", f"{round(rate, -3):,.0f} lines/s"


def profiling(tgc: Tgc) -> Figures:
    for name in "mandelbrot", "stencil":
        run = tgc("profile --json", Workload(HERE / "workloads" / f"{name}.tk").source(4))
        instructions = sum(launch["instructions"] for launch in json.loads(run.stdout)["launches"])
        rate = f"{instructions / run.cpu / 1e6:,.0f} million/s"
        yield f"`tgc profile`, thread-instructions: {name}", rate
    short, long = (tgc("profile", RELAX.format(steps=steps)) for steps in (200, 2000))
    growth = long.peak_bytes / short.peak_bytes
    yield "`tgc profile`, ten times the steps: memory", f"{growth:.1f}×"


GROUPS: dict[str, Callable[[Tgc], Figures]] = {
    group.__name__: group for group in (cores, memory, size, launches, analysis, profiling)
}


def report(options: argparse.Namespace, folder: Path) -> int:
    tgc = Tgc(find_tgc(options.tgc), folder, options.runs)
    print(markdown_row(["Measure", "Result"]))
    print(markdown_row(["---", "---:"]))
    for name in options.only or GROUPS:
        for figure in GROUPS[name](tgc):
            print(markdown_row(figure), flush=True)
    return 0


if __name__ == "__main__":
    parser = common_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=GROUPS, help="what to measure (default: all)")
    sys.exit(in_scratch_folder(partial(report, parser.parse_args())))
