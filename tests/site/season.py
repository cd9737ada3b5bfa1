"""The tournaments that the site's tests share, and ways to read their pages."""

import shlex
from dataclasses import dataclass, field
from html.parser import HTMLParser

from tests.desk import FIRST_LEGAL

ODD = "<script>alert(1)</script> \"#1\" 100% 'é'"  # a tournament
ODD_BOTS = ("<script>alert(2)", '<img src=x onerror="alert(3)">', "a b", "a#b", "a%20b", "Ада", "con")
SECRETS = ("SECRET_SOURCE", "SECRET_OUTPUT", "SECRET_ERROR", "SECRET_IMPORT")

CLUMSY = """
    import random

    # SECRET_SOURCE </pre><script>alert(4)</script>
    def choose(view):
        if random.random() < 0.03:
            print("SECRET" + "_OUTPUT </pre><script>alert(5)</script>")
            raise ValueError("SECRET" + "_ERROR </script><script>alert(6)</script>")
        return None if random.random() < 0.01 else view.legal[-1]
"""


def play_season(desk):
    desk.write("clumsy.py", CLUMSY)
    desk.write("broken.py", "raise ValueError('SECRET_IMPORT')")
    desk.write("odd/twin.py")
    desk.write("odd/pili-only.py", f"GAMES = ['pili-pili']\n{FIRST_LEGAL}")
    for name in ODD_BOTS:
        desk.write(f"odd/{name}.py")
    for arguments in (
        "greedy random clumsy.py broken.py --name spring --players 3 --deals 6 --seed spring-seed",
        f"odd --name {shlex.quote(ODD)} --format swiss --rounds 2 --players 2 --deals 1 --seed 1",
        "greedy random --name wide --game steal-the-pile --players 12 --deals 1 --seed 1",
        "greedy random --name hush --game pili-pili --players 2 --deals 1 --private",
    ):
        desk(f"run {arguments} --no-site --workers 1")
    desk("publish")


def files(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@dataclass
class Page(HTMLParser):
    """What a reader without JavaScript gets."""

    text: str = ""
    tags: list = field(default_factory=list)  # each with its attributes
    tables: dict = field(default_factory=dict)  # rows of cells' texts, by the label of the table's region

    @classmethod
    def at(cls, path):
        page = cls()
        page.feed(path.read_text(encoding="utf-8"))
        page.text = " ".join(page.text.split())
        return page

    def __post_init__(self):
        HTMLParser.__init__(self)
        self._rows, self._cell, self._in_script = [], None, False

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.append((tag, attributes))
        self._in_script = tag == "script"
        self.text += " " * (tag in ("dd", "dt", "td", "th"))
        if attributes.get("role") == "region":
            self._rows = self.tables[attributes["aria-label"]] = []
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th"):
            self._cell = ""

    def handle_endtag(self, tag):
        self._in_script = False
        if tag in ("td", "th"):
            self._rows[-1].append(" ".join(self._cell.split()))
            self._cell = None

    def handle_data(self, data):
        self.text += "" if self._in_script else data
        if self._cell is not None:
            self._cell += data

    @property
    def links(self):
        return [attrs[key] for _, attrs in self.tags for key in ("href", "src") if key in attrs]

    def column(self, table, header):
        head, *rows = self.tables[table]
        return [row[head.index(header)] for row in rows]
