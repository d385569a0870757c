"""The options that spell out a check, one for each of its fields."""

from collections.abc import Mapping

import click

from hardwon.cli.options import Function
from hardwon.model.records import Json

_FIELDS = {
    "never_run": ("COMMAND", "Stop any command that has this program and these words."),
    "on_branch": ("BRANCH", "With --never-run: only on this branch."),
    "never_edit": ("GLOB", "Stop changes to these files."),
    "never_commit": ("GLOB", "Stop a commit that includes these files."),
    "never_write": ("REGEX", "Stop an edit that adds matching text."),
    "files": (
        "GLOB",
        "With --never-write or --before: only for these files. Alone: remind the agent when it opens one.",
    ),
    "before": ("COMMAND", "Remind the agent before this command, or with `finish` before it ends its turn."),
    "run_first": ("COMMAND", "With --before: stop unless this has passed since the last edit."),
    "also_edit": ("GLOB", "With --before: stop unless such a file changed on the branch."),
}


def check_options(function: Function) -> Function:
    """Add the options to a command, which gets them as keyword arguments. Each may be repeated."""
    strict = click.option(
        "--strict/--no-strict",
        default=None,
        help="Stop the agent every time. By default a second try goes through, and you are told.",
    )
    function = strict(function)
    for name, (metavar, help) in reversed(_FIELDS.items()):
        function = click.option(f"--{name.replace('_', '-')}", multiple=True, metavar=metavar, help=help)(function)
    return function


def given(arguments: Mapping[str, tuple[str, ...] | bool | None]) -> Json:
    """Return the fields whose options were given. An option with an empty value gives an empty field."""
    return {
        name: value if isinstance(value, bool) else [one for one in value if one]
        for name, value in arguments.items()
        if value is not None and value != ()
    }
