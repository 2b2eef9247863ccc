"""How quickly does `tgc lsp` answer, and does its memory stay flat?

Run `python3 benches/editor/run.py`. It builds a release binary, unless `--tgc` names one.
Each time runs from sending a message to having parsed the answer.
"""

import argparse
import re
import statistics
import subprocess
from pathlib import Path
from time import perf_counter

from client import Document

ROOT = Path(__file__).resolve().parents[2]
# Their files are not whole GPU programs, so a run's diagnostics may never come.
NOT_PROGRAMS = {"course", "mimd"}
LINES = 1000
BLOCK_SUM = """\
@kernel
def sum_{n}(values, totals):
    tile = shared.array(32, int32)
    t = threadIdx.x
    i = grid(1)
    tile[t] = 0
    if i < values.size:
        tile[t] = values[i] * {n} + 1
    syncthreads()
    stride = 16
    while stride > 0:
        if t < stride:
            tile[t] += tile[t + stride]
        syncthreads()
        stride //= 2
    if t == 0:
        totals[blockIdx.x] = tile[0]

sum_{n}[2, 32](arange(60, dtype=int32), zeros(2, int32))

"""
KERNELS = LINES // BLOCK_SUM.count("\n")
LONG_FILE = "".join(BLOCK_SUM.format(n=n) for n in range(KERNELS))
SCRIPT_HEAD = """
import time
import matplotlib.pyplot as plt
import numpy as np
from numba import cuda, int32
"""
# Each kernel lacks a barrier, and its launch stands among lines that need real Python.
SCRIPT_PART = """\
@cuda.jit
def sum_{n}(values, totals):
    tile = cuda.shared.array(32, int32)
    t = cuda.threadIdx.x
    tile[t] = values[cuda.grid(1)] * {n} + 1
    cuda.syncthreads()
    stride = 16
    while stride > 0:
        if t < stride:
            tile[t] += tile[t + stride]
        stride //= 2
    if t == 0:
        totals[cuda.blockIdx.x] = tile[0]

totals_{n} = cuda.device_array(2, np.int32)
start = time.perf_counter()
sum_{n}[2, 32](cuda.to_device(np.arange(64, dtype=np.int32)), totals_{n})
print(f"{{time.perf_counter() - start:.3f}} s")
plt.plot([total / 32 for total in totals_{n}.copy_to_host()])

"""
LONG_SCRIPT = SCRIPT_HEAD + "".join(SCRIPT_PART.format(n=n) for n in range(LINES // SCRIPT_PART.count("\n")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tgc", type=Path, help="the binary to measure")
    parser.add_argument("--edits", type=int, default=5000, help="how many edits to watch the memory for")
    parser.add_argument("--rounds", type=int, default=20, help="how many edits to time in each example")
    arguments = parser.parse_args()
    tgc = arguments.tgc or build()

    long_file = Document(tgc, ROOT / "long.tk", LONG_FILE)
    compiling, memory = edit_long_file(long_file, arguments.edits)
    long_hovers = hover_on_names(long_file, LONG_FILE)
    long_file.close()

    script = Document(tgc, ROOT / "long.py", LONG_SCRIPT)
    script_compiling, script_running = zip(*(edit_script(script) for _ in range(5 * arguments.rounds)), strict=True)
    script.close()

    running, hovers = {}, []
    for path in sorted(ROOT.glob("examples/**/*.t*")):
        if NOT_PROGRAMS.intersection(path.relative_to(ROOT).parts):
            continue
        text = "\n" + path.read_text(encoding="utf-8")
        example = Document(tgc, path, text)
        running[path.name] = [edit_and_run(example) for _ in range(arguments.rounds)]
        hovers += hover_on_names(example, text)
        example.close()

    slowest = max(running, key=lambda name: statistics.median(running[name]))
    print(f"{'milliseconds':58}{'count':>7}{'median':>8}{'95th':>8}")
    row(f"compiler diagnostics, {LINES:,} lines", compiling)
    row(f"compiler diagnostics, {LINES:,} lines of Python", list(script_compiling))
    row(f"simulated findings, {LINES:,} lines of Python", list(script_running))
    row("simulated findings, all examples", [time for times in running.values() for time in times])
    row(f"simulated findings, the slowest: {slowest}", running[slowest])
    row("hover, all examples", hovers)
    row(f"hover, {LINES:,} lines", long_hovers)
    print("\nresident memory")
    for edits, size in memory.items():
        print(f"  after {edits:5,} edits: {size:.0f} MiB")


def build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--bin", "tgc"], cwd=ROOT, check=True)
    return ROOT / "target/release/tgc"


def edit_long_file(document: Document, edits: int) -> tuple[list[float], dict[int, float]]:
    """Changes a digit in one kernel after another. Most edits cancel a run, and some let it end."""
    lines = LONG_FILE.splitlines()
    places = [(number, len(line) - 1) for number, line in enumerate(lines) if line.endswith("+ 1")]
    times, memory = [], {}
    for edit in range(1, edits + 1):
        line, column = places[edit % len(places)]
        start = perf_counter()
        document.replace(line, column, column + 1, str(edit % 9 + 1))
        found = document.diagnostics()
        times.append(perf_counter() - start)
        if found:
            raise RuntimeError(f"the long file should have no findings: {found[0]}")
        if edit % 10 == 0:
            document.finish_run()
            document.hover(line, 9)
        if edit % max(edits // 10, 1) == 0:
            memory[edit] = document.resident_mib()
    return times, memory


def edit_and_run(document: Document) -> float:
    """Types a space on the empty first line, and waits for the diagnostics of the run."""
    start = perf_counter()
    document.replace(0, 0, 0, " ")
    document.diagnostics()
    document.diagnostics()
    return perf_counter() - start


def edit_script(document: Document) -> tuple[float, float]:
    """As `edit_and_run`, with the time to the first diagnostics too, which must have the races."""
    start = perf_counter()
    document.replace(0, 0, 0, " ")
    found = document.diagnostics()
    compiled = perf_counter() - start
    if len(found) != LONG_SCRIPT.count("@cuda.jit"):
        raise RuntimeError(f"each kernel of the long script should have one race, but there are {len(found)} findings")
    document.diagnostics()
    ran = perf_counter() - start
    document.finish_run()
    return compiled, ran


def hover_on_names(document: Document, text: str) -> list[float]:
    """Times the hovers that have something to show."""
    document.finish_run()
    times = []
    for number, line in enumerate(text.splitlines()):
        for name in re.finditer(r"[A-Za-z_]\w*", line):
            start = perf_counter()
            if document.hover(number, name.start()):
                times.append(perf_counter() - start)
    return times


def row(title: str, seconds: list[float]) -> None:
    median, high = (1000 * statistics.quantiles(seconds, n=100, method="inclusive")[at - 1] for at in (50, 95))
    print(f"{title:58}{len(seconds):7}{median:8.1f}{high:8.1f}")


if __name__ == "__main__":
    main()
