#!/usr/bin/env python3
"""Measure a step back in `tgc debug`, in runs of over 100 million thread-instructions.

Jumps to steps all over each run, and times one `reverse-stepi` and one `reverse-step` from each,
through pipes. Prints a Markdown table, and exits with 1 if one is past its limit.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

from processes import Failure, common_parser, find_tgc, in_scratch_folder
from results import markdown_row

GOAL_SECONDS = 0.050
GOAL_BYTES = 500e6
THREAD_INSTRUCTIONS = 100_000_000
PLACES = 40

PROGRAM = """\
@kernel
def churn(a):
    i = grid(1)
    for round in range({rounds}):
        if (i + round) % 3 > 0:
            a[i] = (a[i] * 5 + round) % 1009

churn[{blocks}, {threads}](zeros({blocks} * {threads}, int32))
"""

# Blocks, threads in each, and rounds.
SHAPES = [(1, 1, 10_000_000), (1, 32, 320_000), (1, 512, 20_000), (16_384, 256, 2)]


class Debugger:
    def __init__(self, tgc: str, file: Path) -> None:
        pipe = subprocess.PIPE
        command = [tgc, "debug", "--max-steps", "1e9", str(file)]
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)

    def ask(self, command: str) -> tuple[str, float]:
        """The answer, and the seconds that it took. A `print` marks its end."""
        assert self.process.stdin and self.process.stdout
        start, answer = time.perf_counter(), ""
        print(command, "print 0", sep="\n", file=self.process.stdin, flush=True)
        while (line := self.process.stdout.readline()) != "0 = 0\n":
            if not line:
                raise Failure(f"tgc ended at `{command}`")
            answer += line
        return answer, time.perf_counter() - start

    def quit(self) -> int:
        """The most memory that it held, in bytes."""
        assert self.process.stdin
        self.process.stdin.close()
        _, _, usage = os.wait4(self.process.pid, 0)
        return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def thread_instructions(tgc: str, file: Path) -> int:
    command = [tgc, "run", "-O0", "--json", "--max-steps", "1e9", str(file)]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    return sum(launch["instructions"] for launch in report["launches"])


def measure(tgc: str, file: Path, runs: int) -> tuple[float, list[float], int]:
    """Seconds to reach the end, seconds of each step back, and peak bytes."""
    debugger = Debugger(tgc, file)
    answer, to_end = debugger.ask("goto end")
    last = re.search(r"At step ([\d,]+)", answer)
    if not last or "recording ends" in answer:
        raise Failure(f"the run was not recorded to its end:\n{answer}")
    end, times = int(last[1].replace(",", "")), []
    for step in [end, *random.Random(0).sample(range(1, end), PLACES)]:
        for command in "reverse-stepi", "reverse-step":
            tries = []
            for _ in range(max(runs, 1)):
                debugger.ask("goto start")
                debugger.ask(f"goto {step}")
                tries.append(debugger.ask(command)[1])
            times.append(min(tries))
    return to_end, times, debugger.quit()


def report(options: argparse.Namespace, folder: Path) -> int:
    tgc, file, status = find_tgc(options.tgc), folder / "churn.tk", 0
    titles = ["Thread-instructions", "To the end", "Step back, median", "Slowest", "Memory"]
    print(markdown_row(["Blocks × threads", *titles]))
    print(markdown_row(["---"] + ["---:"] * len(titles)))
    for blocks, threads, rounds in SHAPES:
        file.write_text(PROGRAM.format(blocks=blocks, threads=threads, rounds=rounds))
        work = thread_instructions(tgc, file)
        if work < THREAD_INSTRUCTIONS:
            raise Failure(f"{blocks} × {threads} runs only {work:,} thread-instructions")
        to_end, times, peak = measure(tgc, file, options.runs)
        steps = [f"{seconds * 1000:.1f} ms" for seconds in (median(times), max(times))]
        figures = [f"{work / 1e6:.0f} million", f"{to_end:.1f} s", *steps, f"{peak / 1e6:.0f} MB"]
        print(markdown_row([f"{blocks:,} × {threads}", *figures]), flush=True)
        if max(times) >= GOAL_SECONDS or peak >= GOAL_BYTES:
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(in_scratch_folder(partial(report, common_parser(__doc__).parse_args())))
