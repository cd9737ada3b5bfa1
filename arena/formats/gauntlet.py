"""Gauntlet: each entrant meets only the reference bots, on the same deals as every other.

An entrant gets one batch in each division. A batch's jobs are its own, so a reference bot starts afresh for
each entrant, and none of its processes sees a deal twice.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil

from arena.engine.registry import game_title
from arena.errors import UsageError
from arena.formats.base import Format
from arena.formats.planning import DEALS_PER_BOT, Draft, Request, TryOut, add_division, check_size
from arena.formats.scores import CLOSE_LEGEND, Detail, Divisions, Json, Participation, Scores
from arena.observer import Note
from arena.scoring.gauntlet import Grade, overall_table, score_gauntlet, unentered
from arena.settings.play import Settings, settings_of
from arena.sources.find import BotName, FoundBots, Lookup, check_distinct, find_bots
from arena.sources.names import name_key
from arena.sources.source import Entry
from arena.store.batches import NewBatch, add_batch
from arena.store.database import Database
from arena.store.games import read_outcomes
from arena.store.tables import Division, Entrant, Tournament
from arena.store.ties import REFERENCE_MARK
from arena.store.versions import version_lookup
from arena.text import listed

Deals = int | Mapping[str, int] | None  # perhaps by card game


class Gauntlet(Format):
    name = "gauntlet"
    reuses_deals = True

    @classmethod
    def plan(cls, request: Request, found: FoundBots, try_out: TryOut, note: Note) -> Draft:
        settings = settings_of(request.rules, request.machine, request.schedule.seed)
        references = find_references(request.grading.against, version_lookup(request.db))
        return plan_against(references, found, settings, request.schedule.deals, try_out, note)

    def score(self) -> Scores:
        tournament, entrants = self.tournament, self.tournament.entrants
        participation = Participation.of(tournament)
        divisions: Divisions = []
        grades: dict[int | None, Mapping[int, Grade]] = {}
        for division in tournament.divisions:
            batches = {
                it.tables[0][0]: it for it in division.batches if it.tables[0][0] in participation.bots
            }
            score, grades[division.id] = score_gauntlet(
                {bot: read_outcomes(self.database, tournament, batch.ids) for bot, batch in batches.items()},
                [bot for bot in division.bots if entrants[bot].reference],
                division.deals,
                benched={bot for bot in batches if division.game in entrants[bot].benched},
            )
            divisions.append((division, score))

        def averaged(*games: str) -> dict[int, Grade]:
            """Average over each card game's divisions, and then the card games, once all are played."""
            counted = [division for division in tournament.divisions if division.game in games]
            weights = [1 / sum(other.game == it.game for other in counted) for it in counted]
            return {
                bot: Grade.mixed(
                    [
                        (weight, grades[it.id].get(bot) or unentered(it.tables, it.deals))
                        for weight, it in zip(weights, counted, strict=True)
                    ]
                )
                for bot in sorted({bot for it in counted for bot in grades[it.id]})
                if all(bot in grades[it.id] for it in counted if it.game in entrants[bot].games)
            }

        by_game = {division.game: averaged(division.game) for division in tournament.divisions}
        grades[None] = overall = averaged(*by_game)
        return Scores(
            participation,
            divisions,
            [overall_table(None, overall)] if overall else [],
            [overall_table(game, each) for game, each in by_game.items() if each and len(by_game) > 1],
            Grades(entrants, grades, by_game),
        )


@dataclass(frozen=True)
class Grades(Detail):
    entrants: Sequence[Entrant]
    grades: Mapping[int | None, Mapping[int, Grade]]  # by table and bot, once all its games there are played
    by_game: Mapping[str, Mapping[int, Grade]]

    decimals = 3

    @property
    def references(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.reference]

    def against(self, table: int | None, bot: int) -> list[Json]:
        """Its share against each reference that it has met."""
        grade = self.grades[table].get(bot)
        return [
            {
                "bot": self.entrants[other].name,
                "share": round(share.mean, 4),
                "low": round(share.interval[0], 4),
                "high": round(share.interval[1], 4),
                "beaten": share.interval[0] > 0.5,
            }
            for other, share in sorted(grade.against.items() if grade else ())
        ]

    def keys(self) -> Json:
        return {
            "references": [
                {"bot": it.name, "sha256": it.sha256, "games": list(it.games)} for it in self.references
            ]
        }

    def row_keys(self, table: int | None, bot: int) -> Json:
        if table is not None:
            return {"against": self.against(table, bot)}
        ratings = zip(
            ("rating", "rating_low", "rating_high"), self.grades[None][bot].share.ratings, strict=True
        )
        return {
            **{name: round(rating, 1) for name, rating in ratings},
            **{
                f"points_in_{game}": round(grades[bot].share.mean, 4) if bot in grades else None
                for game, grades in self.by_game.items()
            },
            "version": self.entrants[bot].version,
            "after_feedback": self.entrants[bot].after_feedback,
            "against": self.against(None, bot),
        }

    def mark(self, table: int | None, bot: int) -> str:
        return " (after feedback)" * (table is None and self.entrants[bot].after_feedback)

    def columns(self, bot: int) -> dict[str, str]:
        shares = {
            it["bot"]: f"{it['share']:.2f}{'*' if it['beaten'] else ' '}" for it in self.against(None, bot)
        }
        rating = f"{self.grades[None][bot].share.ratings[0]:.0f}"
        return {">Rating": rating} | {f">{it.name}": shares.get(it.name, "") for it in self.references}

    def legend(self) -> Iterator[str]:
        references = listed([reference.name for reference in self.references], 6)
        yield f"Points are how often a bot finished ahead of {references}, in its own games alone."
        yield "* marks a reference that it clearly beats. Level with the references is a rating of 1500."
        yield CLOSE_LEGEND


