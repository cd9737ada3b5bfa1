"""Finding a bot's top-level constants, and writing its source again with only their values changed."""

import ast
import io
import operator
import re
import tokenize
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from arena.errors import UsageError, suggest
from arena.sources.source import MAIN, Entry, Source

Number = int | float

_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: lambda base, power: base**power if abs(base * power) < 1e4 else None,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


class Constant(NamedTuple):
    """A number that is given a name at the top level of a module."""

    file: str
    start: int  # where its value is written, in the module's text
    end: int
    value: Number


class _Assignment(NamedTuple):
    name: str
    line: int
    constant: Constant | None  # None unless the name is given a number, and one of its own


def find_constant(entry: Entry, name: str) -> Constant:
    """Find `NAME` in the main module or else in any other, or `module.NAME` in that one.

    Raises UsageError unless it is given a number, once.
    """
    if entry.source.is_wasm:
        raise UsageError(f"{entry.name} is a WebAssembly module, which has no constants to vary.")
    module, _, bare = name.rpartition(".")
    known = {file: _assignments(entry, file) for file in entry.source.files if file.endswith(".py")}
    holders = [file for file in known if any(each.name == bare for each in known[file])]
    if module:
        holders = [file for file in holders if module in (_module(file), _module(_called(entry, file)))]
    if not holders:
        numbers = [each.name for found in known.values() for each in found if each.constant]
        hint = suggest(name, numbers) if numbers else f"Name a number there, as in {bare} = 0.5."
        raise UsageError(f"{entry.name} has no constant {name} at its top level. {hint}")
    if len(holders) > 1 and MAIN not in holders:
        choices = " or ".join(f"{_module(file)}.{bare}" for file in holders)
        raise UsageError(f"Several modules of {entry.name} have a constant {name}. Choose {choices}.")
    file = MAIN if MAIN in holders else holders[0]
    first, *others = (each for each in known[file] if each.name == bare)
    where = f"line {first.line} of {_called(entry, file)}"
    if others:
        raise UsageError(f"{name} is set on {where}, and again on line {others[0].line}. Set it once.")
    if first.constant is None:
        raise UsageError(f"{name} is not given a number of its own on {where}. Write it as in {bare} = 0.5.")
    return first.constant


def with_values(source: Source, values: Mapping[Constant, Number]) -> Source:
    """The same files, byte for byte, but for the constants whose values differ."""
    files = dict(source.files)
    for constant, value in sorted(values.items(), reverse=True):  # from the end, so that no place moves
        if value != constant.value:
            text, encoding = _decoded(files[constant.file])
            files[constant.file] = f"{text[: constant.start]}{value!r}{text[constant.end :]}".encode(encoding)
    return Source(files)


def _module(file: str) -> str:
    return file.removesuffix(".py").replace("/", ".")


def _called(entry: Entry, file: str) -> str:
    return entry.main if file == MAIN else file


def _decoded(module: bytes) -> tuple[str, str]:
    """Its text with its own line ends, and the encoding that gives its bytes back, with any BOM."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(module).readline)
    return module.decode(encoding), encoding


def _assignments(entry: Entry, file: str) -> list[_Assignment]:
    try:
        text, _ = _decoded(entry.source.files[file])
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError) as error:
        if file != MAIN:
            return []  # the bot may never import it
        raise UsageError(f"{entry.main} cannot be read as Python: {error}") from None
    starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]

    def place(line: int | None, column: int | None) -> int:
        """Python counts columns in bytes of UTF-8."""
        start, size = starts[(line or 1) - 1], column or 0
        return start + len(text[start : start + size].encode()[:size].decode())

    def constant(node: ast.expr | None) -> Constant | None:
        if node is None or (value := _number(node)) is None:
            return None
        start, end = place(node.lineno, node.col_offset), place(node.end_lineno, node.end_col_offset)
        return Constant(file, start, end, value)

    return [
        _Assignment(name, statement.lineno, constant(node))
        for statement in tree.body
        for name, node in _names_set(statement)
    ]


def _names_set(statement: ast.stmt) -> Iterator[tuple[str, ast.expr | None]]:
    """Each with its value, if that is its own."""
    if isinstance(statement, ast.Assign):
        for target in statement.targets:
            yield from _unpacked(target, statement.value if len(statement.targets) == 1 else None)
    elif isinstance(statement, ast.AnnAssign) and statement.value:
        yield from _unpacked(statement.target, statement.value)
    elif isinstance(statement, ast.AugAssign):
        yield from _unpacked(statement.target, None)


def _unpacked(target: ast.expr, value: ast.expr | None) -> Iterator[tuple[str, ast.expr | None]]:
    if isinstance(target, ast.Name):
        yield target.id, value
    elif isinstance(target, (ast.Tuple, ast.List)):
        values = value.elts if isinstance(value, (ast.Tuple, ast.List)) else []
        for at, part in enumerate(target.elts):
            yield from _unpacked(part, values[at] if len(values) == len(target.elts) else None)


def _number(node: ast.expr) -> Number | None:
    """The value of a number, or of plain arithmetic such as `1 / 3`. No code of the bot's is run."""
    value: object = None
    if isinstance(node, ast.Constant):
        value = node.value
    elif isinstance(node, (ast.UnaryOp, ast.BinOp)) and type(node.op) in _OPERATORS:
        parts = [node.operand] if isinstance(node, ast.UnaryOp) else [node.left, node.right]
        try:
            value = _OPERATORS[type(node.op)](*map(_number, parts))
        except (TypeError, ArithmeticError):
            return None
    return value if isinstance(value, (int, float)) and not isinstance(value, bool) else None
