"""The `arena` command. Commands parse, call the library and print.

They import the library only when they run, so that `arena --help` is quick.
"""

import atexit
import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import Any, NoReturn

import click

from arena.cli import authors, organisers, publishing, results
from arena.errors import ArenaError, UsageError


class _Arena(click.Group):
    """Turns each way of stopping into one message and the documented exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except KeyboardInterrupt as interrupt:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            _stop(interrupt, "\nInterrupted.", 130)
        except BrokenPipeError:
            # The reader, such as `head`, has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(0)
        except ArenaError as error:
            _stop(error, f"Error: {error}", 2 if isinstance(error, UsageError) else 1)
        except OSError as error:
            _stop(
                error,
                f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.",
                1,
            )


def _stop(cause: BaseException, message: str, status: int) -> NoReturn:
    from arena.text import harmless

    with suppress(OSError):
        click.echo(harmless(" ".join([message, *getattr(cause, "__notes__", ())])), err=True)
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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


for _command in (*organisers.COMMANDS, *results.COMMANDS, publishing.publish, *authors.COMMANDS):
    main.add_command(_command)
