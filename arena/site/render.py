"""The templates, and the filters that they use."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from arena.engine.registry import DEFAULT_GAMES, GAMES, game_title
from arena.files import resource
from arena.formats.registry import kind_of
from arena.results.standings import confined_by, has_rank
from arena.settings.competition import plain
from arena.site import formats
from arena.site.paths import bot_page
from arena.text import counted, escape_controls, listed


def render(template: str | list[str], **context: object) -> str:
    """Render a template, or the first of several that exists."""
    return (
        _environment().select_template([template] if isinstance(template, str) else template).render(context)
    )


def inlined(*assets: str) -> Markup:
    """The text of some of the site's own assets, for a page that must need no other file."""
    return Markup("".join(resource(f"templates/site/assets/{name}").read_text("utf-8") for name in assets))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([resource("templates/site"), resource("templates")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.globals.update(
        Axis=formats.Axis,
        DEFAULT_GAMES=DEFAULT_GAMES,
        has_rank=has_rank,
    )
    environment.filters.update(
        bot_page=bot_page,
        confined_by=confined_by,
        counted=counted,
        game_title=game_title,
        cpu=formats.cpu,
        day=formats.day,
        kind=kind_of,
        heat=formats.heat,
        in_words=listed,
        look_up=lambda key, table: table[key],
        number=formats.number,
        ordinal=formats.ordinal,
        percent=formats.percent,
        plain=plain,
        tables_of=_tables_of,
    )
    return environment


def _tables_of(rules: Mapping[str, Any]) -> list[tuple[str, list[int]]]:
    """Each card game of some stored rules, with the player counts that it is played at."""
    return [
        (name, [count for count in rules["players"] if name not in GAMES or count in GAMES[name].players])
        for name in rules["game"]
    ]


def _shown(value: object) -> object:
    """Escaping leaves alone the marks that reverse a line, with which one name could disguise the next."""
    return escape_controls(value) if isinstance(value, str) and not isinstance(value, Markup) else value
