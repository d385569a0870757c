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
@click.option("--write", is_flag=True, help="Write the agent's rule file instead of printing.")
@click.option(
    "--user",
    "personal",
    is_flag=True,
    help="With --write: write your personal rule file, with the rules for all projects.",
)
@options.rules_project_option
@output.json_option
def command(target: str, write: bool, personal: bool, project: str, as_json: bool) -> None:
    """Print or write the rules for a coding agent's rule file.

    A lesson becomes a rule once it has been seen 10 times, or as often as `rule_at` in config.toml says. TARGET names
    the agent: see the list below. --write changes only the block between hardwon's markers.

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
