"""The `arena` command. Commands parse, call the library and print.

They import the library only when they run, so that `arena --help` is quick.
"""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

import click

from arena.cli import finals, keeping, people, reading, running, writing
from arena.errors import ArenaError, UsageError

# By who uses them, in `--help` and in the command reference.
SECTIONS = {
    "Write a bot": writing.COMMANDS,
    "Run a competition": running.COMMANDS,
    "See to the authors": people.COMMANDS,
    "Give the prizes": finals.COMMANDS,
    "Read the results": reading.COMMANDS,
    "Keep it fair and safe": keeping.COMMANDS,
}


class _Arena(click.Group):
    """Turns each way of stopping into one message and the documented exit status."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(str(each.name), each.get_short_help_str(84)) for each in commands])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            if sys.stdout:
                sys.stdout.flush()
            return result
        except KeyboardInterrupt as interrupt:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            _stop(interrupt, "\nInterrupted.", 130)
        except ArenaError as error:
            _stop(error, f"Error: {error}", 2 if isinstance(error, UsageError) else 1)
        except OSError as error:
            from arena.cli.terminal import reader_has_left

            # Only a command whose whole job is to print, such as `export`, lets a closed pipe come this far.
            if error.errno in (errno.EPIPE, errno.EINVAL) and reader_has_left():
                sys.exit(0)
            _stop(
                error,
                f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.",
                1,
            )


def _stop(cause: BaseException, message: str, status: int) -> NoReturn:
    from arena.text import escape_controls

    with suppress(OSError):
        click.echo(escape_controls(" ".join([message, *getattr(cause, "__notes__", ())])), err=True)
    sys.exit(status)


@click.group(cls=_Arena, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="card-arena", prog_name="card-arena")
def main() -> None:
    """Tournaments for bots that play Steal the Pile and Pili Pili.

    \b
    Example:
      arena new ada
      arena run ada.py greedy counter
    """
    # Collecting garbage among the libraries' objects would add a third of a second to every command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # NumPy's idle threads would spin against the workers: a small product took 70 ms in place of 2.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Windows would write redirected output in a code page that lacks most names.
    encoding = "utf-8" if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


for _commands in SECTIONS.values():
    for _command in _commands:
        main.add_command(_command)
