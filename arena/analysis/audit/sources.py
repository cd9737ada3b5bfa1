"""The same source under other names and comments.

A bot is reduced to the set of short runs of nodes (k-grams) in its syntax tree. Comments, docstrings,
annotations, imports, layout and the names that its author chose play no part, and nor does the order of its
functions or files. No bot's code is run.
"""

import ast
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from itertools import combinations
from random import Random
from typing import TypeVar

from arena.analysis.audit.finding import Finding, most_sharers
from arena.engine.registry import DEFAULT_GAMES, GAMES
from arena.sources.source import Source

_RUN = 12  # nodes in a k-gram: about one short line
_FEWEST = 40  # shared k-grams that count: about five lines
_ALL_COPIED = 0.9  # of the larger bot's own code
_PART_COPIED, _FEWEST_IN_PART = 0.6, 80  # of the smaller bot's; a few common idioms could fill a tiny bot
_HOUSE_COPIED, _HOUSE_USED = 0.95, 0.3  # of the bot's code, and of the house bot's
_MOST_BYTES = 500_000  # of a module that is parsed; a longer one is generated data
_DATA_BYTES = 1024  # a smaller file could be the same by chance
_NOT_DATA = (".py", ".md", ".rst", ".txt", ".toml", ".cfg", ".lock", ".pdf", ".html", ".ipynb")

_SKIPPED = (ast.Import, ast.ImportFrom, ast.Pass, ast.expr_context)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

T = TypeVar("T")
Grams = set[tuple[str, ...]]


def source_findings(
    bots: Mapping[str, Source], house: Mapping[str, Source], starters: Sequence[Source]
) -> Iterator[Finding]:
    """`house` has the bots that anyone may read. Neither they nor `starters` link two authors."""
    code = {name: grams_of(source) for name, source in bots.items()}
    house_code = {name: grams_of(source) for name, source in house.items()}
    given: Grams = set().union(*map(grams_of, starters))
    for name, grams in code.items():
        yield from _house_copy(name, grams - given, house_code)

    public = given.union(*house_code.values())
    own = _without_common({name: grams - public for name, grams in code.items()})
    data = _without_common({name: set(_data_files(source)) for name, source in bots.items()})
    for first, second in combinations(bots, 2):
        shared, (smaller, larger) = len(own[first] & own[second]), sorted(map(len, (own[first], own[second])))
        if shared >= min(max(_FEWEST, _ALL_COPIED * larger), max(_FEWEST_IN_PART, _PART_COPIED * smaller)):
            if bots[first].sha256 == bots[second].sha256:
                evidence = "Their files are the same, byte for byte."
            else:
                shares = [f"{shared / len(own[name]):.0%} of {name}'s" for name in (first, second)]
                evidence = (
                    f"Names and comments aside, {shares[0]} own code and {shares[1]} is the same ({shared:,}"
                    " fragments that are not from the starter or a house bot)."
                )
            yield Finding("source", [first, second], evidence)
        elif files := data[first] & data[second]:
            ours, theirs = (_data_files(bots[name])[min(files)] for name in (first, second))
            evidence = f"{first}'s {ours} and {second}'s {theirs} are the same file, byte for byte."
            if bots[first].is_wasm:
                evidence += " An unchanged starter would also build the same."
            yield Finding("source", [first, second], evidence)


def _house_copy(name: str, grams: Grams, house: Mapping[str, Grams]) -> Iterator[Finding]:
    for original, theirs in house.items():
        shared = len(grams & theirs)
        if shared >= max(_FEWEST, _HOUSE_COPIED * len(grams), _HOUSE_USED * len(theirs)):
            evidence = (
                f"Names and comments aside, {shared / len(grams):.0%} of {name}'s code is {original}'s."
            )
            yield Finding("source", [name, original], evidence)
            return


def _without_common(parts: Mapping[str, set[T]]) -> dict[str, set[T]]:
    counts = Counter(part for each in parts.values() for part in each)
    most = most_sharers(len(parts))
    return {name: {part for part in each if counts[part] <= most} for name, each in parts.items()}


def _data_files(source: Source) -> dict[str, str]:
    """The paths of weights, tables and compiled modules, by hash."""
    return {
        sha256(data).hexdigest(): path
        for path, data in source.files.items()
        if (len(data) > _MOST_BYTES and path.endswith(".py"))
        or (len(data) >= _DATA_BYTES and "." in path and not path.lower().endswith(_NOT_DATA))
    }


def grams_of(source: Source) -> Grams:
    grams: Grams = set()
    for tree in _trees(source):
        for tokens in _units(tree):
            grams.update(zip(*(tokens[start:] for start in range(_RUN)), strict=False))
    return grams


def _trees(source: Source) -> Iterator[ast.Module]:
    for path, data in source.files.items():
        if path.lower().endswith(".py") and len(data) <= _MOST_BYTES:
            try:
                with warnings.catch_warnings(action="ignore"):
                    tree = ast.parse(data)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                continue
            yield tree


@cache
def _vocabulary() -> set[str]:
    """The attributes that an author cannot rename: those of views, states and Python's own types."""
    types = [kind for name in DEFAULT_GAMES for kind in (GAMES[name].view_type, GAMES[name].state_type)]
    return {name for kind in (*types, list, dict, set, str, Random) for name in dir(kind)}


def _units(tree: ast.Module) -> Iterator[list[str]]:
    """The nodes of each function, and of what lies between functions, in order."""
    roots: list[ast.AST] = [tree]
    while roots:
        tokens, stack = [], list(_children(roots.pop()))[::-1]
        while stack:
            node = stack.pop()
            if isinstance(node, _FUNCTIONS):
                roots.append(node)
            else:
                tokens.append(_token(node))
                stack += list(_children(node))[::-1]
        yield tokens


def _children(node: ast.AST) -> Iterator[ast.AST]:
    annotations = [getattr(node, field, None) for field in ("annotation", "returns")]
    for child in ast.iter_child_nodes(node):
        is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if not (is_docstring or isinstance(child, _SKIPPED) or child in annotations):
            yield child


def _token(node: ast.AST) -> str:
    match node:
        case ast.Attribute(value=ast.Name(id="self")):
            return "Attribute"
        case ast.Attribute() if node.attr in _vocabulary():
            return f".{node.attr}"
        case ast.Constant(value=str() | float() | None):
            return repr(node.value)[:40]
        case ast.Constant(value=int(number)):
            return hex(number)[:40]
        case ast.AnnAssign():
            return "Assign"
    return type(node).__name__
