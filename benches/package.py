#!/usr/bin/env python3
"""Measures the Python package: the cost of a launch, and the workloads as scripts against `tgc run`.

Run it with the Python that has a release build of the package.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tgc
from tgc import cuda

from processes import HERE
from workload import Workload, copy_common

TILE = 16
# Prints the CPU time that a script takes once everything that it imports is loaded.
TIMED = """
import runpy, sys, time, numpy, numba.cuda
started = time.process_time()
runpy.run_path(sys.argv[1])
print(time.process_time() - started)
"""
# The same for the command, which the package holds too.
TIMED_COMMAND = """
import sys, time, tgc._native
started = time.process_time()
tgc._native.command(["tgc", "run", *sys.argv[1:]])
print(time.process_time() - started)
"""


def add(a: Any, b: Any, out: Any) -> None:
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i] + b[i]


def tiled_product(a: Any, b: Any, out: Any) -> None:
    left = cuda.shared.array((TILE, TILE), np.float32)
    right = cuda.shared.array((TILE, TILE), np.float32)
    column, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = np.float32(0)
    for start in range(0, a.shape[1], TILE):
        left[y, x] = a[row, start + x]
        right[y, x] = b[start + y, column]
        cuda.syncthreads()
        for k in range(TILE):
            total += left[y, k] * right[k, x]
        cuda.syncthreads()
    out[row, column] = total


def blur(image: Any, out: Any) -> None:
    column, row = cuda.grid(2)
    if 0 < row < image.shape[0] - 1 and 0 < column < image.shape[1] - 1:
        for channel in range(3):
            total = 0
            for down in range(-1, 2):
                for across in range(-1, 2):
                    total += image[row + down, column + across, channel]
            out[row, column, channel] = total // 9


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def launches() -> None:
    a, b, out = (cuda.to_device(np.ones(32, np.float32)) for _ in range(3))
    square = [cuda.to_device(np.ones((TILE, TILE), np.float32)) for _ in range(3)]
    first = seconds(lambda: cuda.jit(add)[1, 32](a, b, out))
    print(f"| First launch in a process: adding two vectors | {1e3 * first:.1f} ms |")
    first = statistics.median(
        seconds(lambda: cuda.jit(tiled_product)[1, (TILE, TILE)](*square)) for _ in range(9)
    )
    print(f"| First launch of a further kernel: a tiled matrix product | {1e3 * first:.1f} ms |")
    kernel = cuda.jit(add)
    each = min(timeit.repeat(lambda: kernel[1, 32](a, b, out), number=10_000, repeat=5)) / 10_000
    print(f"| A later launch, of 32 threads on three device arrays | {1e6 * each:.1f} µs |")


def large_kernels() -> None:
    matrices = [np.random.default_rng(seed).random((1024, 1024), np.float32) for seed in range(3)]
    images = [
        np.random.default_rng(seed).integers(0, 256, (2160, 3840, 3), np.uint8) for seed in range(2)
    ]
    for title, function, blocks, arrays in [
        ("1024 by 1024 tiled matrix product", tiled_product, (64, 64), matrices),
        ("3 by 3 blur of a 3840 by 2160 RGB image", blur, (240, 135), images),
    ]:
        times = []
        for checks in (True, False):
            tgc.configure(checks=checks)
            launch = cuda.jit(function)[blocks, (TILE, TILE)]
            times.append(
                min(seconds(lambda launch=launch, arrays=arrays: launch(*arrays)) for _ in range(2))
            )
        print(
            f"| {title}, copies included | {times[0]:.2f} s, and {times[1]:.2f} s with `--no-checks` |"
        )


def workloads() -> None:
    ratios = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy_common(folder)
        (folder / "timed.py").write_text(TIMED)

        def run(*words: str) -> tuple[str, float]:
            done = subprocess.run(
                [sys.executable, *words], cwd=folder, capture_output=True, text=True, check=True
            )
            *printed, took = done.stdout.split()
            return " ".join(printed), float(took)

        for path in sorted((HERE / "workloads").glob("*.tk")):
            workload, scale, took = Workload(path), 1, 0.0
            while took < 0.25 and scale < workload.largest:
                scale = min(4 * scale, workload.largest)
                (folder / "script.py").write_text(workload.source(scale))
                checksum, took = run("-c", TIMED_COMMAND, "script.py")
            took = min(took, run("-c", TIMED_COMMAND, "script.py")[1])
            printed, ours = min(run("-m", "tgc", "timed.py", "script.py") for _ in range(2))
            if printed != checksum:
                sys.exit(
                    f"{workload.name} prints {printed} as a script, and {checksum} under `tgc run`"
                )
            ratios[workload.name] = ours / took
    worst = max(ratios, key=ratios.__getitem__)
    mean = statistics.geometric_mean(ratios.values())
    print(
        f"| The workloads as scripts, against `tgc run` | {mean:.2f}×; at worst {ratios[worst]:.2f}×, on {worst} |"
    )


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| Measure | Result |\n| --- | ---: |")
    launches()
    large_kernels()
    workloads()
