"""Findings as Python objects, and who gets to hear of them."""

from __future__ import annotations

import itertools
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tgc._native import Told
    from tgc._processes import Ledger


@dataclass(frozen=True)
class Label:
    """A further place that explains a finding."""

    message: str
    file: str | None
    line: int | None
    column: int | None
    end_line: int | None
    end_column: int | None


@dataclass(frozen=True)
class Finding:
    """One diagnostic, with the fields that `tgc check --json` gives it. `str` draws it as the terminal shows it."""

    code: str
    severity: str
    found_by: str = field(repr=False)
    message: str
    file: str | None
    line: int | None
    column: int | None = field(repr=False)
    end_line: int | None = field(repr=False)
    end_column: int | None = field(repr=False)
    caption: str = field(repr=False)
    labels: tuple[Label, ...] = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    help: str | None = field(repr=False)
    text: str = field(repr=False)

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    def __str__(self) -> str:
        return self.text


class KernelError(RuntimeError):
    """A fault has stopped a launch, or a GPU would have refused it."""

    __module__ = "tgc"

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding

    def __str__(self) -> str:
        found = self.finding
        place = f" ({found.file}, line {found.line})" if found.file else ""
        return f"{found.code}: {found.message}{place}"

    def __reduce__(self) -> tuple[Any, ...]:
        return _error_for, (self.finding,), self.__dict__


_RAISED = {
    it.__name__: it
    for it in (IndexError, KeyError, NotImplementedError, OverflowError, TypeError, ValueError, ZeroDivisionError)
}


def _error_for(finding: Finding) -> KernelError:
    """It is also what Numba raises under `debug=True`, so that the program's `except` catches it."""
    base: type[Exception] | None = ZeroDivisionError if finding.code == "division-by-zero" else None
    if finding.code == "assertion-failed":
        # A `raise` starts its message with the name of the class.
        name = finding.message.partition(":")[0]
        base = _RAISED.get(name) if name.endswith("Error") and name != "AssertionError" else AssertionError
    if base is None:
        return KernelError(finding)
    both: type[KernelError] = type("KernelError", (KernelError, base), {"__module__": "tgc"})
    return both(finding)


def read(told: Told) -> list[Finding]:
    def finding(fields: dict[str, Any], text: str) -> Finding:
        labels = tuple(Label(**label) for label in fields["labels"])
        return Finding(**{**fields, "labels": labels, "notes": tuple(fields["notes"]), "text": text})

    report, drawn = told
    return [finding(fields, text) for fields, (text, _) in zip(json.loads(report)["diagnostics"], drawn, strict=True)]


class Listener:
    """Keeps each distinct finding once, and prints it unless it is quiet."""

    _numbers = itertools.count()

    def __init__(self, is_quiet: bool = False) -> None:
        self.number = next(self._numbers)
        self.findings: list[Finding] = []
        self.raised: list[Finding] = []
        self.ledger: Ledger | None = None
        self._is_quiet = is_quiet
        self._heard: set[tuple[object, ...]] = set()

    def hear(self, told: Told, was_stopped: bool) -> None:
        """If the launch was stopped, this raises the last finding."""
        __tracebackhide__ = True
        heard = read(told)
        for found, (_, coloured) in zip(heard, told[1], strict=True):
            # A message names a thread and an element, which differ from one launch to the next.
            key = (found.code, found.severity, found.file, found.line, found.column)
            if key not in self._heard and (not self.ledger or self.ledger.enter(key, found)):
                self.findings.append(found)
                if not self._is_quiet:
                    say(found.text, coloured)
            self._heard.add(key)
        if was_stopped:
            self.raised.append(heard[-1])
            raise _error_for(heard[-1])


def say(text: str, coloured: str | None = None) -> None:
    """Writes to standard error, after all that the program has printed."""
    # The program may have closed either stream, or set it to `None`.
    with suppress(AttributeError, OSError, ValueError):
        sys.stdout.flush()
    with suppress(AttributeError, OSError, ValueError):
        sys.stderr.write(coloured if coloured and sys.stderr.isatty() else text)
        sys.stderr.flush()


# Only the last one hears.
listeners = [Listener()]


@contextmanager
def listening(listener: Listener) -> Iterator[Listener]:
    listeners.append(listener)
    try:
        yield listener
    finally:
        listeners.remove(listener)


@contextmanager
def findings() -> Iterator[list[Finding]]:
    """Gathers the findings of the launches in a `with` block.

    They are then the caller's to judge: they are not printed, and fail neither the program nor a test.
    """
    with listening(Listener(is_quiet=True)) as listener:
        yield listener.findings
