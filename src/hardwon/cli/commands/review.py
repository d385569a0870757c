import sys

import click

from hardwon.cli import habits, output
from hardwon.cli.session import open_context
from hardwon.operations.oversight import review, settle
from hardwon.model.records import Json
from hardwon.store.context import Context


@click.command()
@click.option("--approve", multiple=True, metavar="LESSON", shell_complete=habits.complete_key, help="Release or confirm it, and let it lead its clashes.")
@click.option("--retire", multiple=True, metavar="LESSON", shell_complete=habits.complete_key, help="Stop delivering it, and keep its history.")
@click.option("--note", default="", help="Why, for the lesson's history.")
@habits.project_option("Only this project, and what is global.")
@output.json_option
def command(approve: tuple[str, ...], retire: tuple[str, ...], note: str, project: str, as_json: bool) -> None:
    """Settle the lessons that are held, clashing or stale.

    On a terminal it asks about each in turn. Otherwise it lists them, to be settled by id or key.

    \b
    Examples:
      hardwon review
      hardwon review --approve pref:pm=pnpm
    """
    ctx = open_context()
    if approve or retire:
        with ctx.db.write():
            settled = [settle(ctx, lesson, "approve", note) for lesson in approve]
            settled += [settle(ctx, lesson, "retire", note) for lesson in retire]
        return output.print_json({"settled": settled}) if as_json else habits.print_records(settled, "")
    waiting = review(ctx, project)
    if as_json:
        output.print_json(waiting)
    elif waiting["count"] and sys.stdin.isatty() and sys.stdout.isatty():
        _ask(ctx, waiting, note)
    else:
        _list(waiting)


def _list(waiting: Json) -> None:
    rows = [(lesson["id"], "held", lesson["instruction"], lesson["reason"]) for lesson in waiting["held"]]
    for clash in waiting["clashes"]:
        leader, loser, where = clash["leader"], clash["loser"], clash["project"] or "all projects"
        rows.append((leader["id"], "clash", leader["pattern"], f"leads {loser['id']} in {where}"))
        rows.append((loser["id"], "clash", loser["pattern"], f"loses to {leader['id']} in {where}"))
    rows += [(lesson["id"], "stale", lesson["instruction"], lesson["reason"]) for lesson in waiting["stale"]]
    output.table(("ID", "STATE", "LESSON", "WHY"), rows, empty="Nothing waits for review.")
    if rows:
        output.note("Settle each with `hardwon review --approve ID` or `--retire ID`.")


def _ask(ctx: Context, waiting: Json, note: str) -> None:
    for clash in waiting["clashes"]:
        sides = {"1": clash["leader"], "2": clash["loser"]}
        output.heading(f"\nThese contradict each other in {clash['project'] or 'all projects'}, and the first leads:")
        for number, lesson in sides.items():
            output.say(f"  {number}. {lesson['instruction']} (count {lesson['confidence']})")
        if answer := _choice("Which is right? 1, 2, [s]kip or [q]uit", *sides):
            settle(ctx, sides[answer]["id"], "approve", note)
    for state in ("held", "stale"):
        for lesson in waiting[state]:
            output.heading(f"\n{state.title()} in {habits.reach_of(lesson)}: {lesson['reason']}")
            output.say(f"  {lesson['instruction']}")
            if answer := _choice("[a]pprove, [r]etire, [s]kip or [q]uit", "a", "r"):
                settle(ctx, lesson["id"], "approve" if answer == "a" else "retire", note)


def _choice(question: str, *answers: str) -> str:
    """One of `answers`, or "" to skip."""
    choices = click.Choice([*answers, "s", "q"], case_sensitive=False)
    answer: str = click.prompt(question, type=choices, default="s", show_choices=False)
    if answer == "q":
        click.get_current_context().exit()
    return "" if answer == "s" else answer
