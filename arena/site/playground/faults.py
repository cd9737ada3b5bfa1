"""A draft's fault, as the page shows it."""

import re
from typing import Any

from arena.engine.record import Fault
from arena.sandbox.failures import BotFault
from arena.site.playground.bots import DRAFT
from arena.text import escape_controls


def describe(fault: Fault | BotFault, code: str, output: str = "") -> dict[str, Any]:
    """With the line of `code` that failed, if the traceback names one."""
    message, lines = fault.message, code.split("\n")
    if fault.message.startswith("ModuleNotFoundError"):
        message += ". The playground has only the standard library"
    named = re.findall(rf'File "{re.escape(DRAFT)}", line (\d{{1,9}})', fault.traceback)
    number = int(named[-1]) if named and 0 < int(named[-1]) <= len(lines) else None
    return {
        "kind": fault.kind,
        "message": escape_controls(message),
        "traceback": escape_controls(fault.traceback),
        "output": escape_controls(output),
        "line": number,
        "text": number and lines[number - 1],
    }
