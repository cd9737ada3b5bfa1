"""Classroom 50 and GitHub Classroom: a folder of repositories, each called `ASSIGNMENT-USERNAME`."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from arena.entries.courses.headings import plain
from arena.entries.courses.sheet import read_sheet
from arena.entries.courses.systems.base import HandInFiles, Listing, System, readable
from arena.entries.people import Person, squashed
from arena.errors import UsageError
from arena.observer import Note
from arena.sources.layout import Files

FOLDER = re.compile(r"(?P<assignment>.+)_submissions_[\dT_:.Z -]+(?: \(\d+\))?")
_SCORES = "scores.csv"


def _find(listing: Listing) -> Iterator[HandInFiles]:
    """Find the repositories of Classroom 50. Those of GitHub Classroom are read as any folder of entries."""
    folders = [path for path in listing.paths if path.is_dir() or path.name in listing.refused]
    scores = _read_scores(listing.folder / _SCORES) if listing.folder / _SCORES in listing.paths else {}
    match = FOLDER.fullmatch(listing.folder.resolve().name)
    prefix = f"{match['assignment']}-" if match else _likeliest_prefix([it.name for it in folders], scores)
    repositories = {
        path: readable(path.name[len(prefix) :])
        for path in folders
        if prefix and path.name.casefold().startswith(prefix.casefold())
    }
    # A group has one member's repository, and the others' rows repeat that member's.
    owners, partners = {user.casefold() for user in repositories.values()}, defaultdict(list)
    for user, row in scores.items():
        if user not in owners and _time(row):
            partners[_time(row), row.get("submissiontag")].append(_person(user, row))
    for path, user in repositories.items():
        row = scores.get(user.casefold(), {})
        late = {"true": True, "false": False}.get(row.get("late", "").casefold())
        others = partners[_time(row), row.get("submissiontag")]
        yield HandInFiles(_person(user, row), {path: ""}, _time(row), late, others, label=user)


def _person(user: str, row: dict[str, str]) -> Person:
    return Person(f"{row.get('firstname', '')} {row.get('lastname', '')}".strip(), {"github": user})


def _read_scores(path: Path) -> dict[str, dict[str, str]]:
    """Read each user's latest row, by username in lower case."""
    rows = []
    with suppress(UsageError):  # then it is a teacher's own file of that name
        sheet = read_sheet(path, "file")
        headings = list(map(plain, sheet.header.cells))
        rows = [{heading: it.cell(at) for at, heading in enumerate(headings)} for it in sheet.records]
    newest_first = sorted(rows, key=lambda row: -(_time(row) or 0))
    return {
        it["username"].casefold(): it for it in reversed(newest_first) if "late" in it and "username" in it
    }


def _time(row: dict[str, str]) -> int | None:
    try:
        return int(datetime.fromisoformat(row.get("datetime", "")).timestamp())
    except (OverflowError, ValueError):
        return None


def _without_results(files: Files) -> Files:
    """Drop the autograder's results, which the download writes into each repository."""
    return {name: data for name, data in files.items() if name not in ("result.json", "results.json")}


def assignment_in(folder: Path, paths: Sequence[Path]) -> str:
    """Find what GitHub Classroom puts before each username, if these are its repositories."""
    folders = [path for path in paths if path.is_dir()]
    slug = folder.resolve().name.removesuffix("submissions")
    if slug.endswith("-") and any(each.name.startswith(slug) for each in folders):
        return slug
    repositories = [each.name for each in folders if os.path.lexists(each / ".git")]
    shared = os.path.commonprefix(repositories) if len(repositories) > 1 else ""  # noqa: RUF071
    return shared[: shared.rfind("-") + 1]


def name_repositories(
    senders: Sequence[Person], users: Collection[str], teams: Collection[str], note: Note
) -> None:
    """Give each sender of a repository their username, now that the known ones can show where it begins.

    `users` are in lower case, and `teams` are squashed.
    """
    names = [sender.handle for sender in senders if sender.handle]
    prefix = _likeliest_prefix(names, users, teams)
    is_usual = bool(prefix) and 2 * sum(name.startswith(prefix) for name in names) > len(names)
    for sender in senders:
        user = sender.handle[len(prefix) :] if sender.handle.startswith(prefix) else ""
        if user and (is_usual or ("github" not in sender.ids and user.casefold() in users)):
            sender.ids = {"github": user}
    sent = {sender.ids["github"].casefold() for sender in senders if "github" in sender.ids}
    for sender in senders:
        # Accepting an assignment twice made a second repository.
        second = re.fullmatch(r"(.+)-\d", user := sender.ids.get("github", ""))
        is_known = user.casefold() in users or squashed(user) in teams
        if (
            second
            and not is_known
            and (second[1].casefold() in {*users, *sent} or squashed(second[1]) in teams)
        ):
            note(f"{sender.handle or user} seems to be a second repository of {second[1]}.")
            sender.ids = {"github": second[1]}


def _likeliest_prefix(names: Sequence[str], users: Collection[str], teams: Collection[str] = ()) -> str:
    """Find the start that leaves the most known users. Both may hold hyphens, so `mary-lee` is not `lee`."""
    votes = Counter(
        name[:at]
        for name in names
        for at in range(len(name))
        if (not at or name[at - 1] == "-") and (name[at:].casefold() in users or squashed(name[at:]) in teams)
    )
    return min(votes, key=lambda prefix: (-votes[prefix], len(prefix)), default="")


SYSTEM = System("Classroom 50", _find, own_files=(_SCORES,), restore=_without_results)
