"""Times lifewarp beside the usual NumPy and SciPy steps, on a torus, from an array to an array."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import convolve

import lifewarp

Grid = NDArray[Any]
GENERATIONS = 100


def with_numpy(grid: Grid) -> Grid:
    for _ in range(GENERATIONS):
        rows = grid + np.roll(grid, 1, 0) + np.roll(grid, -1, 0)
        block = rows + np.roll(rows, 1, 1) + np.roll(rows, -1, 1)
        grid = ((block == 3) | ((block == 4) & (grid == 1))).view(np.uint8)
    return grid


def with_scipy(grid: Grid) -> Grid:
    for _ in range(GENERATIONS):
        block = convolve(grid, np.ones((3, 3), np.uint8), mode="wrap")
        grid = ((block == 3) | ((block == 4) & (grid == 1))).view(np.uint8)
    return grid


def with_lifewarp(grid: Grid) -> Grid:
    life = lifewarp.Simulation(grid, topology="torus")
    life.step(GENERATIONS)
    return life.to_numpy()


def timed(step: Callable[[Grid], Grid], grid: Grid, expected: Grid) -> float:
    started = time.perf_counter()
    result = step(grid)
    seconds = time.perf_counter() - started
    if not np.array_equal(result, expected):
        raise SystemExit(f"{step.__name__} gives other cells")
    return seconds


for side in (64, 256, 1024):
    start = lifewarp.Simulation.soup(0.5, side).to_numpy()
    end = with_lifewarp(start)
    steps = (with_lifewarp, with_numpy, with_scipy)
    rounds = np.array([[timed(step, start, end) for step in steps] for _ in range(3)])
    numpy_ratio, scipy_ratio = np.median(rounds[:, 1:] / rounds[:, :1], axis=0)
    print(f"{side}x{side}: {numpy_ratio:.0f} times NumPy, {scipy_ratio:.0f} times SciPy")
