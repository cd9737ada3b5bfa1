"""The replay viewer's page for any exported game: among a site's assets, or as one file."""

import json
import shlex
from base64 import b64encode
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec
from markupsafe import Markup

from arena.engine.game import Game
from arena.engine.record import Exported, seat_names
from arena.engine.registry import find_game
from arena.engine.state import as_seat
from arena.errors import UsageError
from arena.results.privacy import game_for
from arena.site.choices import SiteOptions
from arena.site.frames import Frame, frames_of, pack
from arena.site.playground.deal import deal_query
from arena.site.render import inlined, render
from arena.text import escape_controls


@dataclass(frozen=True)
class Replay:
    """What a page shows of one game."""

    record: Exported
    notes: Mapping[int, str] | None = None  # a bot's own words, by move; one past the last is `game_over`
    move: int | None = None  # the move that the page opens at,
    before: bool = False  # or just before
    seat: int | None = None  # whose view it opens in
    only_seat: bool = False  # then the page holds nothing that `seat` did not see
    messages: Collection[int] = ()  # the seats whose faults' messages may be shown
    links: Sequence[str | None] = ()  # by seat, the address of its bot's page
    download: str | None = None  # the address of the game's export
    # without them, the result, the later moves and the length are hidden until they come
    spoilers: bool = True
    chosen: str | None = None  # a sentence on how this game was picked, to show above it
    frames: Sequence[Frame] = field(init=False)

    def __post_init__(self) -> None:
        if self.seat is not None or self.only_seat:
            as_seat(self.seat, len(self.record["seats"]))
        if self.move is not None and self.move not in range(last := len(self.record["moves"])):
            raise UsageError(f"The game has moves 0 to {last - 1}, and no move {self.move}.")
        object.__setattr__(self, "frames", frames_of(self.record, self.seat if self.only_seat else None))

    @property
    def game(self) -> Game:
        return find_game(self.record["game"])

    @cached_property
    def names(self) -> list[str]:
        return [escape_controls(name) for name in seat_names(self.record["seats"])]

    @property
    def debug_seat(self) -> int:
        """The seat that a reader most likely cares about, until they choose a view."""
        faulted = [fault["seat"] for fault in self.record["faults"]]
        bots = [seat for seat, name in enumerate(self.record["seats"]) if name is not None]
        return next(seat for seat in (self.seat, *faulted, *bots, 0) if seat is not None)

    @property
    def debug_command(self) -> str:
        """Without its seat."""
        id, tournament = self.record["id"], self.record["tournament"]
        if self.download:
            return f"arena debug {id} mybot.py --from {id}.json"
        return shlex.join(["arena", "debug", f"{tournament}:{id}" if tournament else str(id), "mybot.py"])

    def link_to(self, move: int) -> str:
        return next(it.links[0] for it in self.frames if it.at is not None and it.at >= move)

    @property
    def deal_query(self) -> str | None:
        """What tells the playground to play this deal. It holds every hand."""
        return None if self.only_seat else deal_query(self.record)

    def to_json(self) -> Markup:
        """Safe inside a script element."""
        data = pack(self.record, self.frames, self.seat if self.only_seat else None, self.notes or {})
        data |= {"opening": self._opening(), "style": self.game.presenter.style, "spoilers": self.spoilers}
        return Markup(msgspec.json.encode(data).decode().replace("<", r"\u003c"))

    def _opening(self) -> str:
        fields = [] if self.seat is None else [f"seat={self.seat}"]
        if self.move is not None:
            link = self.link_to(self.move)
            fields.append(link.replace("move", "before") if self.before else link)
        return "&".join(fields)


def hosted_page(
    record: Exported,
    *,
    root: str,
    options: SiteOptions | None = None,
    crumbs: Sequence[tuple[str, str]] = (),
    context: Mapping[str, object] | None = None,
    **shown: Any,
) -> str:
    """A page in the site's frame, with no inline script or style. `root` leads to the site's folder.

    `crumbs` are the labels and addresses of the pages above it, `context` is for base.html, and `shown`
    holds the fields of `Replay`.
    """
    frame = {**(context or {}), "root": root, "options": options or SiteOptions(), "crumbs": crumbs}
    return render("replay.html", **frame, replay=Replay(record, **shown))


def standalone_page(record: Exported, **shown: Any) -> str:
    """One file that needs no other. `shown` holds the fields of `Replay`."""
    if not shown.get("only_seat"):
        shown.setdefault("download", _as_download(record, shown.get("messages", ())))
    styles = inlined("site.css", "tables.css", "replay.css")
    icon = f"data:image/svg+xml;base64,{b64encode(inlined('icon.svg').encode()).decode()}"
    inline = {"styles": styles, "script": inlined("replay.js"), "icon": icon}
    return render("replay_alone.html", **inline, replay=Replay(record, **shown))


def _as_download(record: Exported, messages: Collection[int]) -> str:
    text = json.dumps(game_for(record, messages), separators=(",", ":")) + "\n"
    return f"data:application/json;base64,{b64encode(text.encode()).decode()}"
