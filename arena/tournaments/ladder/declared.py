"""The settings of `arena ladder`. This module imports next to nothing, because `arena --help` reads it."""

from dataclasses import replace

from arena.settings import declared
from arena.settings.declared import Setting

DEFAULT_NAME, DEFAULT_PRECISION, DEFAULT_BUDGET = "ladder", 30.0, 300.0

NAME = Setting("name", "text", "TEXT", "The ladder's name.", DEFAULT_NAME)
PRECISION = Setting(
    "precision",
    "number",
    "ELO",
    "Rest once every rating is known to within this, either way.",
    f"as last time, or {DEFAULT_PRECISION:g}",
    1,
    1000,
)
BUDGET = replace(
    declared.DURATION,
    name="budget",
    help="Stop seeking games for a version once it has used this much time.",
    default=f"as last time, or {DEFAULT_BUDGET / 60:g}m",
    flag=None,
)
PRIVATE = replace(declared.PRIVATE, default="as last time, or public")

# `serve` takes these too.
LADDER = (NAME, PRECISION, BUDGET, *declared.SHARED)
ONE_OFF = (declared.DURATION, declared.SEED, PRIVATE, *LADDER)
