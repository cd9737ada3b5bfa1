"""Made-up games for the scoring tests."""

from random import Random

from arena.schedule import round_robin, seating
from arena.scoring import Outcome, score_division


def played(bots, seats, deals, score):
    """A round robin as a list of deals, where `score(bot, seat, deal)` is higher for a better place."""
    return [
        [game(number, deal, seating(table, seats, deal, turn), score) for turn in range(seats)]
        for number, table in enumerate(round_robin(bots, seats).tables, 1)
        for deal in range(1, deals + 1)
    ]


def game(table, deal, seats, score):
    scores = [score(bot, seat, deal) for seat, bot in enumerate(seats)]
    return Outcome(
        1, table, deal, seats, tuple(1 + sum(other > own for other in scores) for own in scores), ()
    )


def stream(deals):
    return (outcome for deal in deals for outcome in deal)


def dice(seed, skill=0.3):
    """Scores with many ties, in which a bot with a higher number tends to do better."""
    rng = Random(seed)
    return lambda bot, seat, deal: int(4 * rng.random() + skill * (bot or 0))


def by_bot(table):
    return {row.bot: row for row in table.rows}


def divisions_of(bots, seed):
    """Two scored divisions of one card game. A seed gives the same games, whatever the bots' numbers."""
    divisions = []
    for seats in (2, 3):
        games = stream(played(range(len(bots)), seats, 3, dice(seed)))
        numbered = (game._replace(seats=tuple(bots[bot] for bot in game.seats)) for game in games)
        divisions.append(("a", score_division(numbered, bots)))
    return divisions
