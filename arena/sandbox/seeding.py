"""Seeding the random numbers that a bot draws on."""

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class Seeder:
    """Seeds `random`, and NumPy's global generator whenever the bot gets round to importing it."""

    def __init__(self) -> None:
        self._seed = 0
        sys.meta_path.insert(0, self)

    def seed(self, seed: int) -> None:
        self._seed = seed
        random.seed(seed)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(seed % 2**32)

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_seed(module: ModuleType) -> None:
                run(module)
                module.seed(self._seed % 2**32)

            spec.loader.exec_module = run_and_seed  # type: ignore[method-assign]
        return spec
