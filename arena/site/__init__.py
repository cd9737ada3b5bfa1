from collections.abc import Sequence
from pathlib import Path


def check_folder(site: Path, db: Path) -> None:
    pass


def publish(db: Path, names: Sequence[str], site: Path, *, front: str | None = None) -> Path:
    return site / "index.html"
