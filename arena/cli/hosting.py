"""Commands that host a competition."""

import click

COMMANDS: tuple[click.Command, ...] = ()
