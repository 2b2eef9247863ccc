"""`@vectorize` and `@guvectorize` with `target="cuda"`, for which Numba's decorators look here.

Either one becomes a kernel with a thread for each place in the loop dimensions, which calls the user's function.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np
from numba.core import errors, types
from numba.np.numpy_support import as_dtype
from numba.np.ufunc.sigparse import parse_signature as parse_layout

from tgc.cuda import stubs
from tgc.cuda.api import as_cuda_array, device_array, is_cuda_array
from tgc.cuda.cudadrv.devicearray import DeviceNDArray, HostMemory, Shape, auto_device, device_copy
from tgc.cuda.decorators import parse_signature
from tgc.cuda.dispatcher import CUDADispatcher


class _Loop:
    """The user's function with one of its signatures."""

    def __init__(self, function: Any, signature: Any, returns: bool) -> None:
        self.types = [*signature.args, *[signature.return_type] * returns]
        self.dtypes = [as_dtype(getattr(it, "dtype", it) if isinstance(it, types.Array) else it) for it in self.types]
        self._core = CUDADispatcher(function, device=True, signatures=[signature])
        self._returns = returns
        self._kernels: dict[int, CUDADispatcher] = {}

    def run(self, shape: Shape, arrays: list[DeviceNDArray]) -> None:
        """Each array starts with the loop dimensions."""
        if len(shape) not in self._kernels:
            self._kernels[len(shape)] = self._kernel(len(shape))
        self._kernels[len(shape)].forall(math.prod(shape))(*arrays, shape)

    def _kernel(self, dimensions: int) -> CUDADispatcher:
        code = self._core.py_func.__code__
        names = [*code.co_varnames[: code.co_argcount], *["_result"] * self._returns]
        parts = [f"{name}[{', '.join(f'_i{axis}' for axis in range(dimensions))}]" for name in names]
        call = f"{parts.pop()} = _core({', '.join(parts)})" if self._returns else f"_core({', '.join(parts)})"
        title = code.co_name if code.co_name.isidentifier() else "ufunc"
        lines = [f"def {title}({', '.join(names)}, _shape):", "    _i0 = _grid(1)"]
        lines += [f"    _i0, _i{axis} = divmod(_i0, _shape[{axis}])" for axis in range(dimensions - 1, 0, -1)]
        lines += ["    if _i0 < _shape[0]:", f"        {call}", ""]
        made: dict[str, Any] = {}
        outer = {"_core": self._core, "_grid": stubs.Stub("cuda.grid"), "divmod": divmod}
        exec(compile("\n".join(lines), f"<kernel of {title}>", "exec"), outer, made)  # noqa: S102
        return CUDADispatcher(made[title])


