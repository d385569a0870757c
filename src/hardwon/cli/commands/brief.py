import os

import click

from hardwon import clients
from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.delivery import commands
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations.next_briefing import next_briefing
from hardwon.operations.tools.memory_recall import mem_get_briefing
from hardwon.store.projects import EVERY

_TITLES = {
    "habits": "Instructions and habits",
    "pat": "What works",
    "fixes": "Known fixes",
    "cor": "Corrections",
    "anti": "What to avoid",
    "insights": "Insights",
}


@click.command()
@click.argument("task", nargs=-1)
@options.project_option("Use this project instead of the one that you are in; '*' for all.")
@click.option("--all", "whole", is_flag=True, help="Also show what is left out for lack of room.")
@click.option("--subagent", is_flag=True, help="Show what a subagent is told at its start.")
@click.option(
    "--client",
    type=click.Choice(clients.names()),
    metavar="NAME",
    help="The coding agent, such as codex. What its rule files say is left out. By default, the last one used.",
)
@output.json_option
def command(
    task: tuple[str, ...], project: str, whole: bool, subagent: bool, client: str | None, as_json: bool
) -> None:
    """Show what your agent is told when a conversation starts.

    Given the words of a TASK, it shows the lessons that bear on that task instead.

    \b
    Examples:
      hardwon brief
      hardwon brief --subagent
      hardwon brief add a column to the orders table
    """
    ctx, words = open_context(), " ".join(task).strip()
    told = next_briefing(ctx, project, os.path.realpath("."), client or "", subagent=subagent, whole=whole)
    if not (words or as_json or project.strip() == EVERY):
        if told["agent"]:
            output.say(told["agent"])
        if told["person"] or not told["agent"]:
            output.note(told["person"] or "A new conversation here is told nothing yet.")
        if commands.HEADING in told["agent"]:
            output.note('`hardwon why "COMMAND"` shows why a command is named, and how to correct or remove it.')
        results.warn_if_off(ctx)
        return
    # "any" matches nothing, which leaves the standing rules and the insights.
    result: Json = mem_get_briefing(ctx, words or "any", project) | {"task": words}
    if as_json:
        output.print_json(result | {"text": told["agent"]})
    else:
        _show(result)


def _show(result: Json) -> None:
    if working := result.get("commands"):
        output.heading("Commands that work here")
        for one in working:
            output.say(f"  - {results.working_command(one)}")
    parts = {title: result[name] for name, title in _TITLES.items() if result.get(name)}
    for title, items in parts.items():
        output.heading(title)
        for item in items:
            output.say(f"  - {_line(item)} [{item['id']}]")
    if similar := result["hist"]["similar"]:
        output.say(
            f"{counted(similar, 'similar task')} came before. Of those that ended, {result['hist']['rate']}% succeeded."
        )
    elif not parts and not working:
        output.note("Nothing that is remembered bears on this yet.")


def _line(item: Json) -> str:
    text = item.get("d") or f"{item['fix']} (not: {item['wrong']})"
    remarks = [f"{label}: {item[name]}" for name, label in (("cond", "when"), ("cause", "cause")) if item.get(name)]
    return " ".join("; ".join([text, *remarks]).split())
