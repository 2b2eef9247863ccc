"""Where is the text of a function, and which line launched a kernel?

Python keeps no text for what `exec` runs, so an audit hook notes each source as it is compiled. Nor does it keep that
of a file, which may be edited while the program runs. Where there is doubt, a text counts only if it gives the same code.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import linecache
import os
import sys
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import decode_source
from types import CodeType, FrameType, FunctionType
from typing import TYPE_CHECKING, Any

from tgc import _ipython

if TYPE_CHECKING:
    from tgc._native import Site

MOST_REMEMBERED = 1000
PACKAGE = os.path.dirname(__file__) + os.sep
START, START_TIME = os.path.abspath("."), time.time()
# The file name of a text that is compiled by way of its syntax tree, as under `%%time`.
PARSED = "<unknown>"

# By file name and text, the latest last.
_compiled: dict[tuple[str, str | bytes], None] = {}
_names: dict[tuple[str, str], str] = {}


@dataclass(frozen=True)
class File:
    name: str
    text: str
    path: str | None


@dataclass(frozen=True)
class Place:
    file: File
    name: str
    line: int
    # How many functions of that name come first on the line.
    skipped: int


def remember(name: str, source: str | bytes) -> None:
    _compiled.pop((name, source), None)
    _compiled[name, source] = None
    if len(_compiled) > MOST_REMEMBERED:
        del _compiled[next(iter(_compiled))]


def remember_sources() -> None:
    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "compile" and isinstance(arguments[0], str | bytes) and not os.path.isfile(str(arguments[1])):
            remember(str(arguments[1]), arguments[0])

    # The text of `python -c` was compiled before any hook could hear of it.
    if sys.argv[:1] == ["-c"]:
        remember("<string>", sys.orig_argv[-len(sys.argv)])
    sys.addaudithook(hear)


def place_of(function: FunctionType) -> Place | None:
    code = function.__code__
    linecache.checkcache(code.co_filename)
    file = file_of(code, function.__globals__)
    if not file:
        return None
    if code.co_name != "<lambda>":
        return Place(file, code.co_name, code.co_firstlineno, 0)
    is_alone = file.text.split("\n")[code.co_firstlineno - 1].count("lambda") == 1
    skipped = 0 if is_alone else _position_in(file.text, code)
    return None if skipped is None else Place(file, "lambda", code.co_firstlineno, skipped)


def caller() -> Site | None:
    """The innermost line that is not this package's."""
    frame: FrameType | None = inspect.currentframe()
    while frame and frame.f_code.co_filename.startswith(PACKAGE):
        frame = frame.f_back
    if not frame or not (file := file_of(frame.f_code, frame.f_globals)):
        return None
    return file.name, file.text, frame.f_lineno, columns_at(frame.f_code, frame.f_lasti)


def columns_at(code: CodeType, offset: int) -> tuple[int, int] | None:
    """Those of an instruction's source, if that is on one line and this Python keeps them."""
    columns = None
    if sys.version_info >= (3, 11):
        first, last, start, end = next(itertools.islice(code.co_positions(), offset // 2, None))
        columns = (start, end) if first == last and start is not None and end is not None else None
    return columns


def file_of(code: CodeType, names: dict[str, Any]) -> File | None:
    given = code.co_filename
    text = "".join(linecache.getlines(given, names))
    is_long_enough = text.count("\n") >= code.co_firstlineno
    if (cell := _ipython.cell_name(given)) and is_long_enough:
        return File(cell, text, None)
    if os.path.isfile(given):
        remember(given, text)
        if START_TIME <= os.path.getmtime(given) <= time.time():
            text = _recall(given, code) or ""
        elif not is_long_enough:
            return None
        # The compiler takes only Unicode, which the name of a file need not be.
        path = os.fsencode(os.path.abspath(given)).decode(errors="replace")
        return File(path.removeprefix(os.path.join(START, "")), text, path) if text else None
    if known := _recall(given, code) or (not is_long_enough and _recall(PARSED, code)):
        # Several texts may go by one name, such as `<string>`.
        earlier = sum(other == given for other, _ in _names)
        return File(_names.setdefault((given, known), f"{given} #{earlier + 1}" if earlier else given), known, None)
    return File(given, text, None) if is_long_enough else None


def _recall(name: str, code: CodeType) -> str | None:
    """The latest text of that name that has this code."""
    for source in [source for other, source in reversed(list(_compiled)) if other == name]:
        text = source if isinstance(source, str) else decode_source(source)
        if _position_in(text, code) is not None:
            return text
    return None


def _position_in(text: str, code: CodeType) -> int | None:
    """Which of the functions of its name and line is this one, if the text has it?"""
    alike = [_gist(it) for it in _codes(text) if (it.co_name, it.co_firstlineno) == (code.co_name, code.co_firstlineno)]
    return alike.index(_gist(code)) if _gist(code) in alike else None


@functools.lru_cache(MOST_REMEMBERED)
def _codes(text: str) -> list[CodeType]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return list(nested(compile(text.lstrip(" \t"), __file__, "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return []


def nested(code: CodeType) -> Iterator[CodeType]:
    """Some code, and then that of each function in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def _gist(code: CodeType) -> list[object]:
    """What is the same however a text is compiled. The bytecode is not, since `eval` ends otherwise than `exec`."""
    return [
        (it.co_names, it.co_varnames, it.co_freevars, it.co_name == "<module>" or it.co_code, _constants(it))
        for it in nested(code)
    ]


def _constants(code: CodeType) -> list[str]:
    return [repr(it) for it in code.co_consts if it is not None and not isinstance(it, CodeType)]
