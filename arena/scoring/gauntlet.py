"""Scoring a gauntlet. An entrant's figures come from its own games alone, so no classmate can move them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, log, sqrt

import numpy as np

from arena.engine.record import Outcome
from arena.scoring.bradley_terry import ELO_PER_STRENGTH, MEAN_RATING
from arena.scoring.division import BENCHED, UNPLAYED, DivisionScore, Row, described, plain_row
from arena.scoring.overall_table import OverallRow, OverallTable
from arena.scoring.ranks import shared_ranks
from arena.scoring.student import t_95
from arena.scoring.tally import Floats, Tally


@dataclass(frozen=True, eq=False)
class Share:
    """How often a bot finished ahead of the references, and how sure that is."""

    mean: float
    residuals: Floats  # By deal. Their squares add up to the variance of the mean.
    deals: float  # The number of equally weighted deals that would be as good.
    games: int

    @classmethod
    def of(cls, halves: Floats, placings: Floats, games: int) -> "Share":
        """From sums by table and deal. This is a ratio estimator, with each table as a stratum."""
        total = placings.sum()
        if not total:
            return cls(0.0, np.zeros(placings.size), inf, 0)
        taken, deals = halves / 2, int(np.count_nonzero(placings))
        if placings.shape[1] == 1:  # One deal shows no spread within a table.
            taken, placings = taken.T, placings.T
        expected = taken.sum(axis=1, keepdims=True) / np.maximum(placings.sum(axis=1, keepdims=True), 1)
        size = placings.shape[1]
        residuals = (taken - expected * placings) / total * sqrt(size / max(size - 1, 1))
        return cls(float(taken.sum() / total), residuals.ravel(), deals, games)

    @classmethod
    def mixed(cls, parts: Sequence[tuple[float, "Share"]]) -> "Share":
        """The weighted mean of shares from different deals."""
        total = sum(weight for weight, _ in parts)
        spread = sum((weight / total) ** 2 / share.deals for weight, share in parts)
        return cls(
            sum(weight * share.mean for weight, share in parts) / total,
            np.concatenate([weight / total * share.residuals for weight, share in parts]),
            1 / spread if spread else inf,
            sum(share.games for _, share in parts),
        )

    @property
    def critical(self) -> float:
        return t_95(max(round(min(self.deals, 1e9)) - 1, 1))

    @property
    def least_variance(self) -> float:
        """That of half a deal. Few deals, or nothing but ties, must not look certain."""
        return (0.5 / self.deals) ** 2

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval, for the number of coin tosses that would have this share's variance."""
        if not self.games:
            return 0.0, 0.0
        toss = self.mean * (1 - self.mean)
        variance = max(float(self.residuals @ self.residuals), self.least_variance)
        tosses = max(self.deals, toss / variance) if self.deals > 1 else 1
        pull = self.critical**2 / tosses
        centre, reach = self.mean + pull / 2, sqrt(pull * toss + pull**2 / 4)
        return max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull))

    @property
    def ratings(self) -> tuple[float, ...]:
        """The performance rating against references that count as 1500, and its interval.

        One more game, a tie, keeps the rating of an unbeaten bot finite.
        """
        shrunk = [(share * self.games + 0.5) / (self.games + 1) for share in (self.mean, *self.interval)]
        return tuple(round(MEAN_RATING + ELO_PER_STRENGTH * log(share / (1 - share)), 3) for share in shrunk)


@dataclass(frozen=True)
class Grade:
    """An entrant's share against all the references, and against each by roster number."""

    share: Share
    against: Mapping[int, Share]

    @classmethod
    def mixed(cls, parts: Sequence[tuple[float, "Grade"]]) -> "Grade":
        references = sorted({bot for _, grade in parts for bot in grade.against})
        return cls(
            Share.mixed([(weight, grade.share) for weight, grade in parts]),
            {
                bot: Share.mixed([(weight, it.against[bot]) for weight, it in parts if bot in it.against])
                for bot in references
            },
        )


def unentered(tables: int, deals: int) -> Grade:
    """For a division that a bot does not play, which counts as a share of 0."""
    return Grade(Share(0.0, np.zeros(tables * deals), inf, 0), {})


