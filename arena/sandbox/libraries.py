"""The libraries that are imported once, by a helper, for all the bots that use them."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.machinery import PathFinder

from arena.errors import UsageError
from arena.sandbox.paths import import_path

# Each with its submodules that are slow to import and do not come with it. Those that others build on are
# first, as a helper with more libraries is forked from one with fewer, in this order.
USUAL = {
    "numpy": "",
    "pandas": "",
    "scipy": "cluster fft integrate interpolate linalg ndimage optimize signal sparse spatial special stats",
    "joblib": "",
    "sklearn": """calibration cluster compose decomposition discriminant_analysis dummy ensemble
        feature_extraction feature_selection gaussian_process impute kernel_ridge linear_model manifold
        metrics mixture model_selection multiclass multioutput naive_bayes neighbors neural_network pipeline
        preprocessing svm tree""",
    "torch": "_dynamo",
    "xgboost": "",
    "lightgbm": "",
    "catboost": "",
    "numba": "experimental typed",
    "onnx": "",
    "onnxruntime": "",
    "matplotlib": "pyplot",
    "seaborn": "",
    "statsmodels": "api",
    "networkx": "",
    "sympy": "",
    "gymnasium": "",
    "stable_baselines3": "",
}

# Libraries that are imported on the first use of a name, or in any case.
_BRINGS = {
    r"torch\.optim\.\w+": "torch._dynamo",
    r"torch\.compile": "torch._dynamo",
    r"(pandas|scipy|sklearn|torch|xgboost|lightgbm|catboost|numba|onnx|onnxruntime|matplotlib)\b": "numpy",
    r"(xgboost|lightgbm)\b": "sklearn",
    r"stable_baselines3\b": "torch",
    r"seaborn\b": "matplotlib.pyplot",
}

Levels = tuple[tuple[str, ...], ...]


def listed(preload: Iterable[str]) -> list[str]:
    """Every module that a helper may import, given the organiser's additions."""
    usual = [name for top, subs in USUAL.items() for name in (top, *(f"{top}.{sub}" for sub in subs.split()))]
    return list(dict.fromkeys([*usual, *(name for added in preload for name in (_top(added), added))]))


def select(used: Iterable[str], preload: Iterable[str], own: Iterable[str] = ()) -> Levels:
    """What helpers import for a bot that uses these dotted names, and has modules called `own`.

    The names only pick from the list. Each level adds to the one before: a library, and last the submodules.
    """
    own = set(own)
    used = {name for name in used if _top(name) not in own}
    for _ in range(2):  # what is brought may bring more
        used |= {brought for rule, brought in _BRINGS.items() if any(re.match(rule, name) for name in used)}
    wanted = {name.rsplit(".", cut)[0] for name in used for cut in range(min(name.count("."), 8) + 1)}
    chosen = [name for name in listed(preload) if name in wanted and _top(name) not in own]
    chosen = [name for name in chosen if is_installed(name)]
    # NumPy loads its generators on first use, which would cost every sitting some milliseconds.
    libraries = [("numpy.random",) if name == "numpy" else (name,) for name in chosen if "." not in name]
    submodules = tuple(name for name in chosen if "." in name)
    return (*libraries, submodules) if submodules else tuple(libraries)


def read_preload(names: str | Iterable[str] | None) -> tuple[str, ...]:
    """The organiser's additions to the list. Raise UsageError unless each is an installed module."""
    texts = [names] if isinstance(names, str) else list(names or ())
    found = [name for text in texts for name in str(text).replace(",", " ").split()]
    for name in found:
        if len(name) > 200 or not all(part.isidentifier() for part in name.split(".")):
            raise UsageError(f"preload takes names as `import` does, such as scipy.stats, not {name[:60]!r}.")
        if not is_installed(name):
            raise UsageError(f"Cannot preload {name}: no such module is installed where bots can import it.")
    return tuple(dict.fromkeys(found))


def is_installed(name: str) -> bool:
    """Could a bot import it? This imports nothing."""
    folders = [str(path) for path in import_path()]
    for part in name.split("."):
        spec = PathFinder.find_spec(part, folders)
        if spec is None:
            return False
        # A namespace package's own list of folders would look for its parent among our modules.
        inside = spec.submodule_search_locations is not None
        folders = [f"{folder}/{part}" for folder in folders] if inside else []
    return True


@cache
def installed_packages() -> dict[str, str]:
    """The version of each package that bots may import, by its name on PyPI.

    It leaves out installers, and what only Card Arena needs, but for the usual libraries.
    """
    from importlib.metadata import distributions

    found = {
        _plain(each.name): each for each in distributions(path=list(map(str, import_path()))) if each.name
    }
    ours, waiting = {"pip", "setuptools", "wheel"}, ["card-arena"]
    while waiting:
        name = waiting.pop()
        if name in found and name not in ours:
            ours.add(name)
            needs = [
                need for need in found[name].requires or () if name == "card-arena" or "extra" not in need
            ]
            waiting += [_plain(re.split(r"[^\w.-]", need)[0]) for need in needs]
    usual = {_plain(name) for name in (*USUAL, "scikit-learn")}
    return {found[name].name: found[name].version for name in sorted(found) if name not in ours - usual}


def _top(name: str) -> str:
    return name.partition(".")[0]


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
