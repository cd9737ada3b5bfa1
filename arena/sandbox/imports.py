"""What a bot will import when it plays, read from its files without running them.

A wrong guess changes no result by itself: a library that is missed is imported by the bot, in every sitting,
and one too many takes up some of the bot's memory. So code that cannot run in a game is left out.
"""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePosixPath

# Parsing takes some hundred times a file's size in memory. Of a larger one, only plain imports are read.
_PARSED_FILE_BYTES, _PARSED_BYTES = 256 << 10, 1 << 20
_PLAIN_IMPORT = re.compile(rb"^(?:import|from) [\w., ]{1,200}$", re.MULTILINE)

_ARRAYS = re.compile(r"\w*view\.(encode|mask)")  # these need NumPy, which the bot need not name

_PICKLERS = {"pickle", "joblib", "dill", "cloudpickle"}
_PICKLES = (".pkl", ".pickle", ".joblib", ".sav")
_PICKLE_HEAD_BYTES = 1 << 16
_DOTTED = re.compile(rb"[a-z_]\w{2,40}(?:\.[a-z_]\w{0,40}){1,6}")

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def own_modules(paths: Collection[str]) -> set[str]:
    """The top-level names that the bot's own files answer to."""
    matches = (re.fullmatch(r"(\w+)(?:/__init__)?(?:\.pyc?|(?:\.[\w-]+)?\.so)", path) for path in paths)
    return {match[1] for match in matches if match}


def may_use(code: bytes, libraries: Collection[str]) -> bool:
    """A quick look at a module's text. False means that it uses none of the libraries."""
    return any(word.encode() in code for word in (*libraries, *_PICKLERS, "view.mask", "view.encode"))


def read_imports(paths: Collection[str], read: Callable[[str], bytes]) -> tuple[set[str], list[str]]:
    """The dotted names that it imports or uses, such as `torch.optim.Adam`, and the files parsed."""
    reach = _Reach(set(paths), read)
    names = reach.names()
    if _PICKLERS & {name.partition(".")[0] for name in names}:
        for path in paths:
            if path.lower().endswith(_PICKLES):
                names.update(name.decode() for name in _DOTTED.findall(read(path)[:_PICKLE_HEAD_BYTES]))
    return names, reach.parsed


class _Reach:
    """Follows imports from `bot.py`. A function or class counts once code that counts has used its name."""

    def __init__(self, paths: set[str], read: Callable[[str], bytes]) -> None:
        self.parsed: list[str] = []
        self._paths, self._read = paths, read
        self._budget = _PARSED_BYTES
        self._opened: set[str] = set()
        self._waiting: list[tuple[str, ast.AST]] = []
        self._mentioned = {"choose", "game_over"}
        self._unmentioned: dict[str, list[tuple[str, ast.AST]]] = defaultdict(list)
        self._false = {"TYPE_CHECKING"}  # flags that are switched off
        self._imported: set[str] = set()
        self._aliases: dict[tuple[str, str], str] = {}  # by file and local name
        self._chains: set[tuple[str, str]] = set()  # a file, and a name such as `np.linalg.inv`

    def names(self) -> set[str]:
        self._open("bot.py")
        while self._waiting:
            self._visit(*self._waiting.pop())
        for path, chain in self._chains:
            if _ARRAYS.fullmatch(chain):
                self._imported.add("numpy")
            head, _, rest = chain.partition(".")
            if module := self._aliases.get((path, head)):
                self._imported.add(f"{module}.{rest}" if rest else module)
        return self._imported

    def _open(self, path: str) -> None:
        if path in self._opened or path not in self._paths:
            return
        self._opened.add(path)
        data = self._read(path)
        if len(data) > min(_PARSED_FILE_BYTES, self._budget):
            data = b"\n".join(_PLAIN_IMPORT.findall(data.replace(b"\r", b""))[:200])
        else:
            self.parsed.append(path)
        self._budget -= len(data)
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(data)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return  # the bot's own import will say so
        flags: dict[str, bool] = {}
        for statement in tree.body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=value):
                    flags[name] = isinstance(value, ast.Constant) and value.value is False
        assigned = {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}
        self._false |= {name for name, is_off in flags.items() if is_off} - assigned
        self._waiting.append((path, tree))

    def _visit(self, path: str, node: ast.AST) -> None:
        match node:
            case ast.Import(names=names):
                for each in names:
                    self._import(path, each.name)
                    top = each.name.partition(".")[0]
                    self._aliases[path, each.asname or top] = each.name if each.asname else top
            case ast.ImportFrom(module=module, names=names, level=level):
                for each in names:
                    name = f"{module}.{each.name}" if module else each.name
                    self._import(path, name, level)
                    if each.asname:
                        self._mention(each.name)
                    if not level:
                        self._aliases[path, each.asname or each.name] = name
            case ast.Name(id=name) | ast.Attribute(attr=name):
                self._mention(name)
                if chain := _chain(node):
                    self._chains.add((path, chain))
        for child in self._children(node):
            if isinstance(child, _Definition) and not self._counts(child):
                self._unmentioned[child.name].append((path, child))
            else:
                self._waiting.append((path, child))

    def _children(self, node: ast.AST) -> Iterator[ast.AST]:
        if isinstance(node, ast.If) and self._is_never(node.test):
            return iter(node.orelse)
        return ast.iter_child_nodes(node)

    def _is_never(self, test: ast.expr) -> bool:
        match test:
            case ast.Constant(value=value):
                return not value
            case ast.Name(id=name) | ast.Attribute(attr=name):
                return name in self._false
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                return any(
                    isinstance(side, ast.Constant) and side.value == "__main__" for side in (left, right)
                )
        return False

    def _counts(self, definition: _Definition) -> bool:
        return definition.name in self._mentioned or definition.name.startswith("__")

    def _mention(self, name: str) -> None:
        self._mentioned.add(name)
        self._waiting += self._unmentioned.pop(name, ())

    def _import(self, path: str, name: str, level: int = 0) -> None:
        if not level:
            self._imported.add(name)
        folder = PurePosixPath(*PurePosixPath(path).parts[:-level] if level else ())
        for part in name.split(".")[:8]:
            folder /= part
            self._open(f"{folder}.py")
            self._open(f"{folder}/__init__.py")


def _chain(node: ast.AST) -> str | None:
    """`a.b.c` for such an expression, if it is short."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute) and len(parts) < 6:
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None
