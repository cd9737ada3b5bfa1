"""Who plays whom, and in which seats. Bots are entrants' numbers, and `None` is a stand-in."""

from arena.schedule.designs import Design, round_robin
from arena.schedule.rotations import seating
from arena.schedule.swiss import Seating, default_rounds, swiss_round, swiss_table_count

__all__ = [
    "Design",
    "Seating",
    "default_rounds",
    "round_robin",
    "seating",
    "swiss_round",
    "swiss_table_count",
]
