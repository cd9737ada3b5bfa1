"""What may be seen by anybody but the organiser. Every page, download and zip passes through this.

- Ids, the real names behind aliases and teams, and former names are blanked in any text that is quoted.
- What a bot printed, and the text of its errors, are for its author alone, unless the organiser shows logs.
- A game stays secret until its deal has been played from every seat, and for good if deals are used again.
"""

import re
import unicodedata
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from itertools import permutations
from typing import Any

from arena.engine.record import Exported
from arena.formats.registry import kind_of
from arena.results.logs import FAULTS_SHOWN, log_lines
from arena.results.standings import Standings
from arena.sources.names import name_key
from arena.store.database import Database
from arena.store.sites import deal_is_whole
from arena.store.tables import Entrant, Tournament
from arena.store.versions import all_authors

_HIDDEN = "[private]"
_MOST_WORDS = 8
_SHORTEST_ID = 3  # a shorter one would match the small numbers of any source, and tell a reader so
_SHORTEST_JOINED_ID = 4  # digits, from which an id is also sought beside letters, as in s7001
_GAP = r"[\W_]{0,3}"
_INITIALS = r"(?:[\W_]{1,3}[^\W\d_](?=[\W_])){0,3}"


class Privacy:
    """The rule for one tournament. With `logs`, the organiser has asked to show its bots' own words."""

    def __init__(self, database: Database, tournament: Tournament, logs: bool = False) -> None:
        self._database, self._tournament = database, tournament
        self.shows_games = not kind_of(tournament).reuses_deals
        self.shows_logs = logs and self.shows_games  # a bot may print its cards, or put them in an exception

    @cached_property
    def text(self) -> Callable[[str], str]:
        return redactor(self._database)

    def standings(self, standings: Standings) -> Standings:
        excluded = {
            # After a colon, a reason may quote an exception.
            bot: self.text(reason if self.shows_logs else reason.partition(":")[0])
            for bot, reason in standings.excluded.items()
        }
        disqualified = {bot: self.text(reason) for bot, reason in standings.disqualified.items()}
        participation = replace(standings.scores.participation, excluded=excluded, disqualified=disqualified)
        return Standings(standings.tournament, replace(standings.scores, participation=participation))

    def may_show(self, game: int) -> bool:
        """Whether the game with that id exists, and gives no secret deal away."""
        return self.shows_games and deal_is_whole(self._database, self._tournament, game)

    def game(self, record: Exported) -> dict[str, Any]:
        if not self.shows_logs:
            return game_for(record, ())
        return {**record, "faults": [it | {"message": self.text(it["message"])} for it in record["faults"]]}

    def log(self, entrant: Entrant) -> str | None:
        """A bot's log, if it may be shown: only once no deal is still in play."""
        tournament = self._tournament
        if not (self.shows_logs and (tournament.finished_at or kind_of(tournament).never_ends)):
            return None
        return self.text("\n".join(log_lines(self._database, tournament, entrant, FAULTS_SHOWN)))


def game_for(record: Exported, seats: Collection[int]) -> dict[str, Any]:
    """An exported game for the authors in those seats: with no output, and no other seat's error text."""
    faults = [
        {key: fault[key] for key in ("seat", "at", "kind")}
        | {"message": fault["message"] if fault["seat"] in seats else "not published"}
        for fault in record["faults"]
    ]
    return {key: value for key, value in record.items() if key != "output"} | {"faults": faults}


def private_words(database: Database) -> list[str]:
    """Patterns for each id, and for each real name as people and course downloads write it."""
    patterns, authors = set(), all_authors(database)
    in_use = {author.key for author in authors}
    for author in authors:
        former = (name for name in author.former_names if name_key(name) not in in_use)
        patterns |= {re.escape(name) for name in former if len(name) >= _SHORTEST_ID}
        for id in {author.student_id or "", *author.ids.values()}:
            if len(id) >= _SHORTEST_ID and _letters(id) != _letters(author.name):
                patterns.add(re.escape(id))
        # A public name that holds the real one, such as a namesake's "Ann Lee 2", is no alias.
        if author.real_name and (author.team_id or _letters(author.real_name) not in _letters(author.name)):
            patterns |= _spellings(author.real_name) | _spellings(_unaccented(author.real_name))
    return sorted(patterns, key=lambda pattern: (-len(pattern), pattern))


def redactor(database: Database) -> Callable[[str], str]:
    """Make a function that blanks them in a text: sources, logs and reasons often name somebody."""
    if not (patterns := private_words(database)):
        return str
    either = rf"(?<![^\W_])(?:{'|'.join(patterns)})(?![^\W_])"
    if numbers := [it for it in patterns if it.isdigit() and len(it) >= _SHORTEST_JOINED_ID]:
        either += rf"|(?<!\d)(?:{'|'.join(numbers)})(?!\d)"
    private = re.compile(either, re.IGNORECASE)
    return lambda text: private.sub(_HIDDEN, text)


def _spellings(name: str) -> set[str]:
    """The whole name from any of its words on, and any two of its longer words, with initials between."""
    words = re.findall(r"[^\W_]+", name)[:_MOST_WORDS]
    orders = [words[at:] + words[:at] for at in range(len(words))]
    orders += map(list, permutations([word for word in words if len(word) > 2], 2))
    return {(_INITIALS + _GAP).join(order) for order in orders}


def _unaccented(name: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", _unaccented(name)).casefold()
