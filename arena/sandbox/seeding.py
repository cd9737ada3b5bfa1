"""Seeding the random numbers that a bot draws on."""

import random
import sys
from types import ModuleType

from arena.sandbox.hooks import after_import


class Seeder:
    """Seeds `random`, and the global generators of NumPy and PyTorch whenever the bot imports them."""

    def __init__(self) -> None:
        self._seed = 0
        after_import("numpy.random", self._seed_numpy)
        after_import("torch", self._seed_torch)

    def seed(self, seed: int) -> None:
        self._seed = seed
        random.seed(seed)
        if numpy_random := sys.modules.get("numpy.random"):
            self._seed_numpy(numpy_random)
        if torch := sys.modules.get("torch"):
            self._seed_torch(torch)

    def _seed_numpy(self, numpy_random: ModuleType) -> None:
        numpy_random.seed(self._seed % 2**32)

    def _seed_torch(self, torch: ModuleType) -> None:
        # `torch.manual_seed` also queues work for each kind of GPU, which is a hundred times slower.
        if generator := getattr(torch, "default_generator", None):  # a bot's own torch.py has none
            generator.manual_seed(self._seed)
