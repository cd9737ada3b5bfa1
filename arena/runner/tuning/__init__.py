"""`arena tune`: searching for better values of a bot's constants, and proving them in a duel."""
