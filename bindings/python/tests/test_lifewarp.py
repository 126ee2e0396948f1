"""The module, against a step written in NumPy."""

import _thread
import multiprocessing
import pickle
import re
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from numpy.typing import NDArray

import lifewarp
from lifewarp import Simulation

MANUAL = Path(__file__).parents[3] / "docs"


def numpy_step(grid: NDArray[Any], mode: Any) -> NDArray[Any]:
    padded, (rows, columns) = np.pad(grid.astype(int), 1, mode), grid.shape
    block = sum(padded[y : y + rows, x : x + columns] for y in range(3) for x in range(3))
    return np.asarray((block == 3) | ((block == 4) & (grid == 1)))


@pytest.mark.parametrize("engine", ["auto", "gpu", "hashlife"])
@pytest.mark.parametrize(("topology", "mode"), [("torus", "wrap"), ("bounded", "constant")])
def test_steps_are_numpys(engine: str, topology: str, mode: str) -> None:
    grid = np.random.default_rng(0).random((27, 70)) < 0.4
    life = Simulation(grid, topology=topology, engine=engine)
    for _ in range(30):
        grid = numpy_step(grid, mode)
    life.step(30)
    assert life.to_numpy().dtype == np.uint8
    assert np.array_equal(life.to_numpy(), grid)
    assert (life.generation, life.population) == (30, grid.sum())


@pytest.mark.parametrize("dtype", [bool, np.int8, ">u2", np.int64, float])
@pytest.mark.parametrize("order", ["C", "F"])
def test_arrays_and_their_files_load(dtype: Any, order: Any, tmp_path: Path) -> None:
    array = np.array([[1, 1, 0], [0, 0, 1]], dtype, order=order)
    np.save(tmp_path / "in.npy", array)
    assert np.array_equal(Simulation(array[::-1]).to_numpy(), array[::-1])
    Simulation(tmp_path / "in.npy").save(tmp_path / "out.npy")
    assert np.array_equal(np.load(tmp_path / "out.npy"), array)


def test_every_kind_of_pattern_is_the_same_glider() -> None:
    kinds: list[Any] = ["glider", "bo$2bo$3o!", [[0, 1, 0], [0, 0, 1], [1, 1, 1]]]
    assert len({Simulation(kind).digest for kind in kinds}) == 1
    outcome = Simulation("glider").run_until("periodic")
    assert outcome == {"kind": "spaceship", "since": 0, "period": 4, "dx": 1, "dy": 1}
    assert Simulation("acorn").run_until("periodic", limit=10) is None
    assert Simulation.soup(0.26, size=(28, 27), seed=0).population == 201


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: Simulation("no-such-name"), ValueError),
        (lambda: Simulation("missing.rle"), FileNotFoundError),
        (lambda: Simulation([[256]]), ValueError),
        (lambda: Simulation([[0.5]]), ValueError),
        (lambda: Simulation([[2]]), ValueError),
        (lambda: Simulation([1, 0]), ValueError),
        (lambda: Simulation([["a"]]), TypeError),
        (lambda: Simulation("glider", rule="B9"), ValueError),
        (lambda: Simulation("glider").step(-1), ValueError),
        (lambda: Simulation("glider").to_numpy((0, 0, 2**40, 2**40)), MemoryError),
    ],
)
def test_errors_are_ordinary(call: Callable[[], object], error: type[Exception]) -> None:
    with pytest.raises(error):
        call()


def test_numbers_have_any_size_and_survive_a_pickle() -> None:
    life = Simulation("gosper-gun")
    life.step(3 * 10**30)
    copy = pickle.loads(pickle.dumps(life))
    copy.step(30)
    assert (copy.generation, copy.population) == (3 * 10**30 + 30, 5 * 10**29 + 41)
    assert Simulation("pulsar")._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "call",
    [
        lambda: Simulation.soup(0.4, 512, rule="B34/S34", engine="cpu").step(10**15),
        lambda: Simulation.soup(0.4, 512, rule="B34/S34").run_until("periodic"),
        lambda: lifewarp.identify("r-pentomino", rule="B34/S234", limit=10**8),
        lambda: lifewarp.search("r", 10**15),
        lambda: lifewarp.sweep(0.4, rule="B34/S34", size=64, until="periodic"),
    ],
)
def test_a_long_call_lets_another_thread_interrupt_it(call: Callable[[], object]) -> None:
    # A background job starts with Ctrl-C ignored, and Python then installs no handler for it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.3, _thread.interrupt_main).start()
        call()


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_forked_worker_goes_on_with_its_parents_simulation(tmp_path: Path) -> None:
    life = Simulation.soup(0.4, 6000, engine="cpu", threads=2)
    life.step(32)
    life.save(tmp_path / "parent.lwc")

    def work() -> None:
        life.step(32)
        life.save(tmp_path / "child.lwc")

    worker = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    worker.start()
    worker.join(90)  # The limit only keeps a broken test from hanging.
    assert worker.exitcode == 0
    life.step(32)
    assert Simulation(tmp_path / "child.lwc").digest == life.digest


