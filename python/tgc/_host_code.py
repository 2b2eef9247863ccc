"""What does the program's text say at and after a call? NumPy does not tell who reads an array, but the text does."""

from __future__ import annotations

import ast
import functools
import sys
import warnings
from types import CodeType, FrameType
from typing import TYPE_CHECKING, NamedTuple

from tgc import _source

if TYPE_CHECKING:
    from tgc._native import Site

MOST_KEPT = 10_000
# Methods that may give a copy of their array, and functions that may give one of their first argument.
COPYING_METHODS = {"astype", "copy", "flatten", "ravel", "reshape"}
COPYING_FUNCTIONS = {"array", "asarray", "ascontiguousarray", "asfortranarray", "copy", "to_device"}
# These use an array, but not to look at results in it.
INCURIOUS = {"dtype", "itemsize", "len", "nbytes", "ndim", "shape", "size", "strides"}
# These copy an array again or fill it, so the launch before them only warmed up.
FRESH_STARTS = {"copy", "copy_to_device", "copy_to_host", "to_device"}

_calls: dict[tuple[int, int], Call] = {}


class Temporary(NamedTuple):
    """An argument of a launch that may be a copy of a variable, which the program reads afterwards."""

    position: int
    variable: str
    made: Site
    read: Site


def calling_frame() -> FrameType:
    """The innermost one that is not this package's."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_code.co_filename.startswith(_source.PACKAGE):
        frame = frame.f_back
    return frame


def call_in(frame: FrameType) -> Call:
    key = id(frame.f_code), frame.f_lasti
    if not (call := _calls.get(key)):
        if len(_calls) > MOST_KEPT:
            _calls.clear()
        call = _calls[key] = Call(frame.f_code, frame.f_lineno, frame.f_lasti)
    return call


class Call:
    """A place from which the program has called this package. Its text is read only when something is asked."""

    def __init__(self, code: CodeType, line: int, offset: int) -> None:
        self.code, self.line, self._offset = code, line, offset

    @functools.cached_property
    def _file(self) -> _source.File | None:
        return _source.file_of(self.code, {})

    @functools.cached_property
    def _scope(self) -> ast.AST:
        """The innermost function around it, or else its module."""
        scope = _parse(self._file.text if self._file else "")
        for node in ast.walk(scope):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and self._is_in(node):
                scope = node
        return scope

    @functools.cached_property
    def _nodes(self) -> list[ast.Call]:
        """The calls on its line, the outermost first."""
        return [it for it in ast.walk(self._scope) if isinstance(it, ast.Call) and self._is_in(it)]

    def _is_in(self, node: ast.expr | ast.stmt) -> bool:
        return node.lineno <= self.line <= (node.end_lineno or node.lineno)

    def site(self, node: ast.expr) -> Site:
        assert self._file, "a node comes from a text"
        line = self._file.text.split("\n")[node.lineno - 1].rstrip().encode()
        end = node.end_col_offset if node.end_lineno == node.lineno else None
        return self._file.name, self._file.text, node.lineno, (node.col_offset, end or len(line))

    @functools.cached_property
    def launch(self) -> ast.Call | None:
        return next(filter(_is_launch, self._nodes), next(iter(self._nodes), None))

    @functools.cached_property
    def lost_fetch(self) -> Site | None:
        """If it is a `copy_to_host` and a whole statement. A notebook shows the last one of a cell."""
        statements = [it for it in ast.walk(self._scope) if isinstance(it, ast.Expr) and self._is_in(it)]
        if isinstance(self._scope, ast.Module) and self._file and not self._file.path:
            statements = [it for it in statements if it is not self._scope.body[-1]]
        calls = [it.value for it in statements if isinstance(it.value, ast.Call)]
        return next((self.site(it) for it in calls if _name(it.func) == "copy_to_host"), None)

    @functools.cached_property
    def upload(self) -> ast.Call | None:
        """If it is a `to_device`. Only its columns can tell it from another on its line."""
        calls = [it for it in self._nodes if _name(it.func) == "to_device"]
        if len(calls) > 1:
            columns = _source.columns_at(self.code, self._offset)
            calls = [it for it in calls if (it.col_offset, it.end_col_offset) == columns]
        return calls[0] if calls else None

    @functools.cached_property
    def temporaries(self) -> list[Temporary]:
        if not self.launch or not _is_launch(self.launch):
            return []
        found = []
        for position, argument in enumerate(self.launch.args):
            if isinstance(argument, ast.Starred):
                break
            source = original(argument)
            if source is not argument and isinstance(source, ast.Name) and (read := self.read_after(source)):
                found.append(Temporary(position, source.id, self.site(argument), read))
        return found

    def read_after(self, array: ast.expr) -> Site | None:
        """Where the same function next reads an array, unless it first writes it, copies it or launches on it."""
        if not self._nodes or not isinstance(array, ast.Name | ast.Attribute):
            return None
        call, text = self.launch or self._nodes[0], ast.unparse(array)
        nodes = _own_nodes(self._scope)
        parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        end = (call.end_lineno or 0, call.end_col_offset or 0)
        later = [it for it in nodes if isinstance(it, ast.Name | ast.Attribute) and _start(it) >= end]
        for use in sorted((it for it in later if ast.unparse(it) == text), key=_start):
            parent = parents[use]
            if not isinstance(use.ctx, ast.Load) or (isinstance(parent, ast.Call) and _is_launch(parent)):
                return None
            user = _name(parent.func if isinstance(parent, ast.Call) else parent)
            is_replaced = isinstance(parent, ast.Subscript) and isinstance(parent.ctx, ast.Store)
            if is_replaced or user in FRESH_STARTS:
                return None
            if not (user in INCURIOUS or user.endswith("_like")):
                return self.site(use)
        return None


def original(node: ast.expr) -> ast.expr:
    """What an expression is a copy or a view of."""
    match node:
        case ast.Subscript(value=inner):
            return original(inner)
        case ast.Call(func=function, args=[inner, *_]) if _name(function) in COPYING_FUNCTIONS:
            return original(inner)
        case ast.Call(func=ast.Attribute(value=inner, attr=method)) if method in COPYING_METHODS:
            return original(inner)
        case ast.Attribute(value=inner, attr="T"):
            return original(inner)
    return node


@functools.lru_cache(16)
def _parse(text: str) -> ast.AST:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            # Under the name of a real file, the text is not remembered as a source of kernels.
            return ast.parse(text, __file__)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def _own_nodes(scope: ast.AST) -> list[ast.AST]:
    """Leaves out inner functions, whose variables are others."""
    nodes = [scope]
    for node in nodes:
        inner = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
        nodes += [it for it in ast.iter_child_nodes(node) if not isinstance(it, inner)]
    return nodes


def _is_launch(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Subscript) or (
        isinstance(call.func, ast.Call) and _name(call.func.func) == "forall"
    )


def _name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _start(node: ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset
