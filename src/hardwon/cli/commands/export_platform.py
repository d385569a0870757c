import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.exchange.rules import locations
from hardwon.model.errors import InvalidInput
from hardwon.operations.tools.rule_files import export_platform, write_platform

_TARGETS = {file.targets[0]: file.path for file in locations.targets()}


def _known(_: click.Context, __: click.Parameter, target: str) -> str:
    try:
        locations.target_named(target)
    except InvalidInput as error:
        raise click.UsageError(str(error)) from error
    return target


@click.command(epilog="\b\nTargets:\n" + "\n".join(f"  {name:<22}{path}" for name, path in _TARGETS.items()))
@click.argument(
    "target", callback=_known, shell_complete=lambda _, __, typed: [name for name in _TARGETS if name.startswith(typed)]
)
@click.option("--write", is_flag=True, help="Update the marked block in the client's file instead of printing.")
@click.option("--user", "personal", is_flag=True, help="With --write: your own file, for the rules that hold anywhere.")
@options.rules_project_option
@output.json_option
def command(target: str, write: bool, personal: bool, project: str, as_json: bool) -> None:
    """Print or write the rules in a coding agent's format.

    Writing changes only the block between hardwon's markers, and takes it out when no rules are left.

    \b
    Example:
      hardwon export-platform codex --write
    """
    if write and project:
        raise click.UsageError("--write takes the rules of the project that you are in. Leave out --project.")
    if personal and not write:
        raise click.UsageError("--user chooses the file to write. Add --write.")
    if write:
        results.show_written(write_platform(open_context(), target, personal), as_json)
    else:
        results.show_content(export_platform(open_context(), target, project), "content", as_json)
        if (notice := locations.target_named(target).legacy_notice) and not as_json:
            output.note(notice)
