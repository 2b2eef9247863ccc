"""Describes a kernel for the compiler: where its functions are, and what each of their outer names stands for now.

`compiler/src/excerpt.rs` reads the description.
"""

from __future__ import annotations

import dataclasses
import dis
import json
import os
from collections.abc import Hashable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import errors, types
from numba.core.typing import templates

from tgc import _builtins, _findings, _native, _source
from tgc._arguments import Arguments, Function, Member, Tuple
from tgc._constants import Constants, NotConstant
from tgc.cuda.args import In
from tgc.cuda.cudadrv.devicearray import DeviceNDArray, Records

Json = Any
# The attributes that are read from something, and from those in turn.
Uses = dict[str, "Uses"]

PASS_IT = "pass what the kernel needs as an argument, or keep it in a number, a tuple or an array"


class Excerpt:
    """Globals are read as it is made, and its arrays are copied then."""

    def __init__(self, kernel: Any) -> None:
        self._files: list[_source.File] = []
        self._functions: list[Json] = []
        self._modules: list[Json] = []
        self._arrays: list[Json] = []
        self._constants = Constants()
        # By identity. Each value is kept, so that no other comes to have its number.
        self._bound: dict[int, tuple[object, Json]] = {}
        self.captured = Arguments()
        self._function(kernel)

    def compile(self, parameters: tuple[Hashable, ...]) -> _native.Kernel:
        __tracebackhide__ = True
        given = [self._type(it) for it in parameters]
        description = {
            "files": [dataclasses.asdict(file) for file in self._files],
            "functions": self._functions,
            "modules": self._modules,
            "constants": self._constants.source,
            "arrays": self._arrays,
            "parameters": given,
        }
        try:
            return _native.Kernel(json.dumps(description))
        except _native.Rejected as rejected:
            found = [it for it in _findings.read(rejected.args) if it.is_error]
        error = errors.TypingError("\n" + "".join(it.text for it in found).rstrip(), highlighting=False)
        error.tgc_findings = found
        raise error

    def _function(self, value: Any) -> Json:
        function: FunctionType = getattr(value, "py_func", value)
        place = getattr(value, "_tgc_place", None) or _source.place_of(function)
        if not place:
            is_edited = os.path.isfile(function.__code__.co_filename)
            advice = "its file has changed, so load it again" if is_edited else "put it in a file or a notebook's cell"
            raise errors.TypingError(
                f"tgc needs the source of `{function.__name__}`, and Python has not kept it; {advice}"
            )
        if place.file not in self._files:
            self._files.append(place.file)
        binding = {"function": len(self._functions)}
        # Before its names are looked at, since it may call itself.
        self._bound[id(value)] = value, binding
        described: Json = {"file": self._files.index(place.file), "name": place.name}
        self._functions.append(described)
        described |= {"line": place.line, "skipped": place.skipped, "casts": _casts(value)}
        described["defaults"] = [self._bind("default", it, {}) for it in function.__defaults__ or ()]
        outer = _outer_values(function) | getattr(value, "_tgc_frozen", {})
        described["names"] = [
            (name, self._bind(name, outer[name], uses) if name in outer else "undefined")
            for name, uses in _outer_uses(function).items()
        ]
        return binding

    def _bind(self, name: str, value: Any, uses: Uses) -> Json:
        if path := _builtins.path_of(value):
            return {"builtin": path}
        if id(value) in self._bound:
            return self._bound[id(value)][1]
        if isinstance(value, ModuleType):
            members = [
                (it, self._bind(it, getattr(value, it), more)) for it, more in uses.items() if hasattr(value, it)
            ]
            self._modules.append((value.__name__, members))
            return {"module": len(self._modules) - 1}
        # The second is the function of a `@vectorize` for the CPU.
        for holder in (value, getattr(value, "_dispatcher", None)):
            if isinstance(getattr(holder, "py_func", None), FunctionType):
                return self._bound[id(holder)][1] if id(holder) in self._bound else self._function(holder)
        if isinstance(value, FunctionType) and _is_jitable(value):
            return self._function(value)
        try:
            return {"global": self._constants.define(name, value)}
        except NotConstant:
            pass
        if isinstance(value, np.ndarray | np.void | DeviceNDArray | tuple):
            return self._bound.setdefault(id(value), (value, self._array(name, value)))[1]
        if isinstance(value, FunctionType):
            return _unusable("a plain Python function", "mark it with `@cuda.jit(device=True)`")
        return _unusable("a class" if isinstance(value, type) else f"of type `{type(value).__name__}`", PASS_IT)

    def _array(self, name: str, value: Any) -> Json:
        before = len(self.captured.parts)
        try:
            of = self._type(self.captured.add(In(value) if isinstance(value, np.ndarray) else value))
        except errors.TypingError as error:
            del self.captured.parts[before:]
            return _unusable(f"of type `{type(value).__name__}`", str(error))
        name = self._constants.new_name(name)
        self._arrays.append({"name": name, "of": of, "is_writable": isinstance(value, DeviceNDArray)})
        return {"global": name}

    def _type(self, given: Hashable) -> Json:
        match given:
            case Records(dimensions, fields):
                return {"records": {"dimensions": dimensions, "fields": fields}}
            case Tuple(named_by, items):
                owner = named_by and self._bind("", named_by, {})
                return {"tuple": {"class": owner, "items": [self._type(it) for it in items]}}
            case Member(owner, value):
                return {"member": {"class": self._bind("", owner, {}), "value": self._type(value)}}
            case Function(function):
                return {"function": self._bind("", function, {})}
        return "none" if given is None else {"numbers": given}


