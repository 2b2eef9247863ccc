import enum
from collections import namedtuple
from enum import Enum, IntEnum
from typing import NamedTuple

import numpy as np
from numba import cuda

Point = namedtuple("Point", ["x", "y"])


class Tile(NamedTuple):
    """The shape of a tile."""

    rows: int
    columns: int = 2


class Colour(Enum):
    RED = enum.auto()
    GREEN = 5
    BLUE = enum.auto()


class Step(IntEnum):
    BACK = -1
    ON = 2


ORIGIN = Point(3, y=4.5)
TILE = Tile(3)


@cuda.jit(device=True)
def moved(p, step):
    return Point(p.x + step, p.y * step.value)


@cuda.jit
def paint(out):
    t = cuda.threadIdx.x
    tile = cuda.local.array(TILE, np.int64)
    tile[TILE.rows - 1, 1] = TILE.columns
    colour = Colour.RED if t == 0 else Colour.BLUE
    x, y = moved(ORIGIN, Step.ON if t else Step.BACK)
    out[t, 0] = colour.value + 10 * (colour == Colour.RED) + 100 * (colour is not Colour.RED)
    out[t, 1] = x + y + tile[2, 1]
    out[t, 2] = colour in (Colour.GREEN, Colour.BLUE)


out = np.zeros((2, 3))
paint[1, 2](out)
print(out)
print(ORIGIN, TILE, TILE == (3, 2), TILE[::-1], len(TILE))
print(Colour.GREEN, Colour.BLUE.name, Colour(6) == Colour.BLUE, Step.ON > 1)