def plan_against(
    references: Sequence[Entry],
    found: FoundBots,
    settings: Settings,
    deals: Deals,
    try_out: TryOut,
    note: Note,
) -> Draft:
    draft = try_out(_with_references(found, references, note), settings)
    draft.note_absences(note)
    _add_divisions(draft.tournament, len(references), settings, deals, note)
    _add_entrants(draft.tournament, len(references), note)
    return draft


def find_references(against: Sequence[BotName], lookup: Lookup) -> list[Entry]:
    """Read the reference bots, in order of name. One that is named twice counts once."""
    found = find_bots(against, lookup)
    for name, reason in found.refused.items():
        raise UsageError(f"The reference bot {name} cannot be read: {reason}")
    references = list({(name_key(it.name), it.source.sha256): it for it in found.entries}.values())
    check_distinct(references)
    return sorted(references, key=lambda entry: name_key(entry.name))


def _with_references(found: FoundBots, references: Sequence[Entry], note: Note) -> FoundBots:
    """Put the references before the entries."""
    sources = {name_key(entry.name): entry.source.sha256 for entry in references}
    entries = []
    for entry in found.entries:
        if sources.get(name_key(entry.name)) == entry.source.sha256:
            note(f"{entry.name} is a reference bot, so it is not graded.")
        else:
            entries.append(entry)
    if not (entries or found.refused):
        raise UsageError("A gauntlet needs a bot to grade, besides its reference bots.")
    taken = {name_key(name) for name in (*(entry.name for entry in entries), *found.refused)}
    first = [
        replace(it, name=reference_name(it.name)) if name_key(it.name) in taken else it for it in references
    ]
    return FoundBots([*first, *entries], found.refused, found.notes)


def reference_name(name: str) -> str:
    """Rename a reference whose name an entrant has too. The entrant keeps it, as its grade goes by it."""
    return name + REFERENCE_MARK


def _add_divisions(tournament: Tournament, count: int, settings: Settings, deals: Deals, note: Note) -> None:
    """Add the divisions that the first `count` entrants play. Nothing here may depend on the others."""
    references = tournament.entrants[:count]
    for reference in references:
        reference.reference = True
        if reference.excluded or reference.benched:
            why = reference.excluded or "it timed out in all of its trial games"
            raise UsageError(f"{reference.name} cannot be a reference bot, as {why}")
    for contest in settings.contests:
        bots = [each.number for each in references if contest.game.name in each.games]
        if not bots:
            note(f"Skipping {contest.game.title}: no reference bot plays it.")
        for players in contest.players if bots else ():
            division = add_division(tournament, contest, players, list(bots), Gauntlet.name)
            asked = deals.get(division.game) if isinstance(deals, Mapping) else deals
            division.tables, division.deals = len(bots), asked or ceil(DEALS_PER_BOT / len(bots))


def _add_entrants(tournament: Tournament, count: int, note: Note) -> None:
    titles = {division.game: game_title(division.game) for division in tournament.divisions}
    for entrant in tournament.entrants[count:]:
        skipped = [title for game, title in titles.items() if game not in entrant.games]
        if not entrant.excluded and len(skipped) == len(titles):
            entrant.excluded = "it plays none of the reference bots' games"
            note(f"Leaving out {entrant.name}: {entrant.excluded}")
        elif not entrant.excluded and skipped:
            note(f"{entrant.name} does not play {' or '.join(skipped)}, which counts as a share of 0.")
        add_games(None, tournament, entrant)
    check_size(tournament)


def add_games(database: Database | None, tournament: Tournament, entrant: Entrant) -> None:
    for division in tournament.divisions:
        if division.game in entrant.games and not entrant.excluded:
            tables = _tables(tournament, division, entrant)
            add_batch(database, tournament, NewBatch(division, tables, division.deals, same_deals=True))
            division.bots = [*division.bots, entrant.number]


def _tables(tournament: Tournament, division: Division, entrant: Entrant) -> list[list[int]]:
    """One table for each reference, which it shares with the next references, round and round."""
    references = [tournament.entrants[bot] for bot in division.bots[: division.tables]]
    # By source, so that neither the order of the arguments nor a file's name can change a game.
    ring = [each.number for each in sorted(references, key=lambda each: each.sha256 or "")]
    return [
        [entrant.number, *(ring[(first + seat) % len(ring)] for seat in range(division.players - 1))]
        for first in range(len(ring))
    ]