def test_jobs_give_their_reports() -> None:
    assert lifewarp.identify("pulsar")["period"] == 3
    assert lifewarp.search(root="lifewarp_", soups=1)["objects"]["xs4_33"] == 16
    rows = lifewarp.sweep([0.26], seed=[3, 0, 1], size=[(28, 27)], until="periodic")
    assert [row["seed"] for row in rows] == [3, 0, 1]
    assert rows[1]["since"] == 830


def test_a_search_that_counts_nothing_says_that_it_kept_an_older_haul(tmp_path: Path) -> None:
    haul = tmp_path / "haul.txt"
    haul.write_text("older")
    with pytest.warns(UserWarning, match="haul.txt was left as it is"):
        lifewarp.search(soups=0, haul=haul)
    assert haul.read_text() == "older"


def test_a_search_takes_any_starts(tmp_path: Path) -> None:
    rows = lifewarp.search(patterns=["r-pentomino", "xq4_153", [[1, 1]]], rows=True)["rows"]
    fates = [(row["kind"], row["lifespan"]) for row in rows]
    assert fates == [("settles", 1103), ("spaceship", 0), ("extinct", 1)]
    listed = tmp_path / "list.txt"
    listed.write_text("3o!\nnonsense\n2o$2o!\n")
    with pytest.warns(UserWarning, match="list.txt:2"):
        assert lifewarp.search(patterns=listed)["objects"] == {"xp2_7": 1, "xs4_33": 1}
    ponds = lifewarp.search(gliders=2, find="pond", only=True)
    assert (ponds["soups"], ponds["matched"]) == (71, 2)
    assert lifewarp.search(gliders=1, target="block")["soups"] == 6
    with pytest.raises(ValueError, match="only one"):
        lifewarp.search(cells=4, gliders=2)


def test_hauls_add_up(tmp_path: Path) -> None:
    hauls = [tmp_path / "a.txt", tmp_path / "b.txt"]
    lifewarp.search(cells=5, soups=40, haul=hauls[0])
    lifewarp.search(cells=5, first=40, haul=hauls[1])
    merged = lifewarp.merge(hauls)
    assert (merged["soups"], merged["objects"]) == (94, lifewarp.search(cells=5)["objects"])
    with pytest.raises(ValueError, match="twice"):
        lifewarp.merge([hauls[0], hauls[0]])


def test_the_manuals_recipes_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    pages = "".join(page.read_text(encoding="utf-8") for page in MANUAL.glob("*.md"))
    recipes = re.findall(r"```python\n(.*?)```", pages, re.DOTALL)
    assert len(recipes) >= 4
    # The two that reproduce papers take minutes, and test_noise.py runs them at a small size.
    for recipe in recipes:
        if "Blok and Bergersen" not in recipe:
            exec(recipe, {})
    assert (tmp_path / "soup.png").exists()


def test_a_history_pattern_keeps_its_marks_until_a_plain_rule_is_given() -> None:
    marked = "x = 3, y = 3, rule = LifeHistory\n.D$ACE$.B!"
    life = lifewarp.Simulation(marked)
    assert (life.rule, life.population, life.live) == ("LifeHistory", 5, 3)
    plain = lifewarp.Simulation(marked, rule="Life")
    assert (plain.rule, plain.population, plain.live) == ("B3/S23", 3, 3)
    with pytest.warns(UserWarning, match="boundary"):
        lifewarp.Simulation("x = 4, y = 1, rule = LifeHistory\n3AF!", rule="Life")


def test_b0_is_relative_for_a_pattern_that_names_it_and_literal_for_an_array() -> None:
    text, empty = "x = 6, y = 4, rule = B0/S:T6,4\n!", np.zeros((4, 6))
    for life, b0, population in [
        (lifewarp.Simulation(text), "relative", 0),
        (lifewarp.Simulation(text, b0="literal"), "literal", 24),
        (lifewarp.Simulation(empty, rule="B0/S", topology="torus"), "literal", 24),
        (lifewarp.Simulation.soup(0, (6, 4), rule="B0/S", b0="relative"), "relative", 0),
    ]:
        life.step()
        assert (life.b0, life.population) == (b0, population)
    assert lifewarp.Simulation("glider").b0 is None
    rows = lifewarp.sweep(0, size=6, rule="B0/S", generations=1, b0="relative")
    assert rows[0]["population"] == 0


def test_a_rule_may_be_a_files_text_or_its_path(tmp_path: Path) -> None:
    text = "@RULE Fade\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n"
    # On Windows the drive puts a colon in the path.
    path = tmp_path / ("Fade.rule" if sys.platform == "win32" else "C:Fade.rule")
    path.write_text(text)
    for rule in [text, str(path), f"{path}:T3,2"]:
        life = Simulation([[0, 1, 0], [0, 0, 0]], rule=rule, topology="torus")
        life.step()
        assert (life.rule, life.to_numpy().tolist()) == ("Fade", [[0, 2, 0], [0, 0, 0]])
    assert lifewarp.sweep(0, size=6, rule=str(path), generations=1)[0]["population"] == 0
    assert Simulation([[1]], rule="Life:T5,4", topology="torus").to_numpy().shape == (4, 5)
    with pytest.raises(ValueError, match="grid"):
        lifewarp.sweep(0, size=6, rule="B3/S23:T5,4", generations=1)
