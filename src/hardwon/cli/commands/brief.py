import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations.tools.memory_recall import mem_get_briefing

_TITLES = {
    "habits": "Habits",
    "pat": "What works",
    "fixes": "Known fixes",
    "cor": "Corrections",
    "anti": "What to avoid",
    "insights": "Insights",
}


@click.command()
@click.argument("task", nargs=-1)
@options.project_option("The current project by default, * for all.")
@output.json_option
def command(task: tuple[str, ...], project: str, as_json: bool) -> None:
    """Show what an agent is told before a TASK; without one, what holds for any task.

    \b
    Example:
      hardwon brief add a column to the orders table
    """
    words = " ".join(task).strip()
    # "any" matches nothing, which leaves the standing rules and the insights.
    result: Json = mem_get_briefing(open_context(), words or "any", project) | {"task": words}
    if as_json:
        output.print_json(result)
        return
    parts = {title: result[name] for name, title in _TITLES.items() if result.get(name)}
    for title, items in parts.items():
        output.heading(title)
        for item in items:
            output.say(f"  - {_line(item)} [{item['id']}]")
    if similar := result["hist"]["similar"]:
        output.say(f"{counted(similar, 'similar task')} before; {result['hist']['rate']}% of those ended succeeded.")
    elif not parts:
        output.note("Nothing that is remembered bears on this yet.")


def _line(item: Json) -> str:
    text = item.get("d") or f"{item['fix']} (not: {item['wrong']})"
    remarks = [f"{label}: {item[name]}" for name, label in (("cond", "when"), ("cause", "cause")) if item.get(name)]
    return " ".join("; ".join([text, *remarks]).split())
