"""A function under `cuda.jit`: it is compiled once for each set of argument types, and launched."""

from __future__ import annotations

import functools
import inspect
import math
import operator
from collections.abc import Callable, Hashable, Sequence
from types import FunctionType
from typing import TYPE_CHECKING, Any, NoReturn, TextIO

import numba
import numpy as np
from numba import cloudpickle
from numba.core import sigutils, types, typing
from numba.np.numpy_support import as_dtype

from tgc import _native, _source, _watching
from tgc._arguments import Arguments
from tgc._excerpt import Excerpt, number_type, used_values
from tgc.cuda import compiler
from tgc.cuda.args import ArgHint
from tgc.cuda.cudadrv.devicearray import DeviceNDArray, from_interface
from tgc.cuda.cudadrv.driver import Device

if TYPE_CHECKING:
    from tgc._native import Axes, Sizes

# The threads in a block of `forall`, as in a `.tk` file. Numba asks the GPU for this number.
USUAL_BLOCK = 256


class Version:
    """A kernel for one set of argument types."""

    def __init__(self, excerpt: Excerpt, parameters: tuple[Hashable, ...]) -> None:
        __tracebackhide__ = True
        self.kernel = excerpt.compile(parameters)
        self.excerpt = excerpt
        self.captured = list(excerpt.captured.parts)

    def max_cooperative_grid_blocks(self, blockdim: int | Sequence[int], dynsmemsize: int = 0) -> int:
        """What a GPU of this size would allow. Here a larger grid would run too."""
        threads = math.prod(_axes(blockdim, "threads"))
        return Device.MULTIPROCESSOR_COUNT * max(1, Device.MAX_THREADS_PER_MULTI_PROCESSOR // threads)


class CUDADispatcher:
    def __init__(self, py_func: FunctionType, device: bool = False, signatures: Sequence[Any] = ()) -> None:
        __tracebackhide__ = True
        functools.update_wrapper(self, py_func, updated=())
        self.py_func = py_func
        self.targetoptions = {"device": device}
        # By Numba's types of the arguments.
        self.overloads: dict[tuple[Any, ...], Version] = {}
        self.specialized = not device and len(signatures) == 1
        self.specializations: dict[tuple[Any, ...], CUDADispatcher] = {}
        self.extensions: list[Any] = []
        # The file may be edited before the first launch.
        self._tgc_place = _source.place_of(py_func)
        self._tgc_signatures = list(signatures)
        # Numba compiles such a function at once, so later kernels see the globals of now.
        self._tgc_frozen = used_values(py_func) if device and signatures else {}
        self._versions: dict[tuple[Hashable, ...], Version] = {}
        self._choices: dict[tuple[Hashable, ...], tuple[Excerpt, list[Callable[[Any], Any] | None]]] = {}
        for signature in () if device else signatures:
            self.compile(signature)

    def __getitem__(self, configuration: Any) -> Callable[..., None]:
        if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
            raise ValueError("must specify at least the griddim and blockdim, as in `kernel[blocks, threads]`")
        return self.configure(*configuration)

    def configure(self, griddim: Any, blockdim: Any, stream: object = 0, sharedmem: int = 0) -> Callable[..., None]:
        launch = self._launch_extended if self.extensions else self._launch
        sizes = _axes(griddim, "griddim"), _axes(blockdim, "blockdim"), _axes(sharedmem, "sharedmem")[0]
        return functools.partial(launch, sizes)

    def forall(self, ntasks: int, tpb: int = 0, stream: object = 0, sharedmem: int = 0) -> Callable[..., None]:
        if ntasks < 0:
            raise ValueError(f"Can't create ForAll with negative task count: {ntasks}")
        if ntasks == 0:
            return lambda *arguments: None
        threads = tpb or USUAL_BLOCK
        return self.configure(-(-ntasks // threads), threads, stream, sharedmem)

    def __call__(self, *arguments: object, **keywords: object) -> NoReturn:
        name = self.py_func.__name__
        if self.targetoptions["device"]:
            raise ValueError(f"`{name}` is a device function, so only a kernel can call it")
        raise ValueError(f"Kernel launch configuration was not specified: launch it as `{name}[blocks, threads](...)`")

    def _launch(self, sizes: Sizes, *values: Any) -> None:
        __tracebackhide__ = True
        code = self.py_func.__code__
        if code.co_flags & inspect.CO_VARARGS:
            named, rest = values[: code.co_argcount], values[code.co_argcount :]
            values = (*self._with_defaults(named), rest)
        elif len(values) != code.co_argcount:
            values = self._with_defaults(values)
        excerpt = None
        if self._tgc_signatures:
            excerpt, casts = self._choose(values)
            values = tuple(cast(it) if cast else it for cast, it in zip(casts, values, strict=True))
        arguments = Arguments()
        key = tuple(map(arguments.add, values))
        version = self._versions.get(key)
        if version is None:
            version = self._versions[key] = Version(excerpt or Excerpt(self), key)
            if not excerpt:
                self.overloads.setdefault(tuple(map(_typeof, values)), version)
        name = self.py_func.__name__
        results = _watching.launch(version.kernel, name, sizes, arguments.parts + version.captured)
        arguments.finish(name, results, values)

    def _launch_extended(self, sizes: Sizes, *values: Any) -> None:
        """Each extension may swap an argument for another, and leave work for after the launch."""
        later: list[Callable[[], object]] = []
        typed = [(_typeof(it), it) for it in values]
        for extension in reversed(self.extensions):
            typed = [extension.prepare_args(*it, stream=0, retr=later) for it in typed]
        self._launch(sizes, *(value for _, value in typed))
        for work in later:
            work()

    def _with_defaults(self, values: tuple[Any, ...]) -> tuple[Any, ...]:
        code, defaults = self.py_func.__code__, self.py_func.__defaults__ or ()
        missing = code.co_argcount - len(values)
        if not 0 <= missing <= len(defaults):
            problem = "not enough" if missing > 0 else "too many"
            raise TypeError(f"{problem} arguments: `{code.co_name}` takes {code.co_argcount}, and got {len(values)}")
        return values + defaults[len(defaults) - missing :]

    def _choose(self, values: tuple[Any, ...]) -> tuple[Excerpt, list[Callable[[Any], Any] | None]]:
        """The globals of the signature that fits best, and how it converts each argument."""
        key = tuple(map(_rough_type, values))
        if key not in self._choices:
            given = tuple(map(_typeof, values))
            resolve = functools.partial(typing.BaseContext().resolve_overload, self.py_func)
            lenient = (
                resolve([it], tuple(map(_as_wanted, it.args, given, values)), {})
                for it in self._tgc_signatures
                if len(it.args) == len(given)
            )
            chosen = resolve(self._tgc_signatures, given, {}) or next(filter(None, lenient), None)
            if chosen is None:
                raise TypeError(f"No matching definition for argument type(s) {', '.join(map(str, given))}")
            casts = [_cast(wanted) if wanted != it else None for wanted, it in zip(chosen.args, given, strict=True)]
            self._choices[key] = self.compile(chosen).excerpt, casts
        return self._choices[key]

    def compile(self, signature: object) -> Version:
        __tracebackhide__ = True
        wanted = tuple(sigutils.normalize_signature(signature)[0])
        if wanted not in self.overloads:
            key = tuple(Arguments().add(_example(it)) for it in wanted)
            self.overloads[wanted] = self._versions[key] = Version(Excerpt(self), key)
        return self.overloads[wanted]

    def specialize(self, *arguments: object) -> CUDADispatcher:
        given = tuple(it if isinstance(it, types.Type) else _typeof(it) for it in arguments)
        if given not in self.specializations:
            self.specializations[given] = CUDADispatcher(self.py_func, False, [typing.signature(types.void, *given)])
        return self.specializations[given]

    def disable_compile(self, val: bool = True) -> None:
        """From now on, arguments must fit one of the versions that there are."""
        self._tgc_signatures = self.nopython_signatures if val else []

    @property
    def signatures(self) -> list[tuple[Any, ...]]:
        return list(self.overloads)

    @property
    def nopython_signatures(self) -> list[Any]:
        return [typing.signature(types.void, *it) for it in self.overloads]

    def _ask(self, signature: Any, question: Callable[[_native.Kernel], object]) -> Any:
        if signature is not None:
            return question(self.compile(signature).kernel)
        answers = {given: question(version.kernel) for given, version in self.overloads.items()}
        return next(iter(answers.values())) if self.specialized else answers

    def inspect_asm(self, signature: Any = None) -> Any:
        """tgc's assembly, and not PTX."""
        if signature is None:
            return {given: version.kernel.assembly() for given, version in self.overloads.items()}
        return self._ask(signature, _native.Kernel.assembly)

    inspect_llvm = inspect_sass = compiler.compile

    def inspect_types(self, file: TextIO | None = None) -> None:
        """Prints each version's source with the type of each expression."""
        for version in self.overloads.values():
            print(version.kernel.types(), file=file)

    def get_regs_per_thread(self, signature: Any = None) -> Any:
        return self._ask(signature, _native.Kernel.registers)

    def get_shared_mem_per_block(self, signature: Any = None) -> Any:
        return self._ask(signature, lambda kernel: kernel.declared_bytes()[0])

    def get_local_mem_per_thread(self, signature: Any = None) -> Any:
        return self._ask(signature, lambda kernel: kernel.declared_bytes()[1])

    def get_const_mem_size(self, signature: Any = None) -> Any:
        """Always 0, since a constant array is passed at each launch."""
        return self._ask(signature, lambda _: 0)

    def get_max_threads_per_block(self, signature: Any = None) -> Any:
        return self._ask(signature, lambda _: Device.MAX_THREADS_PER_BLOCK)

    def __reduce__(self) -> tuple[Any, ...]:
        # Its name leads to this object, so `pickle` cannot store the function by that.
        return _unpickle, (cloudpickle.dumps(self.py_func), self.targetoptions["device"], self._tgc_signatures)

    def __repr__(self) -> str:
        return f"CUDADispatcher({self.py_func!r})"


def _unpickle(function: bytes, device: bool, signatures: list[Any]) -> CUDADispatcher:
    return CUDADispatcher(cloudpickle.loads(function), device, signatures)


def _axes(sizes: Any, name: str) -> Axes:
    """The simulator says what is wrong with a size that no GPU takes."""
    if type(sizes) is int and 0 <= sizes < 1 << 32:
        return sizes, 1, 1
    given = sizes if isinstance(sizes, tuple | list) else [sizes]
    if not 1 <= len(given) <= 3:
        raise ValueError(f"{name} must be a sequence of 1, 2 or 3 integers, got {list(given)}")
    try:
        x, y, z, *_ = [min(max(operator.index(size), 0), (1 << 32) - 1) for size in given] + [1, 1]
    except TypeError:
        raise TypeError(f"{name} must be a sequence of integers, got {list(given)}") from None
    return x, y, z


def _typeof(value: Any) -> Any:
    if isinstance(value, ArgHint):
        return _typeof(value.value)
    if isinstance(value, CUDADispatcher):
        return types.Opaque(repr(value))
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_typeof(it) for it in value], type(value))
    if not isinstance(value, DeviceNDArray) and hasattr(value, "__cuda_array_interface__"):
        value = from_interface(value.__cuda_array_interface__)
    return numba.typeof(value)


def _as_wanted(wanted: Any, of: Any, value: Any) -> Any:
    """The device's copy of a read-only array is writable, and a single row or column is in either order."""
    if not isinstance(of, types.Array) or not isinstance(wanted, types.Array):
        return of
    array: Any = value.value if isinstance(value, ArgHint) else value
    is_thin = of.layout != "A" and sum(size > 1 for size in array.shape) <= 1
    return of.copy(readonly=False, layout=wanted.layout if is_thin else of.layout)


def _rough_type(value: Any) -> Any:
    """Tells apart whatever `_typeof` does, and takes less time."""
    if type(value) is DeviceNDArray:
        return value.as_argument()[0], value.dtype
    if type(value) is int:
        return value < 1 << 63
    return type(value) if isinstance(value, float | np.number) else _typeof(value)


def _cast(wanted: Any) -> Callable[[Any], Any] | None:
    if name := number_type(wanted):
        return lambda value: np.array(value).astype(name)[()]
    if isinstance(wanted, types.BaseAnonymousTuple):
        casts = [_cast(it) for it in wanted]
        return lambda values: tuple(cast(it) if cast else it for cast, it in zip(casts, values, strict=True))
    return None


def _example(of: Any) -> object:
    """A value of one of Numba's types, to compile a signature for. An array is laid out as most are."""
    match of:
        case types.Array():
            return np.empty((2,) * of.ndim, as_dtype(of.dtype), order="F" if of.layout == "F" else "C")
        case types.Record():
            return np.zeros(1, of.dtype)[0]
        case types.BaseNamedTuple():
            return of.instance_class(*map(_example, of))
        case types.BaseTuple():
            return tuple(map(_example, of))
        case types.EnumMember():
            return next(iter(of.instance_class))
        case types.NoneType():
            return None
        case _ if name := number_type(of):
            return np.dtype(name).type()
    raise numba.TypingError(f"a kernel cannot be given a value of type `{of}`")
