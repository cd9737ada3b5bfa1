"""Pili Pili, for 2 to 8 players."""

from arena.engine.state import Game, Option
from arena.games.pili.deal import SHUFFLE_SIZE, PiliDeal, export_shuffle, import_shuffle
from arena.games.pili.missions import DECKS
from arena.games.pili.rules import PiliState
from arena.games.pili.view import PiliView

GAME = Game(
    name=PiliView.game,
    title="Pili Pili",
    rules_version=1,
    players=range(2, 9),
    options={"missions": Option("all", tuple(DECKS)), "limit": Option(7, range(1, 51))},
    view_type=PiliView,
    deal=lambda key, players, options: PiliDeal(key, options["missions"]),
    start=PiliState,
    shuffle_size=lambda players: SHUFFLE_SIZE,
    export_shuffle=export_shuffle,
    import_shuffle=import_shuffle,
)
