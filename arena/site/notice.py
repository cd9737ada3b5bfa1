"""What the site says of the competition itself: `about.md`, the deadline and the rules of play."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from arena.files import encoding_of
from arena.formats.registry import kind_of
from arena.observer import QUIET
from arena.settings.competition import read_competition
from arena.settings.deadline import in_words, read_deadline
from arena.settings.groups import Hosting, Machine, Rules
from arena.settings.play import settings_of, stored_rules
from arena.store.database import Database
from arena.store.remembered import recall
from arena.store.tables import Tournament
from arena.text import escape_controls

ABOUT = Path("about.md")

_MOST_BYTES = 200_000


@dataclass(frozen=True)
class Notice:
    """For the top of the front page."""

    about: str = ""  # Markdown
    deadline: str | None = None  # in words
    is_closed: bool = False

    @property
    def html(self) -> Markup:
        """Render `about`, with no script or image, and with its headings below the page's own."""
        markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
        tokens = markdown.parse(self.about)
        headings = [token for token in tokens if token.type.startswith("heading_")]
        top = min((int(token.tag[1]) for token in headings), default=2)
        for token in headings:
            token.tag = f"h{min(6, int(token.tag[1]) - top + 2)}"
        return Markup(markdown.renderer.render(tokens, markdown.options, {}))


def read_notice(database: Database, is_hosted: bool = False) -> Notice:
    """Read it. The deadline is the server's last, or for a static site without one the competition's."""
    written = recall(database, "deadline") or (
        not is_hosted and read_competition().under("serve", Hosting()).deadline
    )
    deadline = read_deadline(written) if written else None
    return Notice(
        _about(), in_words(deadline) if deadline else None, bool(deadline and deadline < datetime.now(UTC))
    )


def _about() -> str:
    if not ABOUT.is_file():
        return ""
    with ABOUT.open("rb") as file:
        data = file.read(_MOST_BYTES)
    text = data.decode(encoding_of(data), errors="replace")
    return escape_controls(re.sub(r"(?s)<!--.*?(?:-->|$)", "", text)).strip()


def rules_to_enter(shown: Sequence[Tournament]) -> dict[str, Any]:
    """The rules that a new bot will meet: a ladder's, else the competition's, else the last tournament's."""
    competition, ladders = read_competition(), [each for each in shown if kind_of(each).never_ends]
    if ladders or (shown and not competition.tables):
        return stored_rules((ladders or shown)[-1])
    return settings_of(competition.rules(Rules(), QUIET.note), Machine()).stored()
