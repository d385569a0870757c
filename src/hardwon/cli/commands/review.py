import sys
from functools import partial
from itertools import count

import click

from hardwon.cli import first_report, options, output, results, scope
from hardwon.cli.options import open_context
from hardwon.model.records import GLOBAL, Json
from hardwon.model.text import counted
from hardwon.operations import references
from hardwon.operations.first_report import unsaved_instructions
from hardwon.operations.oversight import Decision, review_queues, settle, written_instructions
from hardwon.store import projects
from hardwon.store.context import Context

Named = tuple[str, ...]

_DONE = {"approve": "Approved", "retire": "Retired", "share": "Shared with your team", "dismiss": "Left as it is"}
_lessons_option = partial(click.option, multiple=True, metavar="LESSON", shell_complete=options.complete_lesson)


@click.command()
@_lessons_option("--approve", help="Let agents be told it, and prefer it to any that contradicts it.")
@_lessons_option("--retire", help="Stop telling it to agents, but keep its history.")
@_lessons_option("--share", help="Let a personal lesson go to the team, by sync and in rule files.")
@_lessons_option("--dismiss", help="Leave it as it is, and drop the question or the proposed change.")
@click.option(
    "--instructions", is_flag=True, help="Approve at once the instructions found in rule files and past conversations."
)
@output.yes_option
@click.option("--note", default="", help="Why, for the lesson's history.")
@partial(scope.scope_options, all_help="Cover every project, and also lessons with little evidence.")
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
    """Decide on the lessons that wait for you.

    A lesson waits if it is risky, contradicts another, is questioned by an agent or may be out of date. On a terminal
    you are asked about each in turn. Otherwise they are listed, and the options below decide. LESSON is an id, the
    start of one, or words from the lesson.

    \b
    Examples:
      hardwon review
      hardwon review --instructions
      hardwon review --approve k3vq --retire 7mza
    """
    ctx = open_context()
    if instructions:
        written = written_instructions(ctx)
        approve += _confirmed(written, yes, as_json, besides=retire + dismiss)
        if not (written or as_json) and (likely := unsaved_instructions(ctx, projects.for_read(ctx) or GLOBAL)):
            first_report.show_sentences(likely)
    decisions: dict[Decision, Named] = {"approve": approve, "share": share, "retire": retire, "dismiss": dismiss}
    if instructions or any(decisions.values()):
        chosen = [(_meant(ctx, one, decision, yes), decision) for decision, named in decisions.items() for one in named]
        with ctx.db.write():
            settled = [settle(ctx, lesson, decision, note) for lesson, decision in chosen]
        if as_json:
            output.print_json({"settled": settled})
        else:
            for record, (_, decision) in zip(settled, chosen, strict=True):
                output.beside(record["id"], [f"{_DONE[decision]}: {record['instruction']}"])
        return
    covered = scope.chosen(ctx, project, every, as_json)
    waiting = review_queues(ctx, covered.project, every)
    if as_json:
        output.print_json(waiting)
    elif waiting["count"] and sys.stdin.isatty() and sys.stdout.isatty():
        _ask(ctx, waiting, note)
    else:
        _list(waiting, covered)
    if waiting["left_out"] and not as_json:
        wider = f"hardwon review --all --project {covered.name}" if covered.name else "hardwon review --all"
        output.note(
            f"Left out for lack of evidence: {counted(waiting['left_out'], 'lesson')}. `{wider}` includes them."
        )


def _meant(ctx: Context, reference: str, decision: Decision, yes: bool) -> str:
    """Return a lesson's id. A few words could release the wrong one, so the person is shown it first."""
    found = references.find(ctx, reference, prefer_lessons=True)
    lesson = references.lesson(ctx, found.id)
    output.confirm(f'{decision.capitalize()} {lesson.id}, "{found.title}"?', yes or not found.is_guess)
    return lesson.id


def _confirmed(waiting: list[Json], yes: bool, as_json: bool, besides: Named) -> Named:
    """Show each instruction with its record, and return their ids once the person agrees."""
    waiting = [one for one in waiting if one["id"] not in besides]
    for one in waiting:
        quote = f'From: "{one["quote"]}"' if one["quote"] not in ("", one["text"]) else ""
        output.beside(one["id"], (one["text"], quote, one["check"], one["record"]), err=as_json)
        click.echo(err=as_json)
    if waiting:
        output.confirm(f"Approve {counted(len(waiting), 'instruction')}? (`--retire ID` leaves one out.)", yes)
    else:
        output.note("No instruction from a rule file or a past conversation waits here for approval.")
    return tuple(one["id"] for one in waiting)


def _list(waiting: Json, covered: scope.Scope) -> None:
    def about(lesson: Json, why: str) -> tuple[str, list[str]]:
        return lesson["id"], [lesson["instruction"], why, "" if covered.name else f"In {results.reach_of(lesson)}."]

    entries = [about(lesson, _reason(lesson, "held")) for lesson in waiting["held"]]
    for clash in waiting["clashes"]:
        leader, loser = clash["leader"], clash["loser"]
        entries.append(about(leader, f"It contradicts {loser['id']}, and agents are told this one."))
        entries.append(about(loser, f"It contradicts {leader['id']}, and agents are not told this one."))
    entries += [about(lesson, _reason(lesson, "stale")) for lesson in waiting["stale"]]
    for lesson_id, paragraphs in entries:
        output.beside(lesson_id, paragraphs)
        output.say()
    if entries:
        output.note("Decide with `hardwon review --approve ID` or `--retire ID`. `--dismiss ID` turns down a change.")
    else:
        output.note(covered.nothing("Nothing waits for review"))


def _reason(lesson: Json, queue: str) -> str:
    opening = "Needs your approval" if queue == "held" else "Retired" if lesson["state"] == "retired" else "In doubt"
    return f"{opening}: {lesson['reason'].rstrip('.')}."


def _ask(ctx: Context, waiting: Json, note: str) -> None:
    numbers = (f"({number} of {waiting['count']})" for number in count(1))
    for clash in waiting["clashes"]:
        sides = {"1": clash["leader"], "2": clash["loser"]}
        where = clash["project"] or "all projects"
        output.heading(f"\n{next(numbers)} These contradict each other in {where}. Agents are told the first.")
        for number, lesson in sides.items():
            output.say(f"  {number}. {lesson['instruction']} (seen {counted(lesson['confidence'], 'time')})")
        if answer := _choice("Which is right? 1, 2, [s]kip or [q]uit", *sides):
            settle(ctx, sides[answer]["id"], "approve", note)
    for queue in ("held", "stale"):
        for lesson in waiting[queue]:
            output.heading(f"\n{next(numbers)} {lesson['id']}, in {results.reach_of(lesson)}")
            output.say(f"  {lesson['instruction']}\n  {_reason(lesson, queue)}")
            stored = references.lesson(ctx, lesson["id"])
            answers: dict[str, Decision] = {"a": "approve", "r": "retire"}
            answers |= {"d": "dismiss"} if stored.question or stored.proposal else {}
            listed = ", ".join(f"[{key}]{decision[1:]}" for key, decision in answers.items())
            if answer := _choice(f"{listed}, [s]kip or [q]uit", *answers):
                settle(ctx, lesson["id"], answers[answer], note)


def _choice(question: str, *answers: str) -> str:
    """Ask for a choice. Returns one of `answers`, or "" to skip."""
    choices = click.Choice([*answers, "s", "q"], case_sensitive=False)
    answer: str = click.prompt(question, type=choices, default="s", show_choices=False)
    if answer == "q":
        click.get_current_context().exit()
    return "" if answer == "s" else answer
