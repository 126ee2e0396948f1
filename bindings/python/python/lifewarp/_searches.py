"""The census of soups, lists, small patterns and collisions, and the sum of several."""

import json
import os
from collections.abc import Iterable
from typing import Any

from . import _native
from ._arguments import Engine, FileName, PatternLike, count, pattern_of

_USUAL_SOUPS = 10_000


def search(
    root: str | None = None,
    soups: int | None = None,
    *,
    first: int = 0,
    symmetry: str = "C1",
    rule: str | None = None,
    patterns: FileName | Iterable[PatternLike] | None = None,
    cells: int | None = None,
    gliders: int | None = None,
    target: PatternLike | None = None,
    find: str | Iterable[str] = (),
    only: bool = False,
    max_matches: int = 100_000,
    max_population: int | None = None,
    rows: bool = False,
    verify: bool = False,
    matches: FileName | None = None,
    csv: FileName | None = None,
    haul: FileName | None = None,
    checkpoint: FileName | None = None,
    engine: str = "auto",
    adapter: str | None = None,
    threads: int | None = None,
) -> dict[str, Any]:
    """The census of many starts: the report of `lifewarp search --json`.

    The starts are apgsearch's soups `root` + `first` onward, unless one of these is given:

    - `patterns`: the name of a file with a list, or else the patterns themselves.
    - `cells`: every pattern of so many joined cells.
    - `gliders`: collisions of so many gliders, with each other or with a `target`.

    `soups` limits their number. It is 10,000 by default for soups, and for collisions of more than
    two gliders or of more than one with a target. The other sources are run to their end.

    With `rows`, the report's "rows" has each start's kind, lifespan and objects, and can be given
    to `pandas.DataFrame`. With `find`, its "matches" has the cleanest starts that leave an object.
    """
    sources = [source for source in (patterns, cells, gliders) if source is not None]
    if len(sources) > 1:
        raise ValueError("give only one of patterns, cells and gliders")
    if target is not None and gliders is None:
        raise ValueError("a target needs gliders to hit it")
    if soups is None and (not sources or (gliders or 0) + (target is not None) > 2):
        soups = _USUAL_SOUPS
    file, listed = None, None
    if isinstance(patterns, str | os.PathLike):
        file = patterns
    elif patterns is not None:
        listed = [pattern_of(pattern) for pattern in patterns]
    job = {
        "root": root,
        "first": count(first, "the first soup"),
        "soups": None if soups is None else count(soups, "a number of soups"),
        "symmetry": symmetry,
        "rule": rule,
        "file": file,
        "patterns": listed,
        "cells": None if cells is None else count(cells, "a number of cells"),
        "gliders": None if gliders is None else count(gliders, "a number of gliders"),
        "target": None if target is None else pattern_of(target),
        "find": [find] if isinstance(find, str) else list(find),
        "only": only,
        "max_matches": count(max_matches, "a number of matches"),
        "max_population": None if max_population is None else count(max_population, "a limit"),
        "rows": rows,
        "verify": verify,
        "matches": matches,
        "csv": csv,
        "haul": haul,
        "checkpoint": checkpoint,
    }
    report: dict[str, Any] = json.loads(_native.search(job, Engine(engine, adapter, threads)))
    if rows:
        report.setdefault("rows", [])
    return report


def merge(files: FileName | Iterable[FileName], output: FileName | None = None) -> dict[str, Any]:
    """The sum of some hauls and search checkpoints: the report of `lifewarp merge --json`."""
    names = [files] if isinstance(files, str | os.PathLike) else list(files)
    report: dict[str, Any] = json.loads(_native.merge(names, output))
    return report
