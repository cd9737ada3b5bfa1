"""Settling: playing on after the schedule, among the contenders, until the top places are clear."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any

from arena.engine.registry import game_title
from arena.formats.base import Format
from arena.formats.contenders import LEAST_GAMES, Podium
from arena.formats.round_robin import RoundRobin
from arena.formats.scores import Detail, Divisions, Json, Scores, Table
from arena.schedule.fixtures import Fixtures, Run
from arena.scoring import DivisionScore, OverallTable, Row
from arena.scoring.board import Board
from arena.scoring.by_places.podium import judge_by_places, judged, widened
from arena.scoring.podium import Place, level_gap, settling_board
from arena.scoring.sums import sum_up
from arena.settings.groups import Settle
from arena.store.batches import NewBatch
from arena.store.games import read_outcomes
from arena.store.tables import Division, Tournament
from arena.text import counted, listed

CAP_GAMES = 20_000  # by default, for each division and each place
# The least in a batch. More batches keep more workers busy, but start the bots more often.
_BATCH_GAMES = 200

Places = dict[str | None, list[Place]]  # by the card game of their overall table


@dataclass(frozen=True)
class Goal:
    """What `Tournament.settling` holds."""

    places: int
    margin: float
    cap: int  # games
    seconds: float | None  # `--for`
    spent: float = 0.0  # seconds so far
    stopped: str | None = None  # why: "settled", "cap" or "time"


def goal_of(asked: Settle, tournament: Tournament) -> dict[str, Any] | None:
    """What to store for a planned tournament."""
    if asked.settle is None:
        return None
    places = min(asked.settle, max(len(division.bots) for division in tournament.divisions))
    cap = asked.settle_cap or CAP_GAMES * places * len(tournament.divisions)
    return asdict(Goal(places, asked.margin, cap, asked.duration))


class Settling(Format):
    """Each round follows from the games before it alone.

    So, but for a time limit, workers and interruptions change nothing.
    """

    def __init__(self, schedule: RoundRobin) -> None:
        super().__init__(schedule.database, schedule.tournament)
        self._schedule, self._counted = schedule, 0  # the boards hold the games up to this id
        self._boards: list[Board] = []
        self._began: tuple[float, int, float] | None = None  # the clock, the games and the seconds spent

    @property
    def _goal(self) -> Goal:
        return Goal(**self.tournament.settling or {})

    @property
    def _games_added(self) -> int:
        return sum(division.batch_games for division in self.tournament.divisions)

    def runs(self, division: Division, fixtures: Fixtures) -> Iterator[Run]:
        return self._schedule.runs(division, fixtures)

    def next_batches(self) -> Sequence[NewBatch]:
        goal, tournament = self._goal, self.tournament
        if (scheduled := self._schedule.next_batches()) or goal.stopped:
            return scheduled
        boards = self._count_games()
        if not self._began:
            self.note("The schedule is played. Settling the top places.")
            self._began = time.monotonic(), tournament.games, goal.spent
        podium = Podium(boards, goal.places, goal.margin)

        began, games_before, spent_before = self._began
        elapsed = time.monotonic() - began
        goal, room = replace(goal, spent=spent_before + elapsed), goal.cap - self._games_added
        if goal.seconds is not None:
            # Keep to what the time left allows, at the speed so far. The first round finds that speed.
            affordable = (goal.seconds - goal.spent) * (tournament.games - games_before) / (elapsed + 1e-9)
            room = min(room, max(LEAST_GAMES, int(affordable)))
        in_time = goal.seconds is None or goal.spent < goal.seconds
        batches = []
        for index, tables, deals in podium.next_round(room) if in_time else ():
            division = tournament.divisions[index]
            size = ceil(_BATCH_GAMES / (deals * division.players))
            batches += [
                NewBatch(division, tables[at : at + size], deals) for at in range(0, len(tables), size)
            ]
        if not batches:
            goal = replace(goal, stopped="settled" if podium.is_settled else "cap" if in_time else "time")
        tournament.settling = asdict(goal)
        return batches

    def _count_games(self) -> list[Board]:
        """Bring each division's board up to date with the stored games."""
        tournament = self.tournament
        self._boards = self._boards or [
            settling_board(each.game, each.players) for each in tournament.divisions
        ]
        out = [entrant.number for entrant in tournament.entrants if entrant.disqualified is not None]
        for board, division in zip(self._boards, tournament.divisions, strict=True):
            benched = [entrant.number for entrant in tournament.entrants if division.game in entrant.benched]
            board.set_field([bot for bot in division.bots if bot not in out], benched, out)
            for ids in division.game_ids.ranges():
                if ids.start > self._counted:
                    board.add(*sum_up(read_outcomes(self.database, tournament, ids)))
            board.rate()
        self._counted = tournament.games
        return self._boards

    def score(self) -> Scores:
        goal, names, schedule = self._goal, self.tournament.names, self._schedule
        if not (goal.stopped or self._games_added):  # until the schedule is played, nothing is judged
            whole = schedule.score()
            return replace(whole, detail=Settled(whole.detail, goal, 0, [], []))
        scheduled = schedule.ranked(schedule.score_divisions(rounds_only=True))
        whole, podium = (self._by_places if self.tournament.by_places else self._by_rating)(
            scheduled.divisions
        )
        before, after = (
            {(table.game, row.bot): row.rank for table in scores.overall for row in table.rows}
            for scores in (scheduled, whole)
        )

        def move(game: str | None, bot: int) -> tuple[str | None, str, int, int | None]:
            return game, names[bot], after[game, bot], before.get((game, bot))

        places = [
            Verdict(
                *move(game, place.bot),
                place.verdict,
                [names[bot] for bot in place.rivals if bot not in place.undecided],
                [names[bot] for bot in place.undecided],
            )
            for game, top in podium.items()
            for place in top
        ]
        moved = [Move(*move(*key)) for key, rank in after.items() if before.get(key) != rank]
        detail = Settled(whole.detail, goal, self._games_added, places, moved, self.tournament.by_places)
        return replace(whole, detail=detail)

    def _by_rating(self, scheduled: Divisions) -> tuple[Scores, Places]:
        """Take every rating and interval from the boards, so that they agree with the verdicts."""
        podium = Podium(self._count_games(), self._goal.places, self._goal.margin)
        parts = zip(self._schedule.score_divisions(), scheduled, podium.scores, strict=True)
        divisions = [(it, _rated_as(score, earlier, board)) for (it, score), (_, earlier), board in parts]
        return self._schedule.ranked(divisions), podium.places

    def _by_places(self, scheduled: Divisions) -> tuple[Scores, Places]:
        """Score it as the release that settled it did."""
        goal, whole = self._goal, self._schedule.score()
        contested = [it for it in self._count_games() if it.playing and len(it.playing) + len(it.benched) > 1]

        def top(table: OverallTable) -> list[Place]:
            boards = [board for board in contested if table.game in (None, board.game)]
            bots = [row.bot for row in table.rows]
            return judge_by_places(boards, bots, goal.places, goal.margin) if boards else []

        places = {table.game: top(table) for table in whole.overall}
        parts = zip(whole.divisions, scheduled, strict=True)
        divisions = [(it, _as_announced(score, earlier)) for (it, score), (_, earlier) in parts]
        overall = [judged(table, places[table.game]) for table in whole.overall]
        return replace(whole, divisions=divisions, overall=overall), places


