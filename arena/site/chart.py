"""Where to draw a bot's ratings over time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby

from arena.site.formats import Axis, day
from arena.store.ladder import Point

LEFT, RIGHT, TOP, BOTTOM = 40, 310, 18, 146  # the edges of the plot, as the template has them
_MOST_POINTS = 200
_LABEL_WIDTH = 24


@dataclass(frozen=True)
class Stretch:
    """One version's time on the ladder. Lines and bands are the `points` of SVG shapes."""

    version: int
    line: str
    band: str
    start: float
    has_label: bool  # false if there is no room


@dataclass(frozen=True)
class Chart:
    title: str
    stretches: list[Stretch]
    ticks: list[tuple[float, float]]  # each a rating, and its height
    first: str  # the times at the two ends
    last: str
    summary: str


def charts(history: Sequence[Point]) -> list[Chart]:
    """One for each division, all on one scale of ratings."""
    if not history:
        return []
    # A version's first interval is wide, and would flatten all that follows.
    axis = Axis.around([1500, *(point.rating + offset for point in history for offset in (-25, 25))])
    return [
        _chart(title, list(points), axis) for title, points in groupby(history, lambda each: each.division)
    ]


def _chart(title: str, points: list[Point], axis: Axis) -> Chart:
    points = _thinned(points)

    def y(rating: float) -> float:
        share = (min(max(rating, axis.low), axis.high) - axis.low) / (axis.high - axis.low)
        return round(BOTTOM - share * (BOTTOM - TOP), 1)

    xs = _spread([point.at for point in points])
    stretches, labelled = [], -_LABEL_WIDTH * 1.0
    for version, group in groupby(range(len(points)), lambda index: points[index].version):
        indexes = list(group)
        # Each rating holds until the next, so a version reaches to where its successor starts.
        own = [(xs[index], points[index]) for index in indexes] + [(xs[indexes[-1] + 1], points[indexes[-1]])]
        band = [(x, y(point.high)) for x, point in own] + [(x, y(point.low)) for x, point in reversed(own)]
        line = [(x, y(point.rating)) for x, point in own]
        has_label = own[0][0] - labelled >= _LABEL_WIDTH and own[0][0] < RIGHT - _LABEL_WIDTH / 2
        labelled = own[0][0] if has_label else labelled
        stretches.append(Stretch(version, _path(line), _path(band), own[0][0], has_label))
    first, last = points[0], points[-1]
    summary = (
        f"{title}: from {first.rating:.0f} with version {first.version} on {day(first.at)},"
        f" to {last.rating:.0f} with version {last.version} on {day(last.at)}."
    )
    one_day = first.at.date() == last.at.date()
    ends = (f"{day(at)}, {at:%H:%M}" if one_day else day(at) for at in (first.at, last.at))
    return Chart(title, stretches, [(tick, y(tick)) for tick in axis.ticks], next(ends), next(ends), summary)


def _thinned(points: list[Point]) -> list[Point]:
    step = -(-len(points) // _MOST_POINTS)
    return points[::-step][::-1]


def _spread(times: Sequence[datetime]) -> list[float]:
    """A place for each time, and one more for the right edge.

    A version is rated within minutes and may then rest for weeks. So half of the width goes by time, and half
    in equal steps.
    """
    span = (times[-1] - times[0]).total_seconds()
    shares = [
        (
            index / len(times)
            + ((time - times[0]).total_seconds() / span * 0.9 if span else index / len(times))
        )
        / 2
        for index, time in enumerate(times)
    ]
    return [round(LEFT + share * (RIGHT - LEFT), 1) for share in (*shares, 1)]


def _path(points: Sequence[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)
