"""Acting on a module as soon as it is imported, whoever imports it."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class _Hooks:
    def __init__(self) -> None:
        self.actions: dict[str, Callable[[ModuleType], None]] = {}

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.actions else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_act(module: ModuleType) -> None:
                run(module)
                self.actions[name](module)

            spec.loader.exec_module = run_and_act  # type: ignore[method-assign]
        return spec


_HOOKS = _Hooks()


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    """Call `action` with the module, if it is imported from now on. It replaces any earlier action."""
    _HOOKS.actions[name] = action
    if _HOOKS not in sys.meta_path:
        sys.meta_path.insert(0, _HOOKS)
