"""The command that looks for copies and collusion."""

import click

COMMANDS: tuple[click.Command, ...] = ()