def score_gauntlet(
    games: Mapping[int, Iterable[Outcome]],
    references: Sequence[int],
    deals: int,
    benched: Collection[int] = (),
) -> tuple[DivisionScore, dict[int, Grade]]:
    """Score one division from each entrant's games: `deals` deals at one table for each reference.

    An entrant has a grade and a rating only once all its games are played.
    """
    bots = sorted([*games, *references])
    grades: dict[int, Grade] = {}
    tally = Tally(_graded(games, references, deals, grades), bots)
    shares = {bot: grade.share for bot, grade in grades.items() if bot not in benched}
    merits = {bot: BENCHED if bot in benched else UNPLAYED for bot in sorted(games)}
    ranks = shared_ranks(merits | {bot: share.mean for bot, share in shares.items()})
    close = _too_close(shares, ranks)
    indexes = {bot: index for index, bot in enumerate(bots)}

    def row(bot: int) -> Row:
        rating, low, high = shares[bot].ratings if bot in shares else (None, None, None)
        return plain_row(
            tally,
            indexes[bot],
            bot=bot,
            rank=ranks[bot],
            points=grades[bot].share.mean if bot in grades else 0.0,
            rating=rating,
            low=low,
            high=high,
            deals=len(references) * deals * (bot in grades),
            benched=bot in benched,
            buchholz=None,
            close_to=close.get(bot, ()),
        )

    return described(tally, bots, tuple(map(row, sorted(ranks, key=ranks.__getitem__)))), grades


def overall_table(game: str | None, grades: Mapping[int, Grade]) -> OverallTable:
    shares = {bot: grade.share for bot, grade in grades.items()}
    ranks = shared_ranks({bot: round(share.mean, 12) for bot, share in shares.items()})
    close = _too_close(shares, ranks)
    rows = (
        OverallRow(bot, ranks[bot], shares[bot].mean, *shares[bot].interval, close[bot])
        for bot in sorted(ranks, key=ranks.__getitem__)
    )
    return OverallTable(game, tuple(rows))


def _graded(
    games: Mapping[int, Iterable[Outcome]], references: Sequence[int], deals: int, grades: dict[int, Grade]
) -> Iterator[Outcome]:
    """Pass the games on for a tally, and fill `grades` on the way."""
    indexes = {bot: index for index, bot in enumerate(references)}
    tables = len(references)
    for bot, outcomes in games.items():
        halves, placings = np.zeros((2, len(references), tables, deals))
        played = whole = 0
        for game in outcomes:
            own = game.seats.index(bot)
            played, whole = played + 1, tables * deals * len(game.seats)
            for seat, other in enumerate(game.seats):
                if other in indexes and seat not in game.absent:
                    at = indexes[other], game.table - 1, game.deal - 1
                    halves[at] += (game.places[own] < game.places[seat]) + (
                        game.places[own] <= game.places[seat]
                    )
                    placings[at] += 1
            # The entrant's forfeits are losses, as here they favour nobody. Its number keeps its deals apart.
            yield game._replace(swiss_round=bot, absent=tuple(seat for seat in game.absent if seat != own))
        if played and played == whole:
            against = {
                other: Share.of(halves[index], placings[index], played) for other, index in indexes.items()
            }
            grades[bot] = Grade(Share.of(halves.sum(axis=0), placings.sum(axis=0), played), against)


def _too_close(shares: Mapping[int, Share], ranks: Mapping[int, int]) -> dict[int, tuple[int, ...]]:
    """For each bot, in order of rank, those that a paired t-test over the deals cannot tell from it."""
    bots = sorted(shares, key=ranks.__getitem__)
    if not bots:
        return {}
    means, criticals, floors = np.array(
        [(shares[bot].mean, shares[bot].critical, shares[bot].least_variance) for bot in bots]
    ).T
    residuals = np.array([shares[bot].residuals for bot in bots])
    squares = (residuals**2).sum(axis=1)
    close = {}
    for index, bot in enumerate(bots):
        variances = squares + squares[index] - 2 * residuals @ residuals[index]
        errors = np.sqrt(np.maximum(variances, np.maximum(floors, floors[index])))
        near = np.abs(means - means[index]) <= np.maximum(criticals, criticals[index]) * errors
        close[bot] = tuple(bots[other] for other in np.flatnonzero(near).tolist() if other != index)
    return close
