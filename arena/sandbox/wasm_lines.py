"""A view as the line of JSON that a WebAssembly bot reads.

It holds what `view.to_dict()` does. That walks the view in Python, which was a third of the cost of a move,
so here msgspec copies the view into twins of its classes, which JSON writes as objects.
"""

from functools import cache, reduce
from operator import or_
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import msgspec

from arena.engine.state import View
from arena.engine.values import Event, Value

_encode = msgspec.json.Encoder().encode


def line_of(view: View, new_game: bool, seed: int) -> bytes:
    text = _encode(msgspec.convert(view, _twin(view.__class__), from_attributes=True))
    return b'%b,"new_game":%b,"seed":%d}\n' % (text[:-1], b"true" if new_game else b"false", seed)


@cache
def _twin(kind: type[Value]) -> Any:
    hints, fields = get_type_hints(kind), list[Any]()
    for name in kind._names():
        member = getattr(kind, name, None)
        hint = get_type_hints(member.fget)["return"] if isinstance(member, property) else hints[name]
        fields.append((name, _with_twins(hint) if _holds_values(hint) else Any))
    if issubclass(kind, Event):
        return msgspec.defstruct(kind.__name__, fields[1:], tag_field="kind", tag=kind.kind, gc=False)
    return msgspec.defstruct(kind.__name__, fields, gc=False)


def _holds_values(hint: Any) -> bool:
    if get_origin(hint):
        return any(map(_holds_values, get_args(hint)))
    return isinstance(hint, type) and issubclass(hint, Value)


def _with_twins(hint: Any) -> Any:
    if not _holds_values(hint):
        return hint
    origin, parts = get_origin(hint), tuple(map(_with_twins, get_args(hint)))
    if origin is None:
        return _twin(hint)
    return reduce(or_, parts) if origin is UnionType else origin[parts]
