"""What to say when a command fails: a hint for the agent, and a notice for the person if the error keeps recurring.

A hint only shortens the recovery. Only the person can remove the cause.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from hardwon import clients, kinds
from hardwon.learn.failures import attempts, failed_step, fixes, staleness, verification
from hardwon.learn.failures.failed_step import Failure
from hardwon.learn.failures.fixes import Fix, StoredFix
from hardwon.lessons import evidence
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.records import Json, Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import full_stop, how_often, one_line
from hardwon.parsing import commands, folders, rewrites, shell
from hardwon.parsing.signatures import Problem
from hardwon.store import failures, lessons
from hardwon.store.context import Context, Scope

LONGEST = 390
STUCK_AT = 3
_MOST_TRIED = 4
_TRIED_CHARS = 45
RECURRENCES_TO_NOTIFY = 3
_MOST_RULE_LINES = 3


def best_fix(
    ctx: Context, trace: Trace, failure: Failure, found: list[tuple[Problem, StoredFix]], cwd: str
) -> Remark | None:
    """Return a hint with the first fix that fits the failure and may be shown. `cwd` is the shell's, if known."""
    for problem, known in found:
        proposal = known.fix.at(trace.folder).proposal(failure)
        if proposal is None or not _applies(ctx, trace, known, failure, cwd):
            continue
        if not staleness.may_be_said(ctx, trace, known.lesson):
            continue
        if missing := staleness.not_installed(ctx, trace, known.lesson):
            if not (setup := _setup_for(ctx, trace, missing)):
                continue
            proposal = f"{setup} && {proposal}"
        cause = ", since the shell is in a subfolder" if known.fix.goes_to_root else ""
        return hint(
            ctx, trace, known, proposal, f'Known error "{problem.line}"{cause}:', _loses_input(failure, proposal)
        )
    return None


def _loses_input(failure: Failure, proposal: str) -> bool:
    """Whether the failed command read from a pipe, a file or a here-document that the proposal does not show."""
    if any(command.joint == "|" for command in failure.ahead[-1:]):
        return True
    if "<" not in failure.step.action or "<" in proposal:
        return False
    # Another command of the line may be the one that reads, as with the message in `git add . && git commit`.
    words = tuple(map(shell.unquote, failure.command.words[:2]))
    own = (part for part in shell.simple_commands(failure.step.action) if part.words[:2] == words)
    return any("<" in operator for part in own for operator, _ in part.redirects)


def hint(
    ctx: Context, trace: Trace, known: StoredFix, proposal: str, opening: str, needs_input: bool = False
) -> Remark:
    """Word a fix as a hint: the error, what to do, and how often that has worked."""
    lesson, fix = known
    worked, failed = (len(evidence.traces_with(ctx, lesson, each)) for each in (evidence.WORKED, ("refuted",)))
    record = f"{worked} of {worked + failed} times" if failed else how_often(max(worked, 1))
    if lesson.project != trace.project:
        record = f"in {fixes.PROJECTS_TO_GENERALISE} or more other projects"
    ending = f" This has worked {record} ({lesson.id})."
    if lesson.text != fix.text:
        # A person has put it in their own words.
        return Remark(one_line(full_stop(lesson.text), LONGEST - len(ending)) + ending, lesson.id)
    advice = fix.advice(proposal) + (", with the same input." if needs_input and fix.shape == "instead" else ".")
    opening = one_line(opening, max(LONGEST - len(advice) - len(ending) - 1, 20))
    text = one_line(f"{opening} {advice}{ending}", LONGEST)
    return Remark(text, lesson.id, (proposal,) if proposal and proposal in text else (), files=fix.files)


def change_course(ctx: Context, trace: Trace, failure: Failure) -> Remark | None:
    """At the third identical failure in a row, list what was tried and advise another approach."""
    step = failure.step
    numbers = failures.in_a_row(ctx, step) if failure.problem.specific else []
    recent = failures.before(ctx, trace, step, 2 * failures.WINDOW) if len(numbers) == STUCK_AT else []
    if not recent or recent[0].number > numbers[0] or not failure.goal:
        return None
    since = [earlier for earlier in recent if earlier.number > numbers[0]]
    # The same first error may stand above a list that is getting shorter.
    tries = (failed_step.read(earlier) for earlier in recent if earlier.number in numbers)
    if any(_errors(earlier) != _errors(failed_step.read(step)) for earlier in tries):
        return None
    done = attempts.interval_of(failure.command, since, agent=step.agent, root=trace.folder)
    variants = [part for earlier in since if earlier.kind == "command" for part in commands.work_in(earlier.action)]
    variants = [part for part in variants if commands.goal(part) == failure.goal and part.text != failure.command.text]
    tried = [f"`{one_line(command.text, _TRIED_CHARS)}`" for command in done.commands + variants]
    tried += [f"editing {one_line(path.rpartition('/')[2], _TRIED_CHARS) or 'files'}" for path in done.edits]
    listed = ", ".join(list(dict.fromkeys(tried))[:_MOST_TRIED]) or "running it again unchanged"
    advice = " Change course: question the assumption behind these attempts, or ask the user."
    error = f' ("{one_line(failure.problem.line, 80)}")'
    facts = f"`{one_line(failure.name, 60)}` has failed the same way {STUCK_AT} times in a row{error}. Tried: {listed}."
    return Remark(one_line(facts, LONGEST - len(advice)) + advice, key=f"stuck {step.id}")


