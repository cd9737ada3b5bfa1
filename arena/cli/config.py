"""`--config FILE.toml`: a command's options, by the same names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from arena.errors import UsageError
from arena.settings.competition import read_competition
from arena.settings.config import parse_toml, read_values
from arena.settings.groups import DEFAULT_SITE
from arena.settings.setting import Group, is_absent, overlaid


def chosen(
    command: str, flags: Mapping[str, Any], *groups: type[Group], ignored: Sequence[type[Group]] = ()
) -> dict[str, Any]:
    """Make the keyword arguments for a command's function: its flags, over the config that they name.

    Only what was given is there, but for `site`: that is the default folder, or None for `--no-site`.
    The config may also hold settings of the `ignored` groups, so that one file can serve two commands.
    """
    own = [setting for group in groups for setting in group.settings() if setting.name in flags]
    others = [setting for group in ignored for setting in group.settings()]

    def given(values: Mapping[str, Any]) -> dict[str, Any]:
        return {it.name: values[it.name] for it in own if not is_absent(values.get(it.name))}

    typed = given(flags)
    if "site" in typed and typed.setdefault("no_site", False):
        raise UsageError("--site and --no-site cannot go together.")
    path = flags["config"] and Path(flags["config"])
    values = overlaid(given(read_values(path, parse_toml(path), [*others, *own])) if path else {}, typed)
    if not values.keys() & {"site", "no_site"}:  # the function reads the rest of the competition's settings
        values |= read_competition().site_of(command)
    values["site"] = None if values.pop("no_site", False) else values.get("site", DEFAULT_SITE)
    return values
