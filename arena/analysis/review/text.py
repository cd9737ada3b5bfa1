"""A review in words, for the terminal, a text file and a page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from arena.text import counted

Row = Mapping[str, Any]

METHOD = (
    "A cost is the score that a better move would have gained. Each move is tried in random deals that agree"
    " with what the bot had seen, whatever its rivals' moves suggest. An exact cost is from a position for"
    " two with nothing hidden, if both then play perfectly."
)
_MISSIONS_SHOWN = 5


class Part(NamedTuple):
    """What a review holds on one card game."""

    game: Row
    phases: list[Row]
    missions: list[Row]
    worst: list[Row]


def parts(review: Row) -> Iterator[Part]:
    for game in review["games"]:
        rows = (
            [row for row in review[key] if row["game"] == game["game"]]
            for key in ("phases", "missions", "worst")
        )
        yield Part(game, *rows)


def figure(value: float) -> str:
    return f"{value:z.2f}"


def games_reviewed(game: Row) -> str:
    played = counted(game["played"], "game")
    return f"{game['reviewed']:,} of {played}" if game["reviewed"] < game["played"] else played


def interval(row: Row) -> str:
    return "" if row["low"] is None else f"{row['low']:z.2f} to {row['high']:z.2f}"


def summarise(review: Row) -> Iterator[str]:
    """What the figures show, in the order in which an author should act on it."""
    for game, phases, missions, _ in parts(review):
        title, units = game["title"], f"{game['unit']}s"
        if game["faulted"]:
            yield (
                f"{title}: it faulted in {game['faulted']:,} of {counted(game['reviewed'], 'game')}, and a"
                " fault puts it last whatever its moves. Mend that first."
            )
        if not phases:
            continue
        if clear := [row for row in phases if (row["low"] or 0) > 0]:
            most = clear[0]
            yield (
                f"{title}: its decisions cost {game['cost']:z.2f} {units} a game."
                + f" The costliest phase is {most['phase']}, at {most['cost']:.2f}." * (len(phases) > 1)
            )
        else:
            yield f"{title}: no phase has a clear cost in {counted(game['reviewed'], 'game')}."
        for row in review["habits"]:
            if row["game"] == game["game"]:
                yield (
                    f"{title}: it {row['words']}. It did so at a cost in {row['decisions']:,} of"
                    f" {counted(row['chances'], 'decision')}, and erred the other way in {row['opposite']:,}."
                    f" That costs {row['cost']:.2f} {units} a game."
                )
        for row in missions:
            if row["stands_out"]:
                yield (
                    f"{title}: the Mission {row['effect']} stands out. It costs {row['per_round']:.2f}"
                    f" {units} a round, against {row['elsewhere']:z.2f} under the others."
                )


def review_lines(review: Row) -> Iterator[str]:
    yield from review["summary"] or [f"{review['bot']} has no games to review."]
    for game, phases, missions, worst in parts(review):
        yield f"\n{review['bot']} in {game['title']}: {games_reviewed(game)}, costs in {game['unit']}s"
        yield from _table(
            ("Phase", "Decisions", "Cost a game", "95% interval"),
            [(row["phase"], f"{row['decisions']:,}", figure(row["cost"]), interval(row)) for row in phases],
        )
        shown = [row for place, row in enumerate(missions) if place < _MISSIONS_SHOWN or row["stands_out"]]
        yield from _table(
            ("Costliest Missions", "Rounds", "Cost a round", "Cost a game", "95% interval"),
            [
                (
                    row["effect"],
                    f"{row['rounds']:,}",
                    figure(row["per_round"]),
                    figure(row["cost"]),
                    interval(row),
                )
                for row in shown
            ],
        )
        if worst:
            yield "\nWorst moves"
        for row in worst:
            yield f"{row['cost']:6.2f}  Game {row['id']}, move {row['at']} {mistake(review, row)}"
            yield from (f"{'':6}  {row[command]}" for command in ("debug", "watch"))
    if review["games"]:
        yield "\n" + " ".join([METHOD, *(game["policy"] for game in review["games"])])


def mistake(review: Row, row: Row) -> str:
    """A worst move in words. A server may have stored its review before there were habits or exact costs."""
    setting = ", ".join(filter(None, [row["phase"], row["effect"]]))
    hand = f"holding {' '.join(row['hand'])}, " * bool(row["hand"])
    sure = "The cost is exact." if row.get("exact") else f"The cost may be {interval(row)}."
    habits = [
        f" Here it {habit['words']}."
        for habit in review.get("habits", ())
        if habit["game"] == row["game"] and habit["habit"] in row["habits"]
    ]
    choice = f"it chose {row['move_name']}, and {row['better_name']} was better."
    return f"({setting}): {hand}{choice}{''.join(habits[:1])} {sure}"


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if not rows:
        return
    first, *rest = (max(map(len, column)) for column in zip(headers, *rows, strict=True))
    yield ""
    for name, *figures in (headers, *rows):
        yield "   ".join([name.ljust(first), *map(str.rjust, figures, rest)])
