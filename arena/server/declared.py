"""The settings of `serve`, beyond those that it shares with `ladder`."""

from arena.settings.declared import Setting
from arena.tournaments.ladder.declared import LADDER

HOST = Setting("host", "text", "ADDRESS", "Where to listen.", "127.0.0.1")
PORT = Setting("port", "count", "N", "The port, or 0 for any that is free.", "8000", 0, 65535)
URL = Setting("url", "text", "BASE", "The address that people use, if it is a proxy's.", "where it listens")
JOIN_CODE = Setting(
    "join_code", "text", "CODE", "Let anybody who knows this code join. Also ARENA_JOIN_CODE."
)
UPLOADS_PER_DAY = Setting("uploads_per_day", "count", "N", "For each author.", "50", 1, 100_000)
DEADLINE = Setting("deadline", "text", "TIME", "Of uploads, such as '2027-05-01 18:00 Europe/Rome'.", "none")
STORAGE = Setting("storage", "count", "MB", "For all of one author's versions.", "200", 1, 1 << 20)
WHEEL = Setting("wheel", "path", "FILE.whl", "A wheel of Card Arena to offer to authors.")

SERVE = (HOST, PORT, URL, JOIN_CODE, UPLOADS_PER_DAY, DEADLINE, STORAGE, WHEEL, *LADDER)
