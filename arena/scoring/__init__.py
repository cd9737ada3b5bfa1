"""Points, ratings and how sure they are. Bots are entrants' numbers, and `None` is a stand-in."""

from arena.engine.record import Outcome
from arena.scoring.comparisons import shares
from arena.scoring.division import DivisionScore, Row, score_division
from arena.scoring.head_to_head import HeadToHead, Meeting
from arena.scoring.overall_table import OverallRow, OverallTable, overall
from arena.scoring.sequential import SequentialTest
from arena.scoring.swiss import swiss_points

__all__ = [
    "DivisionScore",
    "HeadToHead",
    "Meeting",
    "Outcome",
    "OverallRow",
    "OverallTable",
    "Row",
    "SequentialTest",
    "overall",
    "score_division",
    "shares",
    "swiss_points",
]