@dataclass(frozen=True)
class Move:
    game: str | None
    bot: str
    rank: int
    rank_before: int | None  # from the schedule alone

    @property
    def label(self) -> str:
        return f"{self.bot} in {game_title(self.game)}" if self.game else self.bot


@dataclass(frozen=True)
class Verdict(Move):
    verdict: str
    level_with: list[str]
    open_with: list[str]

    def in_words(self) -> str:
        parts = []
        if self.open_with:
            parts.append(f"undecided against {listed(self.open_with)}")
        if self.level_with:
            parts.append(f"level with {listed(self.level_with)}")
        return "; ".join(parts) or "clear"


@dataclass(frozen=True)
class Settled(Detail):
    schedule: Detail
    goal: Goal
    games: int
    places: list[Verdict]
    moved: list[Move]
    by_places: bool = False

    panel = "settling.html"

    @property
    def outcome(self) -> str:
        goal, games = self.goal, counted(self.games, "more game")
        top = "first place" if goal.places == 1 else f"the top {goal.places} places"
        if goal.stopped is None:
            return f"Settling {top} is unfinished."
        if goal.stopped == "settled":
            return f"Settling {top} took {games}."
        limit = f"its cap of {counted(goal.cap, 'game')}" if goal.stopped == "cap" else "its time limit"
        return f"Settling {top} stopped at {limit}, after {games}."

    @property
    def meaning(self) -> str:
        """What the verdicts and the margin mean, in plain words."""
        margin = self.goal.margin
        lead = f"finishing ahead in {100 * (0.5 + margin):g} games out of 100"
        if self.by_places:
            return (
                f"Level means that two bots differ by less than the margin of {margin:g}, which is {lead},"
                " or that they split the divisions so that more games could not change their points."
            )
        return (
            f"Level means that two overall ratings are known to differ by less than {level_gap(margin):.1f}."
            f" That is the margin of {margin:g}: a lead of that size means {lead}. Settling looks at the"
            " results again and again, so every interval here is wider than usual, and a clear gap is larger."
        )

    def keys(self) -> Json:
        goal = self.goal
        asked = {"top": goal.places, "margin": goal.margin, "cap": goal.cap, "seconds": goal.seconds}
        found = {"places": list(map(asdict, self.places)), "moved": list(map(asdict, self.moved))}
        return {"settling": {**asked, "games": self.games, "stopped": goal.stopped, **found}}

    def legend(self) -> Iterator[str]:
        return self.schedule.legend()

    def remarks(self) -> Iterator[str | Table]:
        if self.places:
            rows = [(str(it.rank), it.label, str(it.rank_before), it.in_words()) for it in self.places]
            yield Table((">Rank", "Bot", ">Before", "Its place is"), rows, "Settling")
            yield self.meaning
        yield self.outcome
        if moved := [f"{it.label} ({it.rank_before} to {it.rank})" for it in self.moved]:
            yield f"It changed the rank of {listed(moved, 8)}."
        elif self.places:
            yield "It changed no rank."


def _rated_as(score: DivisionScore, scheduled: DivisionScore, board: DivisionScore) -> DivisionScore:
    """Give a division's score the ratings of its board. Swiss points still count only the rounds."""
    whole, earlier = ({row.bot: row for row in each.rows} for each in (score, scheduled))

    def merged(row: Row) -> Row:
        own = whole[row.bot]
        points = own if own.buchholz is None else earlier[row.bot]
        counts = {name: getattr(own, name) for name in ("games", "deals", "wins", "faults")}
        return replace(row, points=points.points, buchholz=points.buchholz, **counts)

    rows = tuple(map(merged, board.rows))
    return replace(score, rows=rows, round_points=scheduled.round_points, estimate=board.estimate)


def _as_announced(score: DivisionScore, scheduled: DivisionScore) -> DivisionScore:
    earlier, rows = {row.bot: row for row in scheduled.rows}, []
    for row in score.rows:
        was = earlier[row.bot]
        row = replace(row, points=was.points, buchholz=was.buchholz)
        rows.append(widened(row) if row.games > was.games else row)
    return replace(score, rows=tuple(rows), round_points=scheduled.round_points)
