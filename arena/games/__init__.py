"""The built-in card games, one folder each."""
