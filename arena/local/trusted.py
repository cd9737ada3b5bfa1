"""Games between bots that the caller trusts: no sandbox and no limits, for tuning and training."""

import os
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from cachetools import LRUCache

from arena.engine.chance import derive_seed, root_key
from arena.engine.game import Game
from arena.engine.record import Exported, Fixture, GameRecord, export, replay
from arena.engine.registry import find_game
from arena.engine.state import State, as_integer
from arena.engine.values import GameResult, Options
from arena.errors import UsageError
from arena.local.loading import LocalBot, load_entry, seeded
from arena.referee.game import Trusted, play
from arena.sources.find import BotName, find_bot
from arena.sources.house import HOUSE, house_bot
from arena.sources.names import name_key
from arena.sources.source import Entry

AnyBot = Callable[[Any], Any] | BotName
DatabasePath = str | os.PathLike[str] | None  # as in the store, which is slow to import

# By hash and copy, so that a loop over games imports a bot once.
_kept: LRUCache[tuple[str, int], LocalBot] = LRUCache(32)


def load_bot(path_or_name: BotName, *, db: DatabasePath = None) -> Callable[[Any], int]:
    """Load a bot into this process, with no sandbox, and return its `choose`.

    Each call makes a fresh copy, whose helper modules and data files are its own.

    Args:
        path_or_name: A file, folder or archive, a bot in ./bots, a version such as `ada@2`, or a house bot.
        db: The database in which to look up a version.

    Raises:
        ArenaError: If there is no such bot, or it cannot be loaded.
    """
    return load_entry(find_entry(path_or_name, db)).choose


def play_game(
    game: str,
    bots: Sequence[AnyBot],
    seed: int | str | None = None,
    options: Mapping[str, object] | None = None,
) -> dict[str, Any]:
    """Play one game in this process, with no sandbox, and return it as `arena export` would.

    Args:
        game: Its name, such as "pili-pili".
        bots: For each seat, a `choose` function or anything that `load_bot` takes. A bot that is named is
            loaded once, and keeps its globals from one call to the next.
        seed: Fixes the deal, which is that of `new_game`. It also seeds `random` and NumPy's global
            generator while the game lasts.
        options: Game options, such as `{"missions": "none"}`.

    Raises:
        ArenaError: If an argument is wrong. A bot's own exceptions reach the caller as they are.
    """
    rules = find_game(game)
    if isinstance(bots, (str, os.PathLike)) or not isinstance(bots, Iterable):
        raise UsageError(f"bots must be a list with one bot for each seat, not {bots!r}.")
    players = seat_bots(rules, bots)
    rules.check_players(len(players))
    chosen = rules.read_options({} if options is None else options)
    key = secrets.token_bytes(32) if seed is None else root_key(str(seed))
    with seeded(derive_seed(key, "random")):
        record = play_seated(rules, chosen, key, players)
    return export(record, key, "", rules, chosen, [player.name for player in players])


def state_at(record: Exported, move: int) -> State:
    """The true state of an exported game just before a move, hidden cards included.

    You may play on from it. Rounds that the real game never reached are dealt afresh.

    Args:
        record: A game from `read_games` or `play_game`.
        move: An index into its moves. The number of moves gives the final state.

    Raises:
        ArenaError: If it has no such move, or the record breaks the rules.
    """
    last = sum(1 for _ in replay(record)) - 1
    if as_integer(move) not in range(last + 1):
        raise UsageError(f"move must be a whole number from 0 to {last}, not {move!r}.")
    rules, players = find_game(record["game"]), len(record["seats"])
    options = rules.read_options(record["options"])
    shuffles = [rules.import_shuffle(shuffle) for shuffle in record["shuffles"]]
    further = rules.deal(root_key(b"".join(shuffles).hex()), players, options)
    state = rules.start(players, options, lambda n: shuffles[n] if n < len(shuffles) else further(n))
    for made in record["moves"][:move]:
        state.apply(made["move"])
    return state


class Seated(Trusted):
    """A function or a loaded bot, as a player."""

    def __init__(self, name: str, choose: Callable[[Any], Any], bot: LocalBot | None = None) -> None:
        super().__init__(choose)
        self.name, self._bot, self._seat = name, bot, 0

    def begin(self, seat: int, seed: int) -> None:
        self._seat = seat
        if self._bot:
            self._bot.begin(seed)

    def finish(self, state: State, places: tuple[int, ...], faulted: tuple[int, ...]) -> None:
        if self._bot and self._bot.game_over:
            seat, history = self._seat, state.view(self._seat).history
            self._bot.game_over(
                GameResult(state.game, state.players, seat, state.scores, places, faulted, history)
            )


def seat_bots(rules: Game, bots: Iterable[AnyBot], db: DatabasePath = None) -> list[Seated]:
    """A bot that is named twice gets two copies, as it would have two processes in a tournament."""
    players, copies = [], Counter[str]()
    for bot in bots:
        check_house_plays(rules, bot)
        if callable(bot):
            players.append(Seated(getattr(bot, "__name__", type(bot).__name__), bot))
        elif isinstance(bot, str) and bot in HOUSE:
            players.append(Seated(bot, house_bot(bot)))
        else:
            entry = find_entry(bot, db)
            copies[entry.source.sha256] += 1
            loaded = _copy_of(entry, copies[entry.source.sha256])
            players.append(Seated(entry.name, loaded.choose, loaded))
    return players


def check_house_plays(rules: Game, bot: AnyBot) -> None:
    if isinstance(bot, str) and name_key(bot) in HOUSE.keys() - {"random"} and not rules.built_in:
        raise UsageError(f"The house bot {bot} does not play {rules.title}. `stand-in` and `random` do.")


def play_seated(rules: Game, options: Options, key: bytes, players: Sequence[Seated]) -> GameRecord:
    return play(rules, options, Fixture(1, 1, 1, 1, tuple(range(len(players)))), key, players)


def find_entry(bot: BotName, db: DatabasePath = None) -> Entry:
    def lookup(name: str, number: int) -> Entry:
        from arena.store.versions import version_lookup  # SQLAlchemy is slow to import

        return version_lookup(db)(name, number)

    if not isinstance(bot, (str, os.PathLike)):
        raise UsageError(f"{bot!r} is not a function, a path or a bot's name.")
    return find_bot(bot, lookup)


def _copy_of(entry: Entry, copy: int) -> LocalBot:
    key = entry.source.sha256, copy
    if key not in _kept:
        _kept[key] = load_entry(entry)
    return _kept[key]
