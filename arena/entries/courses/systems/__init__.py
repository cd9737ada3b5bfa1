"""The course systems whose downloads can be read: one module each."""

from arena.entries.courses.systems import blackboard, brightspace, canvas, classroom, gradescope, moodle

# Canvas comes last, as the others' names may also look like its own.
SYSTEMS = tuple(each.SYSTEM for each in (moodle, blackboard, brightspace, gradescope, classroom, canvas))


def names_a_sender(name: str) -> bool:
    """Whether a file or folder is surely one hand-in of a download. Canvas's names are not that sure."""
    return any(each.NAME.fullmatch(name) for each in (moodle, blackboard, brightspace))
