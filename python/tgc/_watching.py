"""What watches launches: the flags in force, profiles and recordings."""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, TypeVar

from tgc import _findings, _ipython, _native, _source

if TYPE_CHECKING:
    from tgc._native import Sizes

Watcher = TypeVar("Watcher")
Entry = dict[str, Any]

# As many as `tgc check --json` lists.
MOST_LOGGED = 1_000_000

recorders: list[_native.Recorder] = []
profilers: list[_native.Profiler] = []
# Each gets the launches as a report has them.
logs: list[list[Entry]] = []


def launch(kernel: _native.Kernel, name: str, sizes: Sizes, parts: list[_native.View | int | float]) -> list[int]:
    """Gives the numbers of the parts that got results."""
    __tracebackhide__ = True
    listener = _findings.listeners[-1]
    launched = kernel.launch(sizes, parts, listener.number, recorders, profilers, _source.caller)
    if logs and launched.instructions is not None:
        entry = {"kernel": name, "blocks": sizes[0], "threads": sizes[1], "instructions": launched.instructions}
        if launched.figures:
            entry = json.loads(launched.figures)["launches"][0] | entry
        for log in logs:
            if len(log) < MOST_LOGGED:
                log.append(entry)
    if told := launched.findings:
        listener.hear(told, launched.was_stopped)
    return launched.results


@contextmanager
def among(watchers: list[Watcher], watcher: Watcher) -> Iterator[Watcher]:
    watchers.append(watcher)
    try:
        yield watcher
    finally:
        watchers[:] = [other for other in watchers if other is not watcher]


@contextmanager
def unwatched() -> Iterator[None]:
    """For a launch of the package's own, which is no part of the program's story."""
    every: list[list[Any]] = [recorders, profilers, logs]
    before = [list(watchers) for watchers in every]
    for watchers in every:
        watchers.clear()
    try:
        yield
    finally:
        for watchers, kept in zip(every, before, strict=True):
            watchers[:0] = kept


def _flags(**values: object) -> _native.Flags:
    """Keywords are checked as the flags of the same names are."""
    words = [f"--{name.replace('_', '-')}={value}" for name, value in values.items() if value not in (None, "")]
    return _native.Flags([word.removesuffix("=True") for word in words])


def configure(
    *,
    checks: bool = True,
    allow: str | Iterable[str] = (),
    deny: str | Iterable[str] = (),
    jobs: int | None = None,
    max_steps: int | None = None,
    max_work: int | None = None,
    max_memory: int | str | None = None,
    types: str | None = None,
    shake: bool = False,
) -> None:
    """Does for all later launches what the flags of `python -m tgc` do. What is left out goes back to its default."""
    allowed, denied = (codes if isinstance(codes, str) else ",".join(codes) for codes in (allow, deny))
    limits = {"jobs": jobs, "max_steps": max_steps, "max_work": max_work, "max_memory": max_memory}
    switches = {"no_checks": not checks or None, "shake": bool(shake) or None}
    _native.configure(_flags(allow=allowed, deny=denied, types=types, **switches, **limits))


class Profile:
    """Where the cycles of some launches went. `str` gives what `tgc profile` prints."""

    def __init__(self, flags: _native.Flags) -> None:
        self._profiler = _native.Profiler(flags)
        self._log: list[Entry] = []

    @contextmanager
    def _watch(self) -> Iterator[Profile]:
        with among(profilers, self._profiler), among(logs, self._log):
            yield self

    @property
    def launches(self) -> list[SimpleNamespace]:
        """Each has the fields that `tgc profile --json` gives a launch, as attributes."""
        return list(json.loads(json.dumps(self._log), object_hook=lambda fields: SimpleNamespace(**fields)))

    @property
    def cycles(self) -> int:
        return sum(entry["cycles"] for entry in self._log)

    def __repr__(self) -> str:
        return self._profiler.text() or "no kernel was launched\n"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


@contextmanager
def profile(machine: str | os.PathLike[str] = "warp32") -> Iterator[Profile]:
    """Times the launches in a `with` block on a modelled GPU: `tiny`, `warp32`, or that of a `.toml` file."""
    with Profile(_flags(machine=os.fspath(machine)))._watch() as profiled:
        yield profiled
    _ipython.show(profiled)


class Recording:
    """Some launches, one block of which can be drawn step by step."""

    def __init__(self, flags: _native.Flags, title: str) -> None:
        self._flags, self._title = flags, title
        self._recorder = _native.Recorder(flags)

    def _watch(self) -> Any:
        return among(recorders, self._recorder)

    def _draw(self, name: str | Path) -> bytes:
        if not self._recorder.counts()[0]:
            why = "no launch fits in the size of a capture" if self._left_out() else "no kernel was launched"
            raise _native.UsageError(f"error: there is nothing to show, since {why}\n")
        return self._recorder.draw(self._flags, self._title, name)

    def _left_out(self) -> int:
        return self._recorder.counts()[1]

    def html(self) -> str:
        """The page that `tgc view` writes."""
        return self._draw("page.html").decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `.html`, a `.gif` or a `.png`."""
        _native.Output(path).write(self._draw(Path(path)))

    def __repr__(self) -> str:
        kept, left_out = self._recorder.counts()
        return f"<tgc.Recording: launches kept {kept}, left out {left_out}>"

    def _repr_html_(self) -> str | None:
        if not self._recorder.counts()[0]:
            return None
        style = "width: 100%; height: 760px; border: 0"
        page = html.escape(self.html())
        return f'<div><iframe title="Recording" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe></div>'


@contextmanager
def view(
    out: str | os.PathLike[str] | None = None,
    *,
    launch: int | None = None,
    block: int | None = None,
    step: str | None = None,
    frames: int | None = None,
    style: str | None = None,
    machine: str | os.PathLike[str] = "warp32",
    capture_size: int | str | None = None,
) -> Iterator[Recording]:
    """Records the launches in a `with` block, and draws one block of them in `out` or under a notebook's cell.

    That is done after a `KernelError` too. The keywords are the flags of `tgc view`.
    """
    chosen = {"launch": launch, "block": block, "step": step, "frames": frames, "style": style}
    flags = _flags(view=out and os.fspath(out), machine=os.fspath(machine), capture_size=capture_size, **chosen)
    output = flags.view
    if output:
        output.check(is_folder=False)
    recording = Recording(flags, title=output.path.stem if output else "Recording")

    def finish() -> None:
        if output:
            recording.save(output.path)
        _ipython.show(recording)

    try:
        with recording._watch():
            yield recording
    except _findings.KernelError as error:
        if error.finding.code != "bad-launch":
            finish()
        raise
    finish()
