"""Conway's Game of Life on the GPU.

    life = lifewarp.Simulation("acorn")
    life.step(5206)
    life.population, life.to_numpy()

Long calls let other threads run, and answer Ctrl-C. Bad input is a ValueError, a file's failure an
OSError, a job too large a MemoryError, and a device's failure a RuntimeError.
"""

from ._jobs import identify, sweep
from ._searches import merge, search
from ._simulation import Simulation

__all__ = ["Simulation", "identify", "merge", "search", "sweep"]
