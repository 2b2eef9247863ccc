#!/usr/bin/env python3
"""Measure tgc against PoCL, Oclgrind and Numba's CUDA simulator.

Every engine runs each workload at its own SCALE, chosen so that a run takes
roughly 0.5-2 s, and must print the checksum PoCL prints at that SCALE. tgc and
Numba are timed as whole processes (Numba less its import time), PoCL and
Oclgrind by kernel time only. Exit status: 0 if every run was right, 1 if one
failed, 2 if the comparison could not start.
"""

import argparse
import json
import math
import sys
from functools import partial
from pathlib import Path

from engines import PEERS, Engine, Engines, best
from processes import HERE, Failure, common_parser, find_tgc, in_scratch_folder
from results import Row, Rows, add_ratios, geometric_means, markdown_table, text_table
from workload import Workload

SHORTEST, AIM = 0.5, 0.8  # seconds per run


def measure(workload: Workload, engine: Engine, engines: Engines, repeats: int) -> Row:
    scale = 1
    run = engine(workload, scale)
    while run.wall < SHORTEST and scale < workload.largest:
        growth = min(AIM / max(run.wall, 1e-6), 256)
        scale = min(math.ceil(scale * growth), workload.largest)
        run = engine(workload, scale)
    runs = [run]
    # Repeats stop early for an engine that is slow even at this SCALE.
    while len(runs) < repeats and sum(it.wall for it in runs) < repeats * 1.5:
        runs.append(engine(workload, scale))
    run, expected = best(runs), engines.expected_checksum(workload, scale)
    if run.checksum != expected:
        raise Failure(f"checksum {run.checksum} at SCALE {scale}, but PoCL gives {expected}")
    work = workload.work * scale
    return {
        "scale": scale,
        "checksum": run.checksum,
        "wall_s": run.wall,
        "cpu_s": run.cpu,
        "rate_wall": work / run.wall,
        "rate_cpu": work / run.cpu,
    }


def compare(options: argparse.Namespace, folder: Path) -> int:
    workloads = [Workload(options.dir / f"{name}.tk") for name in options.only]
    engines = Engines(folder)
    available = engines.available(find_tgc(options.tgc), options.peers, options.python)
    results: dict[str, Rows] = {}
    failures = 0
    for workload in workloads:
        rows = results[workload.name] = {}
        for name, engine in available.items():
            try:
                rows[name] = measure(workload, engine, engines, options.runs)
            except Failure as failure:
                rows[name] = {"error": str(failure)}
                failures += 1
        add_ratios(rows)
        if not options.json:
            print(text_table(f"{workload.name} ({workload.unit})", rows), flush=True)
    means = geometric_means(results, available)
    if options.json:
        listed = {it.name: {"unit": it.unit, "engines": results[it.name]} for it in workloads}
        report = {"workloads": listed, "geometric_means": means, "failures": failures}
        print(json.dumps(report, indent=2))
    else:
        print(text_table("geometric means", means))
        if options.markdown:
            print(markdown_table(results, means))
        if failures:
            print(f"{failures} FAILED")
    return 1 if failures else 0


def names(text: str) -> list[str]:
    return [name for name in text.split(",") if name]


def parse_options() -> argparse.Namespace:
    parser = common_parser(__doc__)
    add = parser.add_argument
    add("--only", metavar="NAME,...", type=names, help="workloads to run (default: all)")
    add("--peers", metavar="NAME,...", type=names, default=PEERS,
        help=f"peers to time (default: {','.join(PEERS)}); PoCL always supplies the checksums")
    add("--dir", metavar="FOLDER", type=Path, default=HERE / "workloads",
        help="folder of NAME.tk and NAME.cl pairs (default: benches/workloads)")
    add("--python", metavar="PATH", default=sys.executable,
        help="a Python that can import numba (default: this one)")
    add_format = parser.add_mutually_exclusive_group().add_argument
    add_format("--json", action="store_true", help="print JSON instead of tables")
    add_format("--markdown", action="store_true", help="end with the table of docs/performance.md")
    options = parser.parse_args()

    found = sorted(path.stem for path in options.dir.glob("*.tk"))
    if not found:
        parser.error(f"no .tk files in {options.dir}")
    options.only = options.only or found
    for kind, given, known in ("workload", options.only, found), ("peer", options.peers, PEERS):
        for name in given:
            if name not in known:
                parser.error(f"unknown {kind} {name!r}; choose from {', '.join(known)}")
    return options


if __name__ == "__main__":
    sys.exit(in_scratch_folder(partial(compare, parse_options())))
