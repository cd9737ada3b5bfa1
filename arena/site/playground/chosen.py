"""What the reader has chosen: the game, its rules and the bots."""

import tempfile
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import msgspec

from arena.engine.game import Game
from arena.engine.registry import find_game
from arena.engine.values import Options
from arena.errors import UsageError
from arena.sandbox.failures import BotFault
from arena.site.playground.bots import Bot, Clock


class DraftFailed(Exception):
    """The draft could not be loaded."""

    def __init__(self, fault: BotFault, output: str) -> None:
        super().__init__(fault.message)
        self.fault, self.output = fault, output


class Setup(msgspec.Struct, frozen=True, kw_only=True):
    game: str
    options: dict[str, Any]
    players: int
    rival: str | None  # a house bot, or None for the draft
    code: str  # the draft
    seed: str
    clock: Clock

    def rules(self) -> tuple[Game, Options]:
        """Raises UsageError if they do not fit together."""
        game = find_game(self.game)
        game.check_players(self.players)
        return game, game.read_options(self.options)

    def load(self, name: str | None, seed: int) -> Bot:
        """A fresh copy of a house bot, or for None of the draft."""
        if name:
            bot = Bot(name, self.clock)
            bot.load(seed)
            return bot
        file = _draft_folder() / "bot.py"
        # Python would take a file of the same size and second for the one that it last compiled.
        Path(cache_from_source(str(file))).unlink(missing_ok=True)
        file.write_text(self.code, encoding="utf-8", errors="replace")
        bot = Bot("Your bot", self.clock, file)
        try:
            games = bot.load(seed).games
        except BotFault as fault:
            raise DraftFailed(fault, bot.words.get(0, "")) from None
        if self.game not in games:
            raise UsageError(f"Your bot does not play {find_game(self.game).title}: its GAMES leaves it out.")
        return bot


@cache
def _draft_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="draft-"))
