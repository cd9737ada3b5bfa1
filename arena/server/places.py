"""Where a hosted competition keeps its things."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Places:
    db: Path
    ladder: str  # its name
    site: Path  # the static site, whose remembered choices the server's pages follow
    writes_site: bool

    @property
    def mirror(self) -> Path:
        """The pages of the organiser's tournaments, as the server shows them."""
        return Path(f"{self.db}-pages", "site")

    def lock(self, holder: str) -> Path:
        return Path(f"{self.db.resolve()}-{holder}.lock")
