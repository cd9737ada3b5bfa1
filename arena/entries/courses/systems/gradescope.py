"""Gradescope: `submission_5550001/`, and one file that lists the submitters of each."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from arena.entries.courses.systems.base import HandInFiles, Listing, System
from arena.entries.people import Person
from arena.errors import UsageError

METADATA = "submission_metadata.yml"


def _find(listing: Listing) -> Iterator[HandInFiles]:
    if listing.folder / METADATA not in listing.paths:
        return
    if METADATA in listing.refused:
        raise UsageError(f"{METADATA} cannot be read: {listing.refused[METADATA]}.")
    metadata = _read(listing.folder / METADATA)
    for path in listing.paths:
        if match := re.fullmatch(r"submission_(\d+)", path.name):
            people = _submitters(metadata.get(path.name))
            if not people:
                raise UsageError(
                    f"{METADATA} does not say whose {path.name} is. Export the submissions again."
                )
            yield HandInFiles(people[0], {path: ""}, stamp=int(match[1]), partners=people[1:])


def _read(path: Path) -> dict[str, Any]:
    import yaml  # type: ignore[import-untyped, unused-ignore]

    try:
        # This loader builds no objects, and leaves an id such as 0071 as text.
        metadata = yaml.load(path.read_bytes(), yaml.BaseLoader)
    except (OSError, RecursionError, yaml.YAMLError) as error:
        raise UsageError(f"{METADATA} cannot be read: {' '.join(str(error).split())[:300]}.") from None
    return metadata if isinstance(metadata, dict) else {}


def _submitters(submission: object) -> list[Person]:
    listed = _fields(submission).get("submitters")
    people = []
    for submitter in listed if isinstance(listed, list) else []:
        texts = {
            key: " ".join(value[:300].split())
            for key, value in _fields(submitter).items()
            if isinstance(value, str) and value not in ("null", "~")
        }
        ids = {kind: texts[key] for key, kind in (("sid", "id"), ("email", "email")) if texts.get(key)}
        if ids or texts.get("name"):
            people.append(Person(texts.get("name", ""), ids))
    return people


def _fields(value: object) -> dict[str, object]:
    """Drop the colon with which Ruby begins each key."""
    return {key.lstrip(":"): item for key, item in value.items()} if isinstance(value, dict) else {}


SYSTEM = System("Gradescope", _find, own_files=(METADATA,))
