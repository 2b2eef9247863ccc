"""`stale-copy`: are a kernel's results in a copy that the host never looks at?

A change to some device memory is open until the host or a later launch uses that memory. One that is still open when
the memory is freed, or the program ends, is judged by the program's text.
"""

from __future__ import annotations

import weakref
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from tgc import _findings, _host_code, _native
from tgc._host_code import Call

if TYPE_CHECKING:
    from tgc._native import Told

# After an exception, the program might have gone on to fetch its results.
is_cut_short = False


class History:
    """What has happened to the memory of a device array."""

    __slots__ = ("_is_watched", "change", "lost_fetch", "upload")

    def __init__(self) -> None:
        # The `to_device` that made it.
        self.upload: Call | None = None
        # The kernel and the launch of the open change.
        self.change: tuple[str, Call] | None = None
        self.lost_fetch: _native.Site | None = None
        self._is_watched = False

    def uploaded(self, memory: object) -> None:
        self.upload = _host_code.call_in(_host_code.calling_frame())
        self._watch(memory)

    def used(self) -> None:
        if self.change:
            # The program knows how to get its results, so a later launch may only take times.
            self.upload = None
        self.change = self.lost_fetch = None

    def fetched_anew(self, memory: object) -> None:
        """By a `copy_to_host` that makes an array, which the program may throw away."""
        lost = self.change and _host_code.call_in(_host_code.calling_frame()).lost_fetch
        if lost:
            self.lost_fetch = lost
            self._watch(memory)
        else:
            self.used()

    def _watch(self, memory: object) -> None:
        if not self._is_watched:
            self._is_watched = True
            weakref.finalize(memory, self._judge)

    def _judge(self) -> None:
        if is_cut_short or not self.change:
            return
        # Memory may be freed in the middle of a launch, when the GPU is too busy to answer.
        with suppress(RuntimeError):
            if self.lost_fetch:
                _tell(_native.thrown_away(self.lost_fetch))
            elif self.upload:
                _tell(_stale(self.upload, *self.change))


def _stale(uploader: Call, kernel: str, launcher: Call) -> Told | None:
    upload = uploader.upload
    if not upload or not upload.args or not launcher.launch:
        return None
    # The original has its name in the function that uploaded it.
    after = launcher if launcher.code is uploader.code else uploader
    read = after.read_after(_host_code.original(upload))
    return read and _native.stale_copy(kernel, uploader.site(upload), launcher.site(launcher.launch), read)


def launched(kernel: str, histories: list[tuple[int, History]], results: list[int]) -> None:
    """`histories` are those of the arrays given, by their first parts. `results` are the parts that got results."""
    for _, history in histories:
        history.change = history.lost_fetch = None
    if not results:
        return
    call = _host_code.call_in(_host_code.calling_frame())
    for part, history in histories:
        if part in results:
            history.change = kernel, call


def check_temporaries(kernel: str, written: list[Any], values: tuple[Any, ...]) -> None:
    """`written` are the host arrays that a launch has results for."""
    frame = _host_code.calling_frame()
    call = _host_code.call_in(frame)
    for position, variable, made, read in call.temporaries:
        given = next((it for it in written if position < len(values) and it is values[position]), None)
        source = None if given is None else frame.f_locals.get(variable, frame.f_globals.get(variable))
        if call.launch and isinstance(source, np.ndarray) and not np.may_share_memory(source, given):
            _tell(_native.stale_copy(kernel, made, call.site(call.launch), read))


def _tell(told: Told | None) -> None:
    if told:
        _findings.listeners[-1].hear(told, was_stopped=False)
