"""Running a program and measuring what it costs, and finding the tgc to measure."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
TIMEOUT = 120

Command = Sequence[str | int | Path]


class Failure(Exception):
    """A run crashed, hung, or printed the wrong thing."""


class Finished(NamedTuple):
    stdout: str
    stderr: str
    wall: float
    cpu: float
    peak_bytes: int


def execute(
    command: Command, stdin: str = "", env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> Finished:
    """Run a command to its end. Anything but success is a Failure."""
    with (
        tempfile.TemporaryFile("w+") as given,
        tempfile.TemporaryFile("w+", errors="replace") as output,
        tempfile.TemporaryFile("w+", errors="replace") as errors,
    ):
        given.write(stdin)
        given.seek(0)
        words, variables = [str(word) for word in command], {**os.environ, **(env or {})}
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                words, stdin=given, stdout=output, stderr=errors, env=variables, cwd=cwd
            )
        except OSError as error:
            raise Failure(str(error)) from None
        alarm = threading.Timer(TIMEOUT, child.kill)
        alarm.daemon = True
        alarm.start()
        # Only wait4 tells the peak memory of one child.
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        alarm.cancel()
        output.seek(0)
        errors.seek(0)
        stdout, stderr = output.read(), errors.read().strip()
    if wall >= TIMEOUT:
        raise Failure(f"{words[0]} took more than {TIMEOUT} s")
    if child.returncode:
        raise Failure(f"exit status {child.returncode}: {stderr[-400:]}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Finished(stdout, stderr, wall, usage.ru_utime + usage.ru_stime, peak_bytes)


def common_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--tgc", metavar="PATH", help="the tgc to measure (default: make a release build)")
    add("--runs", metavar="N", type=int, default=2, help="keep the best of N runs (default: 2)")
    return parser


def find_tgc(given: str | None) -> str:
    """The tgc that was given, or else a release build of this checkout."""
    if given:
        if not shutil.which(given):
            raise Failure(f"{given} is not an executable")
        return given
    command = ["cargo", "build", "--release", "--message-format=json-render-diagnostics"]
    try:
        built = subprocess.run(command, cwd=HERE.parent, stdout=subprocess.PIPE, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise Failure(f"cannot build tgc: {error}") from None
    messages = map(json.loads, built.stdout.splitlines())
    return next(
        it["executable"] for it in messages if it.get("executable") and it["target"]["name"] == "tgc"
    )


def in_scratch_folder(job: Callable[[Path], int]) -> int:
    """Give a script's exit status, which is 2 after a Failure that it did not handle."""
    with tempfile.TemporaryDirectory(prefix="tgc-bench-") as folder:
        try:
            return job(Path(folder))
        except Failure as failure:
            print(f"error: {failure}", file=sys.stderr)
            return 2
        except BrokenPipeError:  # the reader, such as head, has seen enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
