"""The calls that do a whole job, and give its report."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from . import _native
from ._arguments import Engine, FileName, PatternLike, SizeLike, count, size_of, start_of


def identify(
    pattern: PatternLike,
    *,
    rule: str | None = None,
    size: SizeLike | None = None,
    topology: str | None = None,
    b0: str | None = None,
    limit: int | None = None,
    engine: str = "auto",
) -> dict[str, Any]:
    """What a pattern is or leaves: the report of `lifewarp identify --json`."""
    start = start_of(pattern, rule, size, topology, None, b0)
    most = None if limit is None else count(limit, "a limit")
    report: dict[str, Any] = json.loads(_native.identify(start, most, Engine(engine, None, None)))
    return report


def sweep(
    soup: float | Iterable[float],
    seed: int | Iterable[int] = 0,
    size: int | Iterable[SizeLike] = 1024,
    *,
    rule: str | Iterable[str] = "B3/S23",
    synchrony: float | Iterable[float] | None = None,
    noise: float | Iterable[float] | None = None,
    topology: str | None = None,
    b0: str | None = None,
    generations: int | None = None,
    until: str | None = None,
    max_population: int | None = None,
    average_from: int | None = None,
    csv: FileName | None = None,
    plot: FileName | None = None,
    log: str | None = None,
    mean: str | None = None,
    engine: str = "auto",
    adapter: str | None = None,
    threads: int | None = None,
) -> list[dict[str, Any]]:
    """A row for each combination, with the columns of `lifewarp sweep --csv`.

    Each of `soup`, `seed`, `size`, `rule`, `synchrony` and `noise` is one value or several. So one
    grid that is not square is `size=[(width, height)]`. The rule "B3/S23..B36/S238" stands for all
    the Life-like rules between those two. The result can be given to `pandas.DataFrame`.

    `average_from` gives each row the `mean_density` over the generations after that one. `plot` is
    an .svg or a .png, and `log` makes its axes logarithmic: "x", "y" or "xy".
    """
    seeds = [count(one, "a seed") for one in _listed(seed, "seed")]
    job = {
        "soups": _listed(soup, "soup"),
        "seeds": _as_ranges(seeds),
        "sizes": [size_of(one) for one in _listed(size, "size")],
        "rules": _listed(rule, "rule"),
        "synchronies": [] if synchrony is None else _listed(synchrony, "synchrony"),
        "noises": [] if noise is None else _listed(noise, "noise"),
        "average_from": None if average_from is None else count(average_from, "a generation"),
        "log": log,
        "topology": topology,
        "b0": b0,
        "generations": None if generations is None else count(generations, "a limit"),
        "until": until,
        "max_population": max_population,
        "csv": csv,
        "plot": plot,
        "mean": mean,
    }
    rows: list[dict[str, Any]] = json.loads(_native.sweep(job, Engine(engine, adapter, threads)))
    return rows


def _listed(values: Any, name: str) -> list[Any]:
    listed = [values] if np.isscalar(values) else list(values)
    if not listed:
        raise ValueError(f"{name} is empty, so there is nothing to sweep")
    return listed


def _as_ranges(seeds: list[int]) -> list[tuple[int, int]]:
    ranges: list[tuple[int, int]] = []
    for seed in seeds:
        follows = bool(ranges) and ranges[-1][1] + 1 == seed
        ranges.append((ranges.pop()[0] if follows else seed, seed))
    return ranges
