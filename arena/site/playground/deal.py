"""A stored game's deal, carried from its replay to the playground in an address."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from copy import copy
from urllib.parse import urlencode

from arena.engine.game import Game
from arena.engine.record import Exported, seat_names
from arena.engine.registry import find_game
from arena.engine.state import Deal
from arena.engine.values import Options
from arena.errors import UsageError

_MOST_ROUNDS = 40  # so that the address stays within what a proxy takes


def deal_query(record: Exported) -> str:
    """The query for play.html. A page opened from a disk could not fetch the game's export."""
    game = find_game(record["game"])
    shuffles = b"".join(map(game.import_shuffle, record["shuffles"][:_MOST_ROUNDS]))
    seats = list(zip(seat_names(record["seats"]), record["scores"], strict=True))
    return urlencode(
        {
            "game": game.name,
            "options": json.dumps(dict(record["options"]), separators=(",", ":")),
            "seats": json.dumps(seats, separators=(",", ":")),
            "deal": urlsafe_b64encode(shuffles).decode().rstrip("="),
        }
    )


def dealing(game: Game, players: int, deal: str) -> Game:
    """The game, with its first shuffles fixed by a query's `deal`. Any later round is dealt afresh."""
    try:
        fixed = game.split_shuffles(urlsafe_b64decode(f"{deal}=="), players)
        if not fixed or len(fixed[-1]) != game.shuffle_size(players):
            raise ValueError("it is cut short")
        for shuffle in fixed:
            game.import_shuffle(game.export_shuffle(shuffle))
    except (ValueError, IndexError):
        raise UsageError("The deal in this address is damaged. Follow the replay's link again.") from None
    return _with_shuffles(game, fixed)


def _with_shuffles(game: Game, fixed: Sequence[bytes]) -> Game:
    def deal(key: bytes, players: int, options: Options) -> Deal:
        further = game.deal(key, players, options)
        return lambda number: fixed[number] if number < len(fixed) else further(number)

    twin = copy(game)
    twin.deal = deal  # type: ignore[method-assign]
    return twin
