"""Moodle's grading worksheet. Its words are in the teacher's language, so its shape has to say most.

The columns are the participant, any name and ids, the status, any group, the grade, the maximum, and dates.
"""

import re
from collections.abc import Callable, Sequence
from itertools import compress

from arena.entries.courses.headings import Columns, columns_of, place_of, plain

_PARTICIPANT = re.compile(r"(\D{2,40}?)\s*(\d{1,18})")
# What Moodle calls somebody whose name is hidden. Other languages are told by the worksheet's shape.
_PARTICIPANT_WORDS = (
    "participant participante partecipante teilnehmerin teilnehmer deelnemer uczestnik deltagare deltaker"
    " deltager osallistuja partaidea участник 参与者 參與者 参加者"
)
_STATUS = "status statut estado estatus stato estat статус 状态 狀態"
_GRADE = "grade bewertung note calificacion nota valutazione cijfer beoordeling оценка 成绩 評点"
_MAXIMUM = "maximumgrade bestwertung notemaximale calificacionmaxima notamaxima"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_DASH = re.compile(r"\s[-\u2013\u2014]\s")
_DATE = re.compile(r"\d{4}|\d:\d\d")


def is_participant_word(text: str) -> bool:
    return plain(text) in _PARTICIPANT_WORDS.split()


def participant_number(cell: str) -> str:
    """Read the 501 of `Participant 501`, or return an empty text."""
    match = _PARTICIPANT.fullmatch(cell.strip())
    return match[2] if match else ""


def unhidden(name: str, participant: str) -> str:
    """Drop the `Participant 501` of blind marking. Those who may see the name get `(Jane Doe)` after it."""
    match = re.fullmatch(rf"((\D+){participant_number(participant)})(?: \((.*)\))?", name)
    is_hidden = match and (plain(match[1]) == plain(participant) or is_participant_word(match[2]))
    return (match[3] or "") if match and is_hidden else name


def is_late(status: str) -> bool | None:
    """Whether a status holds a length of time, as in `Submitted for grading - 2 hours late`.

    One that follows a colon is how long nothing has been handed in, which says nothing of a bot sent by mail.
    """
    lengths = [part for part in _DASH.split(status) if re.search(r"\d", part) and not _DATE.search(part)]
    return None if any(":" in part for part in lengths) else bool(lengths)


def has_extension(status: str) -> bool:
    return bool(_DATE.search(status))


def worksheet_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Columns:
    """Find a worksheet's columns, given its first rows. For any other sheet there are none."""
    if 2 * sum(map(bool, header)) <= len(header):  # a title
        return {}
    if rows and not any(map(_PARTICIPANT.fullmatch, rows[0])):  # such as a row of units
        rows = rows[1:]
    cells = [[row[at] if at < len(row) else "" for row in rows] for at in range(len(header))]
    headings, known = list(map(plain, header)), columns_of(header)
    first = next((at for at in range(len(header)) if _is_participants(at, header, cells, known)), None)
    if first is None:
        return {}
    is_participant = [bool(_PARTICIPANT.fullmatch(cell)) for cell in cells[first]]
    cells = [list(compress(column, is_participant)) for column in cells]
    columns = columns_of([*header[:first], "", *header[first + 1 :]]) | {"moodle": first}

    def find(role: str, words: str, places: Sequence[int], fits: Callable[[list[str]], bool]) -> None:
        at = columns.get(role, place_of(headings, words))
        if at is None:
            at = next((at for at in places if at not in columns.values() and fits(cells[at])), None)
        if at is not None:
            columns[role] = at

    find("maximum", _MAXIMUM, _maximum_places(cells, first), bool)
    find("grade", _GRADE, [columns["maximum"] - 1] if "maximum" in columns else [], bool)
    find("status", _STATUS, [], bool)
    before = range(first + 1, columns.get("grade", 0))
    find("email", "", before, lambda own: _mostly(own, lambda cell: "@" in cell))
    if len(before) > 1 and not columns.keys() & {"first", "last"}:
        find("name", "", before[:1], lambda own: _are_names(own) or ("email" in columns and all(own)))
    remarked = [at for at in before if any(map(_DASH.search, cells[at]))]
    is_foreign = place_of(headings, _GRADE) is None  # in a known language, a status would have been found
    find("status", "", [*remarked, *(before if is_foreign else ())], lambda own: _mostly(own, _is_status))
    if "grade" in columns:
        # There is one date for the submission, and then one for the grade.
        dated = [at for at, it in enumerate(header) if at > columns["grade"] and _bracketed(it)]
        named = [at for at, it in enumerate(header) if plain(_bracketed(it)) == headings[columns["grade"]]]
        find("graded_at", "", named or dated[1:2], bool)
        find("submitted_at", "", dated[:1], bool)
    return columns


def _is_participants(at: int, header: Sequence[str], cells: list[list[str]], known: Columns) -> bool:
    match = _PARTICIPANT.fullmatch(cells[at][0]) if cells[at] else None
    if not match or _PARTICIPANT.fullmatch(header[at]):
        return False
    word, role = match[1], next((role for role, place in known.items() if place == at), "id")
    if role not in ("id", "identifier") or not _mostly(cells[at], lambda cell: cell.startswith(word)):
        return False
    if is_participant_word(word):
        return True
    if "github" in known or (len(word) < 5 and word.isascii()):  # such as the student number `s7001`
        return False
    return role == "identifier" or (not any(header[:at]) and bool(_maximum_places(cells, at)))


def _maximum_places(cells: list[list[str]], first: int) -> list[int]:
    """Those that hold one number throughout. If everybody has the same grade, the maximum follows it."""
    same = [
        at
        for at in range(first + 3, len(cells))
        if _NUMBER.fullmatch(cells[at][0]) and _mostly(cells[at], cells[at][0].__eq__)
    ]
    return [
        at
        for at in same
        if at + 1 not in same and _mostly(cells[at - 1], lambda it: not it or bool(_NUMBER.fullmatch(it)))
    ][-1:]


def _mostly(cells: Sequence[str], holds: Callable[[str], bool]) -> bool:
    """A few rows may be a total, or the headings again."""
    return sum(map(holds, cells)) * 2 > len(cells)


def _are_names(cells: Sequence[str]) -> bool:
    return len(set(cells)) * 4 > len(cells) * 3 and not any(map(_DASH.search, cells))


def _is_status(cell: str) -> bool:
    return bool(re.fullmatch(r"[^\d@]+", _DASH.split(cell)[0]))


def _bracketed(heading: str) -> str:
    match = re.search(r"\((.*)\)", heading[:80])
    return match[1] if match else ""
