"""The default limits of a bot. They stand alone, as `arena --help` and a bot's own process both read them."""

MOVE_TIME = 1.0  # CPU seconds
TIME_BANK = 2.0
IMPORT_TIME = 20.0
MEMORY = 1024  # megabytes