class CUDAGUFuncVectorize:
    """It is its own ufunc: Numba adds the signatures, and then asks for that."""

    returns = False

    def __init__(self, func: Any, sig: str, **options: object) -> None:
        self._function = getattr(func, "py_func", func)
        functools.update_wrapper(self, self._function, updated=())
        self.signature = sig
        self._inputs, self._outputs = parse_layout(sig)
        self.nin, self.nout = len(self._inputs), len(self._outputs)
        self._loops: list[_Loop] = []

    def add(self, sig: object) -> None:
        signature = parse_signature(sig)
        if not self.returns and signature.return_type not in (None, types.void):
            raise TypeError(f"guvectorized functions cannot return values, and {sig} has a result")
        if self.returns and signature.return_type is None:
            try:
                [signature] = numba.njit(signature.args)(self._function).nopython_signatures
            except errors.TypingError as error:
                raise TypeError(f"add the type of the result of `{self._function.__name__}` to {sig}") from error
        loop = _Loop(self._function, signature, self.returns)
        if len(loop.types) != self.nin + self.nout:
            raise TypeError(f"the signature {sig} does not fit `{self._function.__name__}`")
        self._loops.append(loop)

    def disable_compile(self) -> None:
        """Only the signatures that were added are ever compiled."""

    def build_ufunc(self) -> CUDAGUFuncVectorize:
        return self

    def __call__(self, *values: Any, out: Any = None, stream: Any = 0) -> Any:
        given = [*values[self.nin :], *(() if out is None else out if isinstance(out, tuple | list) else [out])]
        if len(values) < self.nin or len(given) not in (0, self.nout):
            raise TypeError(f"this ufunc takes {self.nin} inputs and {self.nout} outputs, and got {len(values)} values")
        inputs: list[Any] = [as_cuda_array(it) if is_cuda_array(it) else np.asarray(it) for it in values[: self.nin]]
        loop = self._choose(inputs)
        shape, sizes = self._shapes(inputs)
        outputs = []
        for index, core in enumerate(self._outputs):
            wanted, dtype = shape + tuple(sizes[it] for it in core), loop.dtypes[self.nin + index]
            outputs.append(_output(given[index]) if given else device_array(wanted, dtype))
            if outputs[-1].shape != wanted and not (wanted == () and outputs[-1].shape == (1,)):
                raise ValueError(f"output shape mismatch: it is {outputs[-1].shape}, and must be {wanted}")
        on_device = [
            it if is_cuda_array(it) else device_copy(it.astype(of, copy=False)) for it, of in zip(inputs, loop.dtypes)
        ]
        cores = self._inputs + self._outputs
        loop.run(shape or (1,), [_spread(*it, shape or (1,)) for it in zip(on_device + outputs, cores, loop.types)])

        results: list[Any]
        if given:
            results = [it if is_cuda_array(it) else device.copy_to_host(it) for it, device in zip(given, outputs)]
        else:
            results = outputs if any(map(is_cuda_array, inputs)) else [it.copy_to_host()[()] for it in outputs]
        return results[0] if self.nout == 1 else tuple(results)

    def _choose(self, inputs: list[Any]) -> _Loop:
        """A signature of the very types, or else one that the host's values can be converted to."""

        def narrows(value: Any, dtype: np.dtype[Any]) -> bool:
            # As in Numba, `@vectorize` converts only scalars, though in any way, and `@guvectorize` narrows.
            return not is_cuda_array(value) and bool(
                value.ndim == 0 if self.returns else np.can_cast(dtype, value.dtype)
            )

        def converts(value: Any, dtype: np.dtype[Any]) -> bool:
            return not (self.returns or is_cuda_array(value)) and np.can_cast(value.dtype, dtype, "same_kind")

        for ways in ([], [narrows], [narrows, converts]):
            for loop in self._loops:
                if all(it.dtype == of or any(way(it, of) for way in ways) for it, of in zip(inputs, loop.dtypes)):
                    return loop
        given = ", ".join(str(it.dtype) for it in inputs)
        raise TypeError(f"No matching version: no signature takes ({given}), and a GPU's ufunc needs the exact types")

    def _shapes(self, inputs: list[Any]) -> tuple[Shape, dict[str, int]]:
        """The loop dimensions, and the size of each core dimension."""
        outer: list[Shape] = []
        sizes: dict[str, int] = {}
        for number, (array, core) in enumerate(zip(inputs, self._inputs, strict=True), start=1):
            split = array.ndim - len(core)
            if split < 0:
                raise ValueError(f"arg #{number}: insufficient inner dimension")
            for name, size in zip(core, array.shape[split:], strict=True):
                if sizes.setdefault(name, size) != size:
                    raise ValueError(f"arg #{number}: shape mismatch, since `{name}` is both {sizes[name]} and {size}")
            outer.append(array.shape[:split])
        shape, largest = np.broadcast_shapes(*outer), max(outer, key=math.prod)
        # Numba's `@guvectorize` takes an array of one element for a scalar.
        return largest if not self.returns and math.prod(largest) == math.prod(shape) else shape, sizes


class CUDAVectorize(CUDAGUFuncVectorize):
    returns = True

    def __init__(self, func: Any, **options: object) -> None:
        inputs = getattr(func, "py_func", func).__code__.co_argcount
        super().__init__(func, f"{','.join(['()'] * inputs)}->()")

    def reduce(self, arg: Any, stream: Any = 0) -> Any:
        if self.nin != 2 or arg.ndim != 1 or arg.size == 0:
            raise TypeError("`reduce` needs a ufunc of two values, and an array of one dimension that is not empty")
        values, _ = auto_device(arg)
        while (half := values.size // 2) > 0:
            halved = self(values[:half], values[half : 2 * half])
            if values.size % 2:
                self(halved[:1], values[-1:], out=halved[:1])
            values = halved
        return values[0]


def _output(given: Any) -> DeviceNDArray:
    """What a host array holds is not copied in, so the function finds it unwritten, as on a GPU."""
    return auto_device(given, copy=isinstance(given, HostMemory))[0]


def _spread(array: DeviceNDArray, core: Sequence[str], of: Any, shape: Shape) -> DeviceNDArray:
    """Broadcasts the loop dimensions. A scalar that the function takes as an array gets an axis of one."""
    inner = array.shape[array.ndim - len(core) :]
    spread = array.broadcast(shape + inner)
    return spread[..., None] if isinstance(of, types.Array) and not core else spread
