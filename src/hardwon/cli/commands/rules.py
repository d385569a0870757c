import shutil
import textwrap
from typing import Any

import click

from hardwon.cli import check_options, options, output
from hardwon.cli.options import open_context
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations import rules

_id_argument = click.argument("rule_id", metavar="ID")
_HELD = "Held until you approve it: hardwon review --approve {id}"
_STATES = {"held": _HELD, "withheld": _HELD, "paused": "Paused."}
_WIDEST = 120


@click.group(invoke_without_command=True)
@options.rules_project_option
@output.json_option
def command(project: str, as_json: bool) -> None:
    """List your instructions, each with its source, its check and how often it was kept.

    A call is stopped when a check declines it, and breaks the instruction when it runs all the same.

    \b
    Examples:
      hardwon rules
      hardwon rules pause k3vq7m2xw5ab
    """
    if action := click.get_current_context().invoked_subcommand:
        if project or as_json:
            raise click.UsageError(f"Options go after `{action}`.")
        return
    found = rules.list_rules(open_context(), project)
    if as_json:
        output.print_json(found)
        return
    for number, rule in enumerate(found):
        if number:
            output.say()
        _print(rule)
    if not found:
        output.note('No instruction applies here yet. Give one with `hardwon remember "TEXT"`, or tell your agent.')


@command.command()
@_id_argument
@options.limit_option(20)
@output.json_option
def show(rule_id: str, limit: int, as_json: bool) -> None:
    """Show an instruction, and the latest times that its check applied.

    \b
    Example:
      hardwon rules show k3vq7m2xw5ab
    """
    rule = rules.read_rule(open_context(), rule_id, limit)
    _report(rule, as_json)
    if rule["occasions"] and not as_json:
        output.say()
        rows = [
            (output.local_time(one["time"]), one["outcome"], one["trace"], one["what"]) for one in rule["occasions"]
        ]
        output.table(("TIME", "OUTCOME", "CONVERSATION", "WHY"), rows)


@command.command()
@_id_argument
@click.option("--text", default="", help="The instruction in new words.")
@check_options.check_options
@click.option("--no-check", is_flag=True, help="Remove the present check first.")
@output.json_option
def edit(rule_id: str, text: str, no_check: bool, as_json: bool, **fields: Any) -> None:
    """Change an instruction's words or its check.

    Each option replaces that field of the check and may be repeated; an empty value removes the field.

    \b
    Examples:
      hardwon rules edit k3vq7m2xw5ab --on-branch main --on-branch develop
      hardwon rules edit k3vq7m2xw5ab --no-check
    """
    changes = check_options.given(fields)
    if not (text.strip() or changes or no_check):
        raise click.UsageError("Say what to change: --text, a field of the check such as --never-run, or --no-check.")
    ctx = open_context()
    kept = {} if no_check else rules.read_rule(ctx, rule_id, 0)["check"]
    _report(rules.edit_rule(ctx, rule_id, text, kept | changes if changes or no_check else None), as_json)


@command.command()
@_id_argument
@output.json_option
def pause(rule_id: str, as_json: bool) -> None:
    """Stop telling and enforcing an instruction, until you resume it.

    \b
    Example:
      hardwon rules pause k3vq7m2xw5ab
    """
    _report(rules.pause_rule(open_context(), rule_id), as_json)


@command.command()
@_id_argument
@output.json_option
def resume(rule_id: str, as_json: bool) -> None:
    """Put a paused instruction back in force.

    \b
    Example:
      hardwon rules resume k3vq7m2xw5ab
    """
    _report(rules.pause_rule(open_context(), rule_id, paused=False), as_json)


@command.command()
@_id_argument
@output.json_option
def share(rule_id: str, as_json: bool) -> None:
    """Let an instruction and its check go to your team. Each teammate accepts it before it applies.

    \b
    Example:
      hardwon rules share k3vq7m2xw5ab
    """
    rule = rules.share_rule(open_context(), rule_id)
    _report(rule, as_json)
    if rule["projects"]:
        output.note("It goes out with the next `hardwon sync`.")
    else:
        output.note("Only a project's lessons are synced, and this belongs to none. Rule files can now hold it.")


def _report(rule: Json, as_json: bool) -> None:
    if as_json:
        output.print_json(rule)
    else:
        _print(rule)


def _print(rule: Json) -> None:
    """Print a rule as a few short paragraphs beside its id."""
    source, quote = rule["source"], rule["quote"]
    where = "everywhere" if rule["everywhere"] else f"in {', '.join(rule['projects'])}"
    origin = f"From {source['who']}, {output.local_time(source['time'])[:10]}; applies {where}"
    paragraphs = [
        rule["text"],
        _STATES.get(rule["state"], "").format(id=rule["id"]),
        f'Said as: "{quote}"' if quote and quote != rule["text"] else "",
        origin + ("; shared with the team." if rule["shared"] else "."),
        rule["effect"] or "No check: it is told to the agent, and not enforced.",
        _record(rule),
        rule.get("past", ""),
    ]
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    margin = " " * (len(rule["id"]) + 2)
    for number, paragraph in enumerate(filter(None, paragraphs)):
        opening = margin if number else f"{rule['id']}  "
        lines = textwrap.fill(
            paragraph, width, initial_indent=opening, subsequent_indent=margin, break_on_hyphens=False
        )
        (output.say if number else output.heading)(lines)


def _record(rule: Json) -> str:
    if not rule["applied"]:
        return "It has not applied yet." if rule["effect"] else ""
    if rule["reminded"] == rule["applied"]:
        return f"It reminded the agent {counted(rule['reminded'], 'time')}."
    outcomes = ", ".join(f"{outcome} {rule[outcome]:,}" for outcome in ("kept", "stopped", "broken"))
    return f"Applied {counted(rule['applied'], 'time')}: {outcomes}."
