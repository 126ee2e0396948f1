"""What people pass, as what the native module takes."""

import operator
import os
import re
import warnings
from typing import NamedTuple, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

PatternLike = str | os.PathLike[str] | ArrayLike
SizeLike = int | tuple[int, int]
FileName = str | os.PathLike[str]
_Native = TypeVar("_Native", _native.Start, _native.Pattern)


class Engine(NamedTuple):
    engine: str
    adapter: str | None
    threads: int | None


def count(number: SupportsIndex | float, what: str) -> int:
    """A whole number from 0, which may be written as 1e6."""
    is_whole = isinstance(number, float) and number.is_integer()
    whole = int(number) if is_whole else operator.index(number)  # type: ignore[arg-type]
    if whole < 0:
        raise ValueError(f"{what} cannot be negative, but is {whole}")
    return whole


def size_of(size: SizeLike) -> tuple[int, int]:
    width, height = size if isinstance(size, tuple | list) else (size, size)
    return count(width, "a width"), count(height, "a height")


def warn(texts: list[str]) -> None:
    for text in texts:
        warnings.warn(text, stacklevel=4)


def start_of(
    pattern: PatternLike,
    rule: str | None,
    size: SizeLike | None,
    topology: str | None,
    at: tuple[int, int] | None,
    b0: str | None,
) -> _native.Start:
    array_size = None
    if isinstance(pattern, os.PathLike):
        start = _native.Start.file(pattern)
    elif isinstance(pattern, str):
        start = _of_text(pattern, _native.Start)
    else:
        states = _states_of(pattern)
        height, width = states.shape
        start = _native.Start.rows(states.tobytes(), width)
        if topology not in (None, "infinite"):
            array_size = (width, height)
    given_size = None if size is None else size_of(size)
    start = start.placed(rule, given_size, topology, at, b0, array_size)
    warn(start.warnings)
    return start


def pattern_of(pattern: PatternLike) -> _native.Pattern:
    if isinstance(pattern, os.PathLike):
        read = _native.Pattern.file(pattern)
    elif isinstance(pattern, str):
        read = _of_text(pattern, _native.Pattern)
    else:
        states = _states_of(pattern)
        read = _native.Pattern.rows(states.tobytes(), states.shape[1])
    warn(read.warnings)
    return read


def _of_text(text: str, kind: type[_Native]) -> _Native:
    if os.path.isfile(text):
        return kind.file(text)
    if re.search(r"[!$\n]|^x[spq]\d+_", text):
        return kind.text(text)
    if re.search(r"[./\\]", text):
        return kind.file(text)
    return kind.named(text)


def _states_of(pattern: ArrayLike) -> NDArray[np.uint8]:
    array = np.asarray(pattern)
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"a pattern is a name, a path, RLE or an array of states, not {array.dtype}"
        )
    if array.ndim != 2 or array.size == 0:
        raise ValueError(f"an array of states has rows and columns, but its shape is {array.shape}")
    with np.errstate(invalid="ignore"):
        states = array.astype(np.uint8, copy=False)
    if states is not array and (states != array).any():
        row, column = np.argwhere(states != array)[0]
        raise ValueError(
            f"[{row}, {column}] is {array[row, column]}, but a state is a whole number up to 255"
        )
    return states
