"""A CSV file of people, as a spreadsheet or a course system saves it. A cell can be changed in place."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from arena.entries.courses.headings import Columns, columns_of
from arena.entries.courses.worksheet import worksheet_columns
from arena.errors import UsageError
from arena.files import encoding_of

_MAX_MEGABYTES = 20
_MAX_ROWS = 100_000  # with any that repeat a student
_HEADER_WITHIN = 30  # rows
_DELIMITERS = ",;\t|"
_BOM = "\N{BYTE ORDER MARK}"

NAMING = frozenset({"name", "first", "last", "github", "alias", "moodle"})  # roles that can make a roster
_IDS = frozenset({"id", "sis", "canvas", "login", "email", "identifier", "anonymous"})


class Record(NamedTuple):
    line: int
    cells: list[str]
    start: int  # its place in the text
    end: int

    def cell(self, at: int | None) -> str:
        """Read a cell with plain digits, brackets and spaces. One that is not there is empty."""
        text = self.cells[at] if at is not None and at < len(self.cells) else ""
        return unicodedata.normalize("NFKC", text).strip()


@dataclass(frozen=True)
class Sheet:
    path: Path
    text: str  # with its byte order mark and line ends
    codec: str
    delimiter: str
    header: Record
    records: list[Record]  # those below the headings that are not empty
    columns: Columns

    def changed(self, changes: Mapping[int, Mapping[int, str]]) -> bytes:
        """Return the file with new texts in some cells, which are given by line and then by column."""
        pieces, done = [], 0
        for record in (self.header, *self.records):
            if changes.get(record.line):
                pieces += [self.text[done : record.start], self._rewritten(record, changes[record.line])]
                done = record.end
        return "".join([*pieces, self.text[done:]]).encode(self.codec, errors="replace")

    def _rewritten(self, record: Record, texts: Mapping[int, str]) -> str:
        whole = self.text[record.start : record.end]
        line, mark = whole.rstrip("\r\n"), re.escape(self.delimiter)
        lead = _BOM if self.delimiter == "\t" else f"{_BOM} "
        cells = re.findall(rf'((?:[{lead}]*+"(?:[^"]|"")*+")?[^{mark}]*){mark}', line + self.delimiter)
        cells += [""] * (max(*texts, len(self.header.cells) - 1) + 1 - len(cells))
        for at, text in texts.items():
            is_quoted = cells[at].lstrip().startswith('"') or re.search(f'[{mark}"]', text)
            cells[at] = '"{}"'.format(text.replace('"', '""')) if is_quoted else text
        return self.delimiter.join(cells) + whole[len(line) :]


def read_sheet(path: Path, what: str) -> Sheet:
    """Read a sheet, and find its headings. `what` is what errors call it, such as "roster"."""
    text, codec = _read_text(path, what)
    try:
        delimiter, at, columns = _find_header(text, path, what)
        header, *records = islice(_records(text, delimiter), at, at + _MAX_ROWS + 2)
    except csv.Error as error:
        raise UsageError(f"{path} is not a readable CSV file ({error}).") from None
    if len(records) > _MAX_ROWS:
        raise UsageError(f"The {what} {path} has more than {_MAX_ROWS:,} rows.")
    return Sheet(path, text, codec, delimiter, header, records, columns)


def no_names(path: Path, what: str) -> UsageError:
    return UsageError(
        f"The {what} {path} has no name column. Its first row must be headings, such as: name,id,alias."
    )


def _read_text(path: Path, what: str) -> tuple[str, str]:
    """Return the text, and a codec that turns it back into the same bytes."""
    try:
        with path.open("rb") as file:
            data = file.read((_MAX_MEGABYTES << 20) + 1)
    except OSError as error:
        raise UsageError(f"The {what} {path} cannot be read: {error.strerror}.") from None
    if len(data) > _MAX_MEGABYTES << 20:
        raise UsageError(f"The {what} {path} is larger than {_MAX_MEGABYTES} MB.")
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"The {what} {path} is a workbook. Save it as CSV UTF-8.")
    codec = encoding_of(data).removesuffix("-sig")
    if codec == "utf-16":
        codec += "-be" if data.startswith(codecs.BOM_UTF16_BE) else "-le"
    try:
        return data.decode(codec), codec
    except UnicodeDecodeError:
        raise UsageError(
            f"The {what} {path} is in an encoding that cannot be told. Save it as CSV UTF-8."
        ) from None


def _records(text: str, delimiter: str) -> Iterator[Record]:
    start = end = 0

    def lines() -> Iterator[str]:
        nonlocal end
        for line in io.StringIO(text.rstrip("\0\x1a"), newline=""):
            end += len(line)
            yield unicodedata.normalize("NFC", line.replace(_BOM, ""))

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=delimiter != "\t")
    number = 1
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield Record(number, cells, start, end)
        number, start = reader.line_num + 1, end


def _find_header(text: str, path: Path, what: str) -> tuple[str, int, Columns]:
    """Find the row with the most known headings, under any delimiter."""
    found = []
    for delimiter in _DELIMITERS:
        first = islice(_records(text[: 1 << 16], delimiter), 2 * _HEADER_WITHIN)
        rows = [list(map(record.cell, range(len(record.cells)))) for record in first]
        for at, row in enumerate(rows[:_HEADER_WITHIN]):
            columns = worksheet_columns(row, rows[at + 1 :]) or columns_of(row)
            if columns.keys() & (NAMING | _IDS):
                found.append(((len(columns), len(row), -at), (delimiter, at, columns)))
    if not found:
        raise no_names(path, what)
    return max(found, key=lambda each: each[0])[1]
