"""Which libraries a bot's files select."""

import pickle
import textwrap

import pytest

from arena.errors import UsageError
from arena.sandbox import libraries
from arena.sandbox.imports import may_use, own_modules, read_imports
from arena.sandbox.libraries import installed_packages, is_installed, read_preload, select

NUMPY = "numpy.random"


@pytest.fixture
def selected(monkeypatch):
    """As if every library were installed."""
    monkeypatch.setattr(libraries, "is_installed", lambda name: True)

    def selected(main, preload=(), **others):
        files = {path.replace("__", "/", 1): data for path, data in others.items()} | {"bot.py": main}
        files = {
            path if "." in path else f"{path}.py": data
            if isinstance(data, bytes)
            else textwrap.dedent(data).encode()
            for path, data in files.items()
        }
        names, _ = read_imports(files, files.__getitem__)
        levels = select(names, preload, own_modules(files))
        tops = {name.partition(".")[0] for name in libraries.listed(preload)}
        assert not levels or any(may_use(data, tops) for path, data in files.items() if path.endswith(".py"))
        return [name for level in levels for name in level]

    return selected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import random, os", []),
        ("import os, numpy as np", [NUMPY]),
        (b"\xef\xbb\xbfimport numpy\r\n", [NUMPY]),
        ("from sklearn.ensemble import RandomForestClassifier", [NUMPY, "sklearn", "sklearn.ensemble"]),
        ("from sklearn import (svm,\n tree)", [NUMPY, "sklearn", "sklearn.svm", "sklearn.tree"]),
        ("import scipy as s\ns.stats.norm", [NUMPY, "scipy", "scipy.stats"]),
        ("import torch, torch.optim", [NUMPY, "torch"]),
        ("from torch import optim\noptim.Adam([])", [NUMPY, "torch", "torch._dynamo"]),
        ("try:\n import pandas\nexcept ImportError:\n pass", [NUMPY, "pandas"]),
        ("def choose(view):\n import pandas", [NUMPY, "pandas"]),
        ("def load():\n import pandas\ndef choose(view):\n load()", [NUMPY, "pandas"]),
        ("class A:\n def __init__(self):\n  import pandas\nA()", [NUMPY, "pandas"]),
        ("ready = False\ndef choose(view):\n global ready\n if ready:\n  import pandas", [NUMPY, "pandas"]),
        ("def choose(view):\n return view.mask().argmax()", [NUMPY]),
        ("import antigravity, sklearn.anything", [NUMPY, "sklearn"]),
    ],
)
def test_imports_select_from_the_list(selected, code, expected):
    assert selected(code) == expected


@pytest.mark.parametrize(
    "code",
    [
        "# import torch\n'''\nimport torch\n'''",
        "if __name__ == '__main__':\n import torch",
        "import typing\nif typing.TYPE_CHECKING:\n import torch",
        "if False:\n import torch",
        "PLOT = False\ndef choose(view):\n if PLOT:\n  import torch",
        "def train():\n import torch\nif __name__ == '__main__':\n train()",
        "class A:\n def plot(self):\n  import torch\nA()",
        "import torch_helpers",
        "import torch\ndef broken(",
        "import torch\n" + "(" * 5000,
        "import torch\0",
    ],
)
def test_code_that_cannot_run_in_a_game_selects_nothing(selected, code):
    assert selected(code, train="import torch") == []


def test_imports_are_followed_through_the_bot_s_own_modules(selected):
    files = {"brain__net": "from . import data", "brain__data": "import pandas", "train": "import torch"}
    assert selected("from brain.net import x", **files) == [NUMPY, "pandas"]


def test_its_own_module_selects_nothing(selected):
    assert selected("import torch", torch="") == []
    assert selected("import torch", **{"torch/__init__.py".replace("/", "__", 1): ""}) == []
    assert selected("import torch", **{"torch__weights.pt": b""}) == [NUMPY, "torch"]


def test_a_pickle_selects_what_it_names(selected):
    model = {"model.pkl": pickle.dumps(["sklearn.tree._classes", "os.system"])}
    assert selected("import pickle", **model) == [NUMPY, "sklearn", "sklearn.tree"]
    assert selected("import json", **model) == []


def test_a_huge_module_is_read_without_being_parsed(selected):
    assert selected("import pandas\nWEIGHTS = [" + "1.5, " * 1_000_000 + "]") == [NUMPY, "pandas"]


def test_the_organiser_lists_more(selected):
    assert selected("import yaml.cyaml") == []
    assert selected("import yaml.cyaml", ["yaml.cyaml", "rich"]) == ["yaml", "yaml.cyaml"]


def test_what_is_not_installed_is_never_selected(monkeypatch):
    assert select(["numpy", "absent"], ["absent"]) == ((NUMPY,),)
    assert is_installed("numpy.linalg") and not is_installed("numpy.absent") and not is_installed("os.path.x")


def test_the_organiser_s_list_is_checked():
    assert read_preload(["rich.table, jinja2", "jinja2"]) == ("rich.table", "jinja2")
    for name, why in (
        ("scikit-learn", "as `import` does"),
        ("rich.absent", "no such module"),
        ("tests", "no such"),
    ):
        with pytest.raises(UsageError, match=why):
            read_preload(name)


def test_the_packages_for_bots_leave_out_our_own_needs():
    packages = {name.lower() for name in installed_packages()}
    assert "numpy" in packages and not packages & {"sqlmodel", "pydantic", "pip", "card-arena"}
