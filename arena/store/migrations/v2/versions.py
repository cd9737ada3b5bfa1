"""Format 2: versions."""


def upgrade() -> None:
    pass
