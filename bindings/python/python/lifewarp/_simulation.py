"""A running universe."""

import json
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Engine, FileName, PatternLike, SizeLike, count, size_of, start_of, warn


class Simulation:
    """A pattern under a rule.

    `pattern` is a built-in name, a path, RLE text, an apgcode or an array of rows × columns. `size`
    is (width, height) or one side, and makes a torus unless `topology` says "bounded" or another.
    An array with a finite topology and no size is the whole grid. `at` is the (x, y) of the
    pattern's top-left corner. `engine` is "auto", "gpu", "cpu", "hashlife" or "reference".

    `b0` is how a rule with B0 runs on a finite grid: "literal", or "relative" to the background as
    in Golly. The default is relative for a pattern that names such a rule, and otherwise literal.

    In each generation a cell follows the rule with the probability `synchrony`, and otherwise stays
    as it is. Then it flips with the probability `noise`, which needs a finite grid. `seed` decides
    those chances. The defaults are the pattern's own, or else 1, 0 and 0.
    """

    def __init__(
        self,
        pattern: PatternLike,
        *,
        rule: str | None = None,
        size: SizeLike | None = None,
        topology: str | None = None,
        at: tuple[int, int] | None = None,
        b0: str | None = None,
        synchrony: float | None = None,
        noise: float | None = None,
        seed: int | None = None,
        engine: str = "auto",
        adapter: str | None = None,
        threads: int | None = None,
    ) -> None:
        start = start_of(pattern, rule, size, topology, at, b0)
        start = start.randomised(synchrony, noise, None if seed is None else count(seed, "a seed"))
        self._begin(start, Engine(engine, adapter, threads))

    def _begin(self, start: _native.Start, engine: Engine) -> None:
        self._engine = engine
        self._life = _native.Simulation(start, engine)

    @classmethod
    def soup(
        cls,
        probability: float = 0.5,
        size: SizeLike = 1024,
        seed: int = 0,
        *,
        rule: str | None = None,
        topology: str | None = None,
        b0: str | None = None,
        synchrony: float | None = None,
        noise: float | None = None,
        engine: str = "auto",
        adapter: str | None = None,
        threads: int | None = None,
    ) -> "Simulation":
        """The same cells as `lifewarp run --soup`. `size` is (width, height).

        `seed` chooses the soup, and seeds the synchrony and the noise too.
        """
        start = _native.Start.soup(probability, count(seed, "a seed"))
        start = start.randomised(synchrony, noise, None)
        life = cls.__new__(cls)
        life._begin(
            start.placed(rule, size_of(size), topology, None, b0, None),
            Engine(engine, adapter, threads),
        )
        return life

    def step(self, generations: int = 1) -> None:
        """Advances any number of generations. Ctrl-C leaves it at a whole one."""
        self._life.step(str(count(generations, "a number of generations")))

    def run_until(self, condition: str, limit: int | None = None) -> dict[str, Any] | None:
        """Runs until "still", "periodic" or "settled", for at most `limit` more generations.

        It gives the outcome's `kind`, `since` and `period`, and a spaceship's `dx` and `dy`; or
        None if the limit came first.
        """
        most = None if limit is None else count(limit, "a limit")
        outcome: dict[str, Any] | None = json.loads(self._life.run_until(condition, most))
        if outcome and outcome["kind"] != "spaceship":
            del outcome["dx"], outcome["dy"]
        return outcome

    @property
    def generation(self) -> int:
        """The current generation's number."""
        return int(self._life.generation())

    @property
    def population(self) -> int:
        """The number of cells that are not in state 0, History's marks included."""
        return int(self._life.population())

    @property
    def live(self) -> int:
        """The number of cells in odd states under a History or Super rule, else `population`."""
        return int(self._life.live())

    @property
    def digest(self) -> str:
        """A hash of the cells, as in the report of `lifewarp run`."""
        return self._life.digest()

    @property
    def bbox(self) -> tuple[int, int, int, int] | None:
        """The (x, y, width, height) of the cells that are not dead."""
        return self._life.bbox()

    @property
    def size(self) -> tuple[int, int] | None:
        """The (width, height) of a finite grid."""
        return self._life.size()

    @property
    def rule(self) -> str:
        """The rule, in its canonical spelling."""
        return self._life.rule()

    @property
    def b0(self) -> str | None:
        """Under a rule with B0, "literal" or "relative"."""
        return self._life.b0()

    @property
    def synchrony(self) -> float:
        """The probability that a cell follows the rule in a generation."""
        randomness = self._life.randomness()
        return randomness[0] if randomness else 1.0

    @property
    def noise(self) -> float:
        """The probability that a cell flips at the end of a generation."""
        randomness = self._life.randomness()
        return randomness[1] if randomness else 0.0

    @property
    def seed(self) -> int | None:
        """The seed of the synchrony and the noise, or None if there is neither."""
        randomness = self._life.randomness()
        return randomness[2] if randomness else None

    @property
    def topology(self) -> str:
        """Such as "torus", "bounded" or "infinite"."""
        return self._life.topology()

    @property
    def engine(self) -> str:
        """The engine that runs it now."""
        return self._life.engine()

    def to_numpy(self, region: tuple[int, int, int, int] | None = None) -> NDArray[np.uint8]:
        """A copy of the states, as rows × columns.

        `region` is (x, y, width, height). The default is all of a finite grid, or else `bbox`.
        """
        size = self.size
        x, y, width, height = region or ((0, 0, *size) if size else self.bbox) or (0, 0, 0, 0)
        if max(abs(x), abs(y), count(width, "a width"), count(height, "a height")) > 2**60:
            raise ValueError("a region lies within ±2^60")
        states = self._life.states((x, y, width, height)) if width * height else bytearray()
        return np.frombuffer(states, np.uint8).reshape(height, width)

    def set_cell(self, x: int, y: int, state: int = 1) -> None:
        """Sets the cell in column x of row y. State 0 is dead."""
        self._life.set_cell(x, y, state)

    def flip(self, x: int, y: int) -> None:
        """Kills the cell in column x of row y, or brings it to life if it is dead."""
        self._life.flip(x, y)

    def copy(self) -> "Simulation":
        """An independent simulation of this generation.

        It has the same seed, so under synchrony or noise both get the same random bits.
        """
        other = type(self).__new__(type(self))
        vars(other).update(vars(self), _life=self._life.copy())
        return other

    def __copy__(self) -> "Simulation":
        return self.copy()

    def save(self, path: FileName) -> None:
        """Saves the current generation as the name's extension says, as `lifewarp run -o` does."""
        warn(self._life.save(path))

    def _bytes_of(self, name: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self._life.save(Path(folder, name))
            return Path(folder, name).read_bytes()

    def _repr_png_(self) -> bytes:
        return self._bytes_of("picture.png")

    def __repr__(self) -> str:
        return (
            f"<Simulation: {self.rule}, {self.topology}, "
            f"generation {self.generation}, population {self.population}>"
        )

    def __getstate__(self) -> dict[str, Any]:
        return {"checkpoint": self._bytes_of("cells.lwc"), "engine": tuple(self._engine)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The search for a cycle's start reads the file again, so it lives as long as this does.
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        path = Path(self._folder.name, "cells.lwc")
        path.write_bytes(state["checkpoint"])
        self._begin(_native.Start.file(path), Engine(*state["engine"]))
