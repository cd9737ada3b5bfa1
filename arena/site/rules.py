"""The rules page, made of docs/rules.md and each game's own page: the rules are written once."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from arena.engine.game import Game
from arena.engine.registry import GAMES
from arena.engine.rulebook import rules_of
from arena.files import resource

_ON_THE_SITE = {"rules.md": "rules.html", "sandbox.md#limits": "enter.html#played"}


@dataclass(frozen=True)
class Rules:
    title: str
    html: Markup
    contents: list[tuple[str, str, str]]  # each heading's tag, anchor and text


def read_rules(games: Sequence[Game]) -> Rules:
    """The rules of those games, after those that all games share."""
    # The page's first paragraph lists the built-in games.
    title, _, shared = resource("docs/rules.md").read_text(encoding="utf-8").split("\n\n", 2)
    pages = [re.sub(r"^(#+ )", r"#\1", rules_of(game), flags=re.MULTILINE) for game in games]
    return from_markdown("\n".join([title, "", shared, *pages]))


def installed(names: Iterable[str]) -> tuple[Game, ...]:
    """The games of those names, but for any whose plugin has gone."""
    wanted = set(names)
    return tuple(game for game in GAMES.values() if game.name in wanted)


def from_markdown(text: str) -> Rules:
    """The text starts with its title."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    _, title, _, *tokens = markdown.parse(text)
    contents: list[tuple[str, str, str]] = []
    kept: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], title], strict=True):
        if token.type == "heading_open":
            heading = "".join(child.content for child in following.children or ())
            anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")  # as GitHub makes them
            while any(anchor == taken for _, taken, _ in contents):
                anchor += "-1"
            token.attrSet("id", anchor)
            contents.append((token.tag, anchor, heading))
        elif token.children:
            _unlink_other_docs(token.children)

        if token.type == "table_open":
            label = f"Table {sum(t.type == 'table_open' for t in kept) + 1}"
            kept += [_html(f'<div class="scroll" role="region" tabindex="0" aria-label="{label}">'), token]
        else:
            kept += [token, _html("</div>")] if token.type == "table_close" else [token]
    html = markdown.renderer.render(kept, markdown.options, {})
    # A block that scrolls must be within a keyboard's reach. The text's own "<" is escaped by now.
    return Rules(title.content, Markup(html.replace("<pre>", '<pre tabindex="0">')), contents)


def _unlink_other_docs(inline: list[Token]) -> None:
    """Lead links to the site's own pages. Those to the rest of the manual keep only their words."""
    hide = False
    for token in inline:
        if token.type == "link_open":
            token.attrSet(
                "href", href := _ON_THE_SITE.get(str(token.attrGet("href")), str(token.attrGet("href")))
            )
            hide = not (href.startswith(("#", "https://", "http://")) or href in _ON_THE_SITE.values())
        if token.type in ("link_open", "link_close"):
            token.hidden = hide


def _html(content: str) -> Token:
    return Token("html_block", "", 0, content=content)
