"""Heat spreads from two hot spots on a plate. Run it with `python -m tgc heat.py`; it needs matplotlib."""

import argparse
import time

import matplotlib.pyplot as plt
import numpy as np
from numba import cuda

TILE = 16


@cuda.jit
def diffuse(old, new):
    column, row = cuda.grid(2)
    if 0 < row < old.shape[0] - 1 and 0 < column < old.shape[1] - 1:
        around = old[row - 1, column] + old[row + 1, column] + old[row, column - 1] + old[row, column + 1]
        new[row, column] = old[row, column] + 0.2 * (around - 4 * old[row, column])


def simulate(plate, steps):
    # With one array for both, a thread would read cells that its neighbours are writing: try it.
    old, new = cuda.to_device(plate), cuda.to_device(plate)
    blocks = (-(-plate.shape[1] // TILE), -(-plate.shape[0] // TILE))
    for _ in range(steps):
        diffuse[blocks, (TILE, TILE)](old, new)
        old, new = new, old
    return old.copy_to_host()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--out", default="heat.png")
    options = parser.parse_args()

    plate = np.zeros((96, 128))
    plate[24:40, 24:40] = 100
    plate[56:64, 64:112] = 100
    started = time.perf_counter()
    after = simulate(plate, options.steps)
    print(f"{options.steps} steps took {time.perf_counter() - started:.2f} s; the hottest cell is at {after.max():.1f}")

    figure, panels = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    for panel, values, title in zip(panels, (plate, after), ("At first", f"After {options.steps} steps"), strict=True):
        image = panel.imshow(values, cmap="inferno", vmin=0, vmax=100)
        panel.set_title(title)
    figure.colorbar(image, ax=panels, label="Temperature")
    figure.savefig(options.out)
    print(f"wrote {options.out}")


if __name__ == "__main__":
    main()
