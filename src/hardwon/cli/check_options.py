"""The options that spell out a check, one for each of its fields."""

from collections.abc import Mapping

import click

from hardwon.cli.options import Function
from hardwon.model.records import Json

_FIELDS = {
    "never_run": ("COMMAND", "Decline a command with this program and these words."),
    "on_branch": ("BRANCH", "With --never-run: only on this branch."),
    "never_edit": ("GLOB", "Decline changes to these files."),
    "never_commit": ("GLOB", "Decline a commit that takes in these files."),
    "never_write": ("REGEX", "Decline new text that matches."),
    "files": ("GLOB", "Limit --never-write or --before to these files. Alone: remind when one is opened."),
    "before": ("COMMAND", "Check, or remind, before this command. `finish` is the end of a turn."),
    "run_first": ("COMMAND", "With --before: it must have passed since the last edit."),
    "also_edit": ("GLOB", "With --before: such a file must have changed on the branch."),
}


def check_options(function: Function) -> Function:
    """Add the options to a command, which gets them as keyword arguments. Each may be repeated."""
    strict = click.option("--strict/--no-strict", default=None, help="Keep declining when the agent insists.")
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
