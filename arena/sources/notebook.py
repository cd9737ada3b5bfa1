"""A Jupyter notebook's code, as plain modules."""

import ast
import json
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress

from arena.errors import UsageError
from arena.sources.names import is_clutter
from arena.sources.source import stays_inside

_MAX_CODE_CHARS = 2 << 20
_RUNS_ITS_BODY = ("time", "capture", "prun")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)\n?")
# `%matplotlib inline`, `!pip install x`, `files = !ls`, `help?`, and the `pip install x` that IPython allows.
_LINE_MAGIC = re.compile(r"[%!?]|[\w, ]++=\s*+(?:!|%\w)|[\w.]++\?\??\s*$|(?:pip|conda) +install\b")
_TOKEN = re.compile(r"""\\.|\"\"\"|'''|["'#()\[\]{}]""", re.DOTALL)

# What Jupyter provides without an import. The shell does nothing, just as magics are dropped.
_PROVIDED = {
    "display": "def display(*objects, **options): print(*objects, sep='\\n')\n",
    "get_ipython": (
        "class get_ipython:\n"
        "    def __getattr__(self, name): return self\n"
        "    def __call__(self, *arguments, **options): return self\n"
    ),
    "__IPYTHON__": "__IPYTHON__ = True\n",
    "In": "In = ['']\n",
    "Out": "Out = {}\n",
}
_SIGNS_OF_JUPYTER = {"get_ipython", "__IPYTHON__"}
_MENTION = re.compile(rf"\b({'|'.join(_PROVIDED)})\b")
_MAX_PARSED_CHARS = 256 << 10  # of a cell: parsing takes some hundred times its size in memory


def read_notebook(data: bytes) -> tuple[str, dict[str, str]]:
    """Its code cells as one module, without magics, and the files that its `%%writefile` cells write."""
    cells = _code_cells(data)
    if sum(map(len, cells)) > _MAX_CODE_CHARS:
        raise UsageError(f"the notebook holds more than {_MAX_CODE_CHARS >> 20} MB of code")
    kept: list[str] = []
    written: dict[str, str] = {}
    for cell in cells:
        magic = _CELL_MAGIC.match(cell)
        body = cell[magic.end() :] if magic else cell
        if not magic or magic[1] in _RUNS_ITS_BODY:
            kept.append("".join(_without_magics(body)) + "\n")
        elif magic[1] in ("writefile", "file") and (words := magic[2].split()):
            path = words[-1].strip("'\"").removeprefix("./")
            if stays_inside(path) and not any(map(is_clutter, path.split("/"))):
                written[path] = (written.get(path, "") if {"-a", "--append"} & set(words) else "") + body
    lines = [*_definitions(kept), *re.findall(r".*\n", "".join(kept))]
    # Any cell may start with such an import, but a module has only one start.
    lines.sort(key=lambda line: not re.fullmatch(r"from __future__ import [\w, ]+\n", line))
    code = "".join(lines).strip("\n")
    if not (code.strip() or written):
        raise UsageError("the notebook has no code")
    return f"{code}\n", written


def _definitions(cells: list[str]) -> list[str]:
    """Of Jupyter's names that the cells use and do not define. Any more would change a notebook's hash.

    A notebook that asks whether it is in Jupyter is told no, as it may train or draw only there.
    """
    used, withheld = set[str](), set[str]()
    for cell in cells:
        if len(cell) > _MAX_PARSED_CHARS or not _MENTION.search(cell):
            continue
        with (
            suppress(SyntaxError, ValueError, RecursionError, MemoryError),
            warnings.catch_warnings(action="ignore"),
        ):
            scopes = [top := symtable.symtable(cell, "cell", "exec")]
            for scope in scopes:
                scopes += scope.get_children()
                for symbol in map(scope.lookup, _PROVIDED.keys() & scope.get_identifiers()):
                    if scope is top or symbol.is_global():
                        is_defined = symbol.is_assigned() or symbol.is_imported()
                        (withheld if is_defined else used).add(symbol.get_name())
            withheld |= _SIGNS_OF_JUPYTER.intersection(_asked_about(ast.parse(cell)))
    return [code for name, code in _PROVIDED.items() if name in used - withheld]


def _asked_about(cell: ast.AST) -> Iterator[object]:
    """The names that it tries under a `try`, and its constants, as in `"name" in globals()`."""
    for node in ast.walk(cell):
        if isinstance(node, ast.Constant):
            yield node.value
        elif isinstance(node, ast.Try) and node.handlers:
            yield from (it.id for tried in node.body for it in ast.walk(tried) if isinstance(it, ast.Name))


def _code_cells(data: bytes) -> list[str]:
    try:
        cells = json.loads(data)["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise UsageError("it is not a readable notebook; save it again from Jupyter") from None
    return [re.sub(r"\r\n?", "\n", text).rstrip("\n") + "\n" for text in code]


def _without_magics(cell: str) -> Iterator[str]:
    """Only a statement's first line can be a magic: inside brackets or a string, `%` and `!=` are Python."""
    quote, depth, continued, in_magic = "", 0, False, False
    for line in re.findall(r".*\n", cell):
        code = line.lstrip(" \t")
        indent = line[: len(line) - len(code)]
        if in_magic:
            in_magic = line.endswith("\\\n")
            continue
        if not (quote or depth or continued):
            if timed := re.match(r"%time +(?=\S)", code):
                line = indent + code[timed.end() :]
            elif _LINE_MAGIC.match(code):
                in_magic = line.endswith("\\\n")
                if indent:
                    yield f"{indent}pass\n"
                continue
        continued = False
        for token in _TOKEN.findall(line):
            if token == "\\\n":
                continued = True
            elif quote:
                quote = "" if token.startswith(quote) else quote
            elif token == "#":
                break
            elif token[0] in "\"'":
                quote = token
            elif token in "([{)]}":
                depth = max(0, depth + (1 if token in "([{" else -1))
        if len(quote) == 1 and not continued:
            quote = ""
        yield line