def _unusable(kind: str, help: str) -> Json:
    return {"unusable": {"kind": kind, "help": help}}


def _outer_uses(function: FunctionType) -> Uses:
    """From the bytecode, which leaves out what Python has evaluated already."""
    found: Uses = {}
    free, codes = function.__code__.co_freevars, list(_source.nested(function.__code__))
    # Python drops code that cannot run, as under `if False:`, and keeps only its names.
    dropped = {name for code in codes for name in code.co_names}
    for code in codes:
        uses: Uses | None = None
        dropped -= {*code.co_varnames, *code.co_cellvars}
        for instruction in dis.get_instructions(code):
            operation, name = instruction.opname, instruction.argval
            if instruction.opcode in dis.hasname:
                dropped.discard(name)
            if operation == "STORE_GLOBAL":
                raise errors.TypingError(f"`{function.__name__}` assigns the global `{name}`, and a kernel cannot")
            if operation == "LOAD_GLOBAL" or (operation == "LOAD_DEREF" and name in free):
                uses = found.setdefault(name, {})
            elif operation in ("LOAD_ATTR", "LOAD_METHOD") and uses is not None:
                uses = uses.setdefault(name, {})
            elif operation != "EXTENDED_ARG":
                uses = None
    members: Uses = {name: {} for name in sorted(dropped)}
    return {name: members | found.get(name, {}) for name in (*found, *free, *members)}


def _outer_values(function: Any) -> dict[str, object]:
    values: dict[str, object] = function.__builtins__ | function.__globals__
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:
            values.pop(name, None)
    return values


def used_values(function: FunctionType) -> dict[str, object]:
    """What its outer names stand for now, where they are defined."""
    outer = _outer_values(function)
    return {name: outer[name] for name in _outer_uses(function) if name in outer}


def _casts(function: Any) -> list[Json]:
    """With several signatures, Numba would choose one for each call; here the arguments keep their types."""
    signatures = getattr(function, "_tgc_signatures", None)
    if signatures is None and not getattr(function, "_can_compile", True):
        signatures = function.nopython_signatures
    if not signatures or len(signatures) > 1:
        return []
    return [_cast(it) for it in (*signatures[0].args, signatures[0].return_type)]


def _cast(of: Any) -> Json:
    if isinstance(of, types.UniTuple) and number_type(of.dtype) and len(of) < 256:
        return number_type(of.dtype), len(of)
    return number_type(of)


def number_type(of: Any) -> str | None:
    """The dtype that one of Numba's types stands for, if it is that of a number."""
    return str(of) if isinstance(of, types.Number | types.Boolean) else None


def _is_jitable(function: FunctionType) -> bool:
    """Whether it has had `@register_jitable`, which leaves the function as it is."""
    overloads = (it for known, of in templates.builtin_registry.globals if known is function for it in of.templates)
    return any("register_jitable" in getattr(it, "_overload_func", it).__qualname__ for it in overloads)
