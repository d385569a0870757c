import sys
from typing import Any

import click

from hardwon import kinds
from hardwon.cli import check_options, instructions, named_commands, options, output, results
from hardwon.cli.options import open_context
from hardwon.lessons import records, review
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import Lesson
from hardwon.operations import references, rules

_NO_CHANGE = "Nothing was changed."


@click.command()
@click.argument("lesson", shell_complete=options.complete_lesson)
@click.argument("words", required=False, metavar="[TEXT]")
@click.option("--text", help="The same as TEXT.")
@click.option("--reason", help="Why it holds. Agents are told this with a pattern or a correction.")
@check_options.check_options
@click.option("--no-check", is_flag=True, help="Remove the present check first.")
@output.json_option
def command(
    lesson: str, words: str | None, text: str | None, reason: str | None, no_check: bool, as_json: bool, **fields: Any
) -> None:
    """Change a lesson's words, or an instruction's check.

    LESSON is its id, the start of its id, or words from it. With nothing else, your editor opens on its text. The
    lesson keeps its id and its history, and no agent can undo your edit.

    Only an instruction has a check. Each option replaces that part of it, and an empty value removes that part.

    To correct a command that `hardwon brief` names, give that command and then the right one.

    \b
    Examples:
      hardwon edit k3vq "Use pnpm, also in scripts"
      hardwon edit "Use a branch" --on-branch main --on-branch develop
      hardwon edit "npx vitest run" "bun run test"
      hardwon edit k3vq
    """
    if words is not None and text is not None:
        raise click.UsageError("Give the new text once: as TEXT, or with --text.")
    ctx = open_context()
    if not (check_options.given(fields) or no_check or reason) and (briefed := references.named_command(ctx, lesson)):
        named_commands.correct(ctx, briefed, words or text or "", as_json)
        return
    old = references.lesson(ctx, lesson)
    review.require_person(ctx, "edit a lesson")
    text, changes = text if words is None else words, check_options.given(fields)
    is_instruction = kinds.PREFERENCE.includes(old)
    if (changes or no_check) and not is_instruction:
        raise InvalidInput(
            f"{old.id} is no instruction, and only instructions have checks. `hardwon remember` makes one with a check."
        )
    if reason is not None and (is_instruction or kinds.of(old).is_mined or kinds.of(old).is_named_by_key):
        raise InvalidInput("Agents are told no separate reason with this kind of lesson. Put the reason in its text.")
    if text is None and reason is None and not (changes or no_check):
        text = _from_editor(old)
    if text is not None and not text.strip() and not kinds.of(old).is_named_by_key:
        raise InvalidInput(f"The new text is empty. {_NO_CHANGE} To erase the lesson, run `hardwon forget {old.id}`.")
    if is_instruction:
        kept = {} if no_check else kinds.PREFERENCE.detail(old).check
        rule = rules.edit_rule(ctx, old.id, text or "", kept | changes if changes or no_check else None)
        instructions.report(rule, as_json)
        instructions.warn_of_missing_branch(ctx, rule)
        new = references.lesson(ctx, old.id)
    else:
        # Slow to load, and `hardwon rules` loads this file.
        from hardwon.operations.browsing.lessons import edit_lesson

        new = edit_lesson(ctx, old.id, old.text if text is None else text, old.reason if reason is None else reason)
        if as_json:
            output.print_json(records.as_record(ctx, new))
        else:
            output.beside(new.id, [results.text_of(new)])
    if new == old:
        output.note(_NO_CHANGE)
    elif old.text and new.text != old.text:
        output.note(f"It used to say: {old.text}")


def _from_editor(lesson: Lesson) -> str:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.UsageError(f'Say what to change, as in `hardwon edit {lesson.id} "NEW TEXT"`.')
    edited = click.edit(f"{lesson.text}\n")
    return lesson.text if edited is None else edited.strip()
