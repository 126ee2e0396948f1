"""Synchrony and noise, copies and flips, and the manual's two recipes that reproduce papers."""

import copy
import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import lifewarp
from lifewarp import Simulation

MANUAL = Path(__file__).parents[3] / "docs" / "noise.md"


def test_the_mean_density_is_that_of_separate_draws_in_numpy() -> None:
    random = np.random.default_rng(0)
    grid, densities = random.random((128, 128)) < 0.5, []
    for _ in range(1200):
        block = sum(np.roll(grid, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1))
        by_rule = (block == 3) | ((block == 4) & grid)
        grid = np.where(random.random(grid.shape) < 0.6, by_rule, grid)
        grid ^= random.random(grid.shape) < 0.1
        densities.append(grid.mean())
    rows = lifewarp.sweep(0.5, 0, 128, synchrony=0.6, noise=0.1, generations=1200, average_from=200)
    assert rows[0]["mean_density"] == pytest.approx(np.mean(densities[200:]), abs=0.001)


def test_a_seed_gives_the_same_cells_from_any_start_and_after_pickling() -> None:
    soup = Simulation.soup(0.4, 50, 7, synchrony=0.8, noise=0.01)
    cells = soup.to_numpy()
    same, other = (
        Simulation(cells, topology="torus", synchrony=0.8, noise=0.01, seed=seed) for seed in (7, 8)
    )
    same.step(10)
    same = pickle.loads(pickle.dumps(same))
    assert (same.synchrony, same.noise, same.seed) == (0.8, 0.01, 7)
    for life in (soup, same, other):
        life.step(30 - life.generation)
    assert soup.digest == same.digest != other.digest
    row = lifewarp.sweep(0.4, 7, 50, synchrony=[1, 0.8], noise=0.01, generations=30)[1]
    assert (row["synchrony"], row["digest"]) == (0.8, soup.digest)
    plain = Simulation("glider")
    assert (plain.synchrony, plain.noise, plain.seed) == (1, 0, None)


def test_a_copy_is_independent_and_differs_only_by_its_flips() -> None:
    life = Simulation.soup(0.4, (40, 30), synchrony=0.8)
    life.step(5)
    flipped, same = life.copy(), copy.copy(life)
    flipped.flip(33, 4)
    assert np.argwhere(flipped.to_numpy() != life.to_numpy()).tolist() == [[4, 33]]
    life.step(20)
    assert same.generation == 5
    same.step(20)
    assert same.digest == life.digest
    with pytest.raises(ValueError, match="outside"):
        life.flip(40, 0)


def test_what_cannot_work_is_a_value_error() -> None:
    with pytest.raises(ValueError, match="infinite plane"):
        Simulation("glider", noise=0.1)
    with pytest.raises(ValueError, match="from 0 to 1"):
        Simulation("glider", synchrony=2)
    with pytest.raises(ValueError, match="no period"):
        Simulation("block", synchrony=0.5).run_until("still")


def test_a_sweep_takes_a_range_of_rules_and_plots_a_png(tmp_path: Path) -> None:
    plot = tmp_path / "rules.png"
    rows = lifewarp.sweep(0.4, 0, 16, rule="Life..B36/S238", generations=5, plot=plot, log="y")
    assert [row["rule"] for row in rows] == ["B3/S23", "B3/S238", "B36/S23", "B36/S238"]
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("smaller", "result", "published", "tolerance", "plot"),
    [
        ("SEEDS, GENERATIONS = 2, 30_000", "critical", 0.908, 0.01, "synchrony.png"),
        ("SIDE, FLIPS = 128, 1_500", "exponent", 1.38, 0.15, "avalanches.png"),
    ],
)
def test_the_manual_reproduces_a_paper(
    smaller: str,
    result: str,
    published: float,
    tolerance: float,
    plot: str,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = smaller.split(" = ")[0]
    recipes = re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
    (recipe,) = (recipe for recipe in recipes if names in recipe)
    found: dict[str, Any] = {}
    exec(re.sub(f"{names} = .*", smaller, recipe), found)
    assert found[result] == pytest.approx(published, abs=tolerance)
    assert (tmp_path / plot).exists()
