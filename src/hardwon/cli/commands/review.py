import sys
from functools import partial

import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations.oversight import Decision, review_queues, settle, written_instructions
from hardwon.store.context import Context

Named = tuple[str, ...]

_lessons_option = partial(click.option, multiple=True, metavar="LESSON", shell_complete=options.complete_key)


@click.command()
@_lessons_option("--approve", help="Release or confirm it, and let it lead its clashes.")
@_lessons_option("--retire", help="Stop delivering it, and keep its history.")
@_lessons_option("--share", help="Let a personal lesson go to the team, by sync and in rule files.")
@_lessons_option("--dismiss", help="Leave it as it is, and drop the question or the proposed change.")
@click.option(
    "--instructions", is_flag=True, help="Approve together those taken from rule files and past conversations."
)
@click.option("--all", "every", is_flag=True, help="Also those that hardwon has noticed only once.")
@output.yes_option
@click.option("--note", default="", help="Why, for the lesson's history.")
@options.project_option("Only this project, and what is global.")
@output.json_option
def command(
    approve: Named,
    retire: Named,
    share: Named,
    dismiss: Named,
    instructions: bool,
    every: bool,
    yes: bool,
    note: str,
    project: str,
    as_json: bool,
) -> None:
    """Settle the lessons that are held, clashing, stale or questioned.

    On a terminal it asks about each in turn. Otherwise it lists them, to be settled by id or key.

    \b
    Examples:
      hardwon review
      hardwon review --instructions
      hardwon review --approve pref:pm=pnpm
    """
    ctx = open_context()
    if instructions:
        approve += _confirmed(written_instructions(ctx), yes, as_json, besides=retire + dismiss)
    decisions: dict[Decision, Named] = {"approve": approve, "share": share, "retire": retire, "dismiss": dismiss}
    if instructions or any(decisions.values()):
        with ctx.db.write():
            settled = [settle(ctx, lesson, decision, note) for decision, named in decisions.items() for lesson in named]
        if as_json:
            output.print_json({"settled": settled})
        else:
            results.print_records(settled, "")
        return
    waiting = review_queues(ctx, project, every)
    if as_json:
        output.print_json(waiting)
    elif waiting["count"] and sys.stdin.isatty() and sys.stdout.isatty():
        _ask(ctx, waiting, note)
    else:
        _list(waiting)
    if waiting["left_out"] and not as_json:
        output.note(f"Left out for lack of evidence: {waiting['left_out']}. `hardwon review --all` includes them.")


def _confirmed(waiting: list[Json], yes: bool, as_json: bool, besides: Named) -> Named:
    """Show each instruction with its record, and return their ids once the person agrees."""
    waiting = [one for one in waiting if one["id"] not in besides]
    show = output.note if as_json else output.say
    for one in waiting:
        quote = f'From: "{one["quote"]}"' if one["quote"] not in ("", one["text"]) else ""
        lines = (f"{one['id']}  {one['text']}", quote, one["check"], one["record"])
        show(f"\n{' ' * (len(one['id']) + 2)}".join(filter(None, lines)) + "\n")
    if waiting:
        output.confirm(f"Approve {counted(len(waiting), 'instruction')}? (`--retire ID` leaves one out.)", yes)
    else:
        output.note("No instruction from a rule file or a past conversation waits here.")
    return tuple(one["id"] for one in waiting)


def _list(waiting: Json) -> None:
    rows = [(lesson["id"], "held", lesson["instruction"], lesson["reason"]) for lesson in waiting["held"]]
    for clash in waiting["clashes"]:
        leader, loser, where = clash["leader"], clash["loser"], clash["project"] or "all projects"
        rows.append((leader["id"], "clash", leader["pattern"], f"leads {loser['id']} in {where}"))
        rows.append((loser["id"], "clash", loser["pattern"], f"loses to {leader['id']} in {where}"))
    rows += [
        (lesson["id"], "retired" if lesson["state"] == "retired" else "stale", lesson["instruction"], lesson["reason"])
        for lesson in waiting["stale"]
    ]
    output.table(("ID", "STATE", "LESSON", "WHY"), rows, empty="Nothing waits for review.")
    if rows:
        output.note(
            "Settle each with `hardwon review --approve ID` or `--retire ID`. `--dismiss ID` declines a change."
        )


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
            output.heading(f"\n{state.title()} in {results.reach_of(lesson)}: {lesson['reason']}")
            output.say(f"  {lesson['instruction']}")
            if answer := _choice("[a]pprove, [r]etire, [s]kip or [q]uit", "a", "r"):
                settle(ctx, lesson["id"], "approve" if answer == "a" else "retire", note)


def _choice(question: str, *answers: str) -> str:
    """Ask for a choice. Returns one of `answers`, or "" to skip."""
    choices = click.Choice([*answers, "s", "q"], case_sensitive=False)
    answer: str = click.prompt(question, type=choices, default="s", show_choices=False)
    if answer == "q":
        click.get_current_context().exit()
    return "" if answer == "s" else answer
