"""The built-in card games, one folder each."""

# Named as a plugin's entry point would name them, so that the engine need know none.
BUILT_IN = {
    "steal-the-pile": "arena.games.steal:StealThePile",
    "pili-pili": "arena.games.pili:PiliPili",
}
