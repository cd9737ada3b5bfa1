"""Format 2: hosting."""


def upgrade() -> None:
    pass