def _errors(failure: Failure) -> set[str]:
    return {re.sub(r"\d+", "", problem.printed) for problem in failure.problems if problem.specific}


def _applies(ctx: Context, trace: Trace, known: StoredFix, failure: Failure, cwd: str) -> bool:
    """Whether the situation is one that a fix can mend, beyond its error being the same."""
    lesson, fix = known
    if fix.shape == "edit":
        # Pointing to a file that was once edited is seldom right, so a person must have vouched for it.
        return evidence.is_vouched_for(ctx, lesson)
    if fix.goes_to_root:
        # A file named without a folder is as likely misspelt.
        is_misplaced = not failure.named_operands or any("/" in word for word in failure.named_operands)
        return bool(trace.folder) and is_misplaced and _is_in_subfolder(ctx, trace, failure, cwd)
    if fix.shape == "instead":
        return fix.folder != folders.after(failure.ahead, trace.folder)
    return not verification.has_been_run(fix, list(failure.ahead))


def _is_in_subfolder(ctx: Context, trace: Trace, failure: Failure, cwd: str) -> bool:
    """Whether the shell was below the root. Not every client says, so the agent's own `cd`s are followed too."""
    folder = folders.relative(cwd, trace.folder) if cwd else "."
    if not folders.is_below_root(folder):
        folder = "."
        for earlier in failures.folder_changes(ctx, failure.step):
            stays = "(cd " not in earlier.action and "cwd was reset" not in earlier.output
            folder = folders.after(attempts.commands_run(earlier), trace.folder, folder) if stays else folder
    # A path that was taken from the wrong folder has a part twice, as in `cli/cli/`.
    is_doubled = re.search(r"['\s]([\w./-]{1,80}/)\1", failure.step.output)
    return bool(is_doubled) or folders.is_below_root(folders.after(failure.ahead, trace.folder, folder))


def _setup_for(ctx: Context, trace: Trace, program: str) -> str:
    """Return the commands that are known to make a program of the project's that is not installed, or ""."""
    absent = failed_step.read(Step(trace.id, program, output=f"{program}: No such file or directory"))
    known = (known for _, known in fixes.for_failure(ctx, trace.project, absent) if known.lesson.is_usable)
    return next((fix.command for _, fix in known if fix.shape == "first" and commands.SLOT not in fix.command), "")


def recurrence_notice(ctx: Context, trace: Trace, found: list[StoredFix]) -> list[Remark]:
    """Return a notice for a trap that the person has not heard of. Only a live conversation has someone to read it."""
    if trace.kind != "conversation" or ctx.remote:
        return []
    for known in _one_per_error(found):
        returns = _recurrences(ctx, known) if known.lesson.project == trace.project else 0
        if returns and not evidence.was_pointed_out(ctx, known.lesson):
            return [Remark(_notice(ctx, known, returns)["message"], known.lesson.id, to="person")]
    return []


def recurring_traps(ctx: Context, scope: Scope) -> list[Json]:
    """Return each trap that keeps coming back and has no guard, for `status`."""
    found = sorted(fixes.parsed(lessons.select(ctx, scope, kinds=(kinds.FIX.name,))), key=fixes.rank, reverse=True)
    return [_notice(ctx, known, returns) for known in _one_per_error(found) if (returns := _recurrences(ctx, known))]


def _one_per_error(found: list[StoredFix]) -> list[StoredFix]:
    best: dict[tuple[str, str], StoredFix] = {}
    for known in found:
        if known.fix.shape != "edit" and known.lesson.is_usable:
            best.setdefault((known.lesson.project, known.lesson.key[:12]), known)
    return list(best.values())


def _recurrences(ctx: Context, known: StoredFix) -> int:
    """Count the conversations in which a trap came back; 0 if there are too few, or if it has a guard."""
    returns = len(evidence.traces_with(ctx, known.lesson, ("recurred",)))
    return returns if returns >= RECURRENCES_TO_NOTIFY and not known.lesson.guard else 0


def _notice(ctx: Context, known: StoredFix, returns: int) -> Json:
    lesson, fix = known
    lines = list(_rule_lines(ctx, fix))[:_MOST_RULE_LINES]
    guard = f"hardwon guard {lesson.id}"
    message = [f"This error has come back in {returns} conversations since its fix was learned: {lesson.text}"]
    message += [f"A rule file names the failing command: {line}" for line in lines]
    message.append(f"To have the command declined before it runs: `{guard}`")
    return {"id": lesson.id, "returns": returns, "rule_lines": lines, "command": guard, "message": "\n".join(message)}


def _rule_lines(ctx: Context, fix: Fix) -> Iterator[str]:
    """Yield the lines of rule files that name the failing command, since they may be the cause."""
    if ctx.remote or not ctx.place or not ctx.place.folder:
        return
    replaced = fix.rewrite.old_start if fix.shape == "instead" else ()
    names = {fix.goal, " ".join(rewrites.head(fix.failing)), " ".join(replaced)} - {""}
    for name, path in clients.existing_rule_files(ctx.settings, ctx.place.folder):
        with suppress(OSError, InvalidInput):
            for number, line in enumerate(read_text(path).text.split("\n"), 1):
                words = " ".join(word.strip("'\".,:;()*") for word in line.replace("`", " ").split())
                # Our own export of this fix names the command too.
                if any(f" {failing} " in f" {words} " for failing in names) and fix.error not in line:
                    yield f"{name}:{number}: {one_line(line, 120)}"
