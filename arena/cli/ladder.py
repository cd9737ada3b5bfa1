"""The command that brings the ladder up to date."""

import click

COMMANDS: tuple[click.Command, ...] = ()
