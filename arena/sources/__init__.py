"""Reading a bot's files, from a path or from bytes."""
