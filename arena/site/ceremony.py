"""A prize-giving, as slides. No slide names a bot before the one that gives its rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from string import ascii_uppercase

from arena.analysis.awards import Award, awards_of, closest_game
from arena.analysis.profiles import read_profiles
from arena.engine.registry import game_title
from arena.errors import UsageError
from arena.formats.registry import kind_of
from arena.results.exports import export_game
from arena.results.privacy import Privacy
from arena.results.standings import load_standings
from arena.scoring import OverallRow, OverallTable
from arena.site.render import inlined, render
from arena.site.viewer import standalone_page
from arena.store.database import Database
from arena.store.tables import Tournament

_PODIUM = 3
_ALONE_FROM = 5  # the rank from which each has a slide of its own
_TOP_LIST = 10
_SHORT_LIST, _LONG_LIST = 10, 30  # bots on a slide

Rows = Sequence[OverallRow]


@dataclass(frozen=True)
class Slide:
    kind: str  # a macro of ceremony/slides.html
    rows: Rows = ()
    awards: Sequence[Award] = ()
    bots: Sequence[int] = field(default_factory=list)
    text: str = ""


def ceremony_page(database: Database, tournament: Tournament) -> str:
    if kind_of(tournament).never_ends:
        raise UsageError(f"{tournament.name!r} is a ladder, which never ends. `arena final` plays its final.")
    if not tournament.finished_at:
        raise UsageError(f"{tournament.name!r} is unfinished. `arena resume` it first.")
    ceremony = _Ceremony(database, tournament)
    if not ceremony.standings.overall:
        raise UsageError(f"{tournament.name!r} has no bot with a rank, so there is no prize to give.")
    return render(
        "ceremony/page.html",
        tournament=tournament,
        standings=ceremony.standings,
        names=ceremony.standings.names,
        slides=list(ceremony.slides()),
        styles=inlined("../ceremony/ceremony.css"),
        script=inlined("../ceremony/ceremony.js"),
    )


class _Ceremony:
    def __init__(self, database: Database, tournament: Tournament) -> None:
        self._database, self._tournament, self._privacy = database, tournament, Privacy(database, tournament)
        self.standings = standings = self._privacy.standings(load_standings(database, tournament))
        self._named: set[int] = set()
        self._due = [
            Award(
                f"Best at {game_title(table.game or '')}", [it.bot for it in table.rows if it.rank == 1], ""
            )
            for table in standings.by_game
        ]
        self._game_winners = list(self._due)
        if self._privacy.shows_games:  # figures come from the games, so they are as secret
            self._due += awards_of(read_profiles(database, tournament), standings.bots)

    def slides(self) -> Iterator[Slide]:
        yield Slide("opening")
        outside = list(self.standings.outside)
        for start in range(0, len(outside), _LONG_LIST):
            yield Slide("also", bots=outside[start : start + _LONG_LIST])
        self._named.update(outside)
        for table in self.standings.overall:
            yield from self._table(table)

    def _table(self, table: OverallTable) -> Iterator[Slide]:
        if table.game:
            yield Slide("heading", text=game_title(table.game))
        ranks = [list(rows) for _, rows in groupby(table.rows, lambda row: row.rank)]
        yield from self._lists([row for row in table.rows if row.rank > _ALONE_FROM])
        alone = [rows for rows in ranks if rows[0].rank <= _ALONE_FROM]
        for rows in reversed(alone):
            rank = rows[0].rank
            if rank <= _PODIUM:
                yield from (Slide("award", awards=[award]) for award in self._take_awards())
            # The game comes while both who play it are still to be named.
            if rows is next((each for each in reversed(alone) if each[0].rank <= 2), None):
                yield from self._game(table)
            if rank <= _PODIUM:
                yield Slide("drumroll", text="The winner is" if rank == 1 else "Next on the podium")
            yield from self._reveal(rows, table)
        yield Slide("podium", [row for row in table.rows if row.rank <= _PODIUM], self._game_winners)

    def _lists(self, rows: Rows) -> Iterator[Slide]:
        """The lower ranks go by many at a time, and the more the lower they are."""
        pages: list[Rows] = []
        start = 0
        while start < len(rows):
            size = _SHORT_LIST if len(pages) < 3 else _LONG_LIST
            size = size if pages else _TOP_LIST - _ALONE_FROM
            pages.append(rows[start : start + size])
            start += size
        for page in reversed(pages):
            self._named.update(row.bot for row in page)
            yield Slide(
                "list", page, bots=[it.bot for it in page if sum(r.rank == it.rank for r in rows) > 1]
            )

    def _reveal(self, rows: Rows, table: OverallTable) -> Iterator[Slide]:
        """One rank. It names those whom its bots cannot be told apart from, if they have been named."""
        near = {bot for row in rows for bot in row.close_to} & self._named
        self._named.update(row.bot for row in rows)
        close = [row.bot for row in table.rows if row.bot in near] if rows[0].rank <= _PODIUM else []
        awards = self._take_awards() if rows[0].rank <= _PODIUM else []
        yield Slide("rank", rows, awards, close)

    def _take_awards(self) -> list[Award]:
        """Those whose holders have all been named by now."""
        ready = [award for award in self._due if self._named.issuperset(award.bots)]
        self._due = [award for award in self._due if award not in ready]
        return ready

    def _game(self, table: OverallTable) -> Iterator[Slide]:
        database, tournament = self._database, self._tournament
        if not self._privacy.shows_games or len(table.rows) < 2:
            return
        out = [entrant.number for entrant in tournament.entrants if entrant.disqualified is not None]
        if id := closest_game(database, tournament, [row.bot for row in table.rows], table.game, out):
            record = self._privacy.game(export_game(database, tournament, id))
            known = {self.standings.names[bot] for bot in self._named}
            letters = iter(ascii_uppercase)
            seats = [
                name if name is None or name in known else f"Finalist {next(letters)}"
                for name in record["seats"]
            ]
            page = standalone_page(record | {"seats": seats}, spoilers=False, download=None)
            yield Slide("before_game")
            yield Slide("game", text=page)
