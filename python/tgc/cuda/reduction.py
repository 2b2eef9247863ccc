"""`cuda.reduce`: folds an array with a function of two values."""

from typing import Any

from tgc.cuda import stubs
from tgc.cuda.api import device_array
from tgc.cuda.cudadrv.devicearray import auto_device
from tgc.cuda.decorators import jit

_grid: Any = stubs.Stub("cuda.grid")


class Reduce:
    def __init__(self, functor: Any) -> None:
        combine = jit(functor, device=True)

        def reduce_pairs(values: Any, halved: Any) -> None:
            i = _grid(1)
            if 2 * i + 1 < values.size:
                halved[i] = combine(values[2 * i], values[2 * i + 1])
            elif i < halved.size:
                halved[i] = values[2 * i]

        def finish_reduction(values: Any, first: Any, result: Any) -> None:
            result[0] = combine(values[0], first)

        self._halve, self._finish = jit(reduce_pairs), jit(finish_reduction)

    def __call__(self, arr: Any, size: int | None = None, res: Any = None, init: Any = 0, stream: Any = 0) -> Any:
        """Gives the result, unless `res` is a device array to take it."""
        if arr.ndim != 1:
            raise TypeError("only support 1D array")
        first = arr.dtype.type(init)
        values, _ = auto_device(arr[:size])
        if values.size == 0:
            return first
        while values.size > 1:
            halved = device_array(-(-values.size // 2), values.dtype)
            self._halve.forall(halved.size)(values, halved)
            values = halved
        result = device_array(1, values.dtype) if res is None else res
        self._finish[1, 1](values, first, result)
        return result[0] if res is None else None
