"""Format 2: words."""


def upgrade() -> None:
    pass
