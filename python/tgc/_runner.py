"""`python -m tgc`: runs a program as Python would, and then writes what the flags ask for."""

import atexit
import dataclasses
import json
import os
import runpy
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from types import ModuleType, TracebackType

from tgc import _copies, _findings, _native, _processes, _source, _watching
from tgc._findings import Finding, say

INTERRUPTED, UNUSABLE = 130, 2


def main(words: list[str]) -> int:
    try:
        flags = _native.Flags(words or ["--help"])
        if not flags.program:
            raise _native.UsageError("error: there is no script to run\n  = help: see `python -m tgc --help`\n")
        return _run_watched(flags, words)
    except _native.UsageError as error:
        say(str(error))
        return UNUSABLE


def _run_watched(flags: _native.Flags, words: list[str]) -> int:
    script = None if flags.is_module else _read_script(flags.program[0])
    report, view, capture = flags.report, flags.view, flags.capture
    for output in filter(None, (report, view, capture)):
        output.check(is_folder=output is capture)
    ledger = _processes.Ledger()
    _processes.take_over(words, ledger)
    profile = _watching.Profile(flags)
    recording = _watching.Recording(flags, title=Path(flags.program[0]).name)
    log: list[_watching.Entry] = []
    process = os.getpid()
    with ExitStack() as watchers:
        if flags.profile:
            watchers.enter_context(profile._watch())
        if view or capture:
            watchers.enter_context(recording._watch())
        if report:
            watchers.enter_context(_watching.among(_watching.logs, log))
        status, rejection = _run(flags.program, script)
        _wind_up()
    if os.getpid() != process:
        return status

    found = list(dict.fromkeys(_findings.listeners[0].findings + ledger.close())) + rejection
    if error := next((it for it in found if it.is_error), None):
        say(f"For an example with its fix, run `tgc explain {error.code}`.\n")
        status = status % 256 or 1
    if report:
        report.write(_report(status, found, log))
    if flags.profile:
        print(f"\n{profile}", end="")
    if left_out := recording._left_out():
        say(f"note: launches left out of the capture: {left_out:,}; `--capture-size` makes room\n")
    try:
        if capture:
            recording._recorder.save(capture)
        if view:
            recording.save(view.path)
    except _native.UsageError as error:
        say(str(error))
        return status or UNUSABLE
    return status


def _read_script(name: str) -> bytes:
    if Path(name).suffix in (".tk", ".tgpu", ".tgb", ".tir"):
        raise _native.UsageError(f"error: {name} is not Python\n  = help: run it with `tgc run {name}`\n")
    try:
        return Path(name).read_bytes()
    except OSError as error:
        raise _native.UsageError(f"error: cannot read {name}: {str(error.strerror).lower()}\n") from None


def _run(words: list[str], script: bytes | None) -> tuple[int, list[Finding]]:
    """Gives the program's exit status, and the findings of a kernel whose rejection ended it."""
    sys.argv = words
    try:
        if script is None:
            runpy.run_module(words[0], run_name="__main__", alter_sys=True)
        else:
            _run_script(os.path.abspath(words[0]), script)
    except SystemExit as exit:
        if exit.code is not None and not isinstance(exit.code, int):
            say(f"{exit.code}\n")
            return 1, []
        return exit.code or 0, []
    except BaseException as error:  # noqa: BLE001 (the report is still to be written)
        _copies.is_cut_short = not isinstance(error, AssertionError)
        say("")
        sys.excepthook(type(error), error.with_traceback(_trimmed(error)), error.__traceback__)
        return INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1, getattr(error, "tgc_findings", [])
    return 0, []


def _wind_up() -> None:
    """Waits for the program's threads and runs its exit handlers. Python would, but after the report was written."""
    with suppress(KeyboardInterrupt):
        threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()


def _run_script(path: str, script: bytes) -> None:
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__file__=path, __cached__=None)
    _source.remember(path, script)
    # Unless Python was told to add no folder, the first one is where `-m` was run.
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = os.path.dirname(os.path.realpath(path))
    exec(compile(script, path, "exec", dont_inherit=True), vars(module))  # noqa: S102


def _trimmed(error: BaseException) -> TracebackType | None:
    """The traceback without our frames around the program, nor those inside a launch that went as it should."""
    entries, entry = [], error.__traceback__
    while entry:
        entries.append(entry)
        entry = entry.tb_next

    def is_ours(entry: TracebackType) -> bool:
        return entry.tb_frame.f_code.co_filename.startswith(_source.PACKAGE) or entry.tb_frame.f_globals is vars(runpy)

    while entries and is_ours(entries[0]):
        del entries[0]
    if isinstance(error, _findings.KernelError | KeyboardInterrupt) or hasattr(error, "tgc_findings"):
        while entries and is_ours(entries[-1]):
            del entries[-1]
    if entries:
        entries[-1].tb_next = None
    return entries[0] if entries else None


def _report(status: int, found: list[Finding], launches: list[_watching.Entry]) -> bytes:
    diagnostics = [{name: value for name, value in dataclasses.asdict(it).items() if name != "text"} for it in found]
    interrupted = {"interrupted": True} if status == INTERRUPTED else {}
    report = {"ok": status == 0, "output": "", **interrupted, "diagnostics": diagnostics, "launches": launches}
    return f"{json.dumps(report)}\n".encode()
