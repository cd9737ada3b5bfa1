"""Format 2: results."""


def upgrade() -> None:
    pass
