"""What the person is told when an instruction is saved: what applies, what waits, what it replaced, how to undo it."""

from hardwon import kinds
from hardwon.learn.instructions.remembering import Outcome
from hardwon.lessons import proposals
from hardwon.model import limits
from hardwon.model.checks import Check
from hardwon.model.records import GLOBAL
from hardwon.model.text import full_stop, quoted


def of(outcome: Outcome, record: str = "", *, only_its_check: bool = False) -> list[str]:
    """Return the lines. `record` says what the check would have stopped, and `only_its_check` that the rest is old."""
    lesson, proposal = outcome.lesson, proposals.of(outcome.lesson)
    check = Check.of(kinds.PREFERENCE.detail(lesson).check)
    words = full_stop(quoted(lesson.text, limits.NAME))
    about = " ".join(filter(None, (f"Check: {check.describe()}" if check.as_json() else "", record)))
    approve = f"`hardwon review --approve {lesson.id}`"
    if lesson.state == "retired":
        return [f"Not remembered, since you retired it: {words} To bring it back: {approve}"]
    if lesson.state == "held":
        reason = full_stop(f"It waits because {proposal.reason}") if proposal else ""
        undo = f"To approve: {approve}. To discard: `hardwon forget {lesson.id}`"
        return [" ".join(filter(None, (f"Held for your approval: {words}", reason, about, undo)))]
    where = "for all projects" if GLOBAL in lesson.projects else "for this project"
    undo = f"`hardwon rules edit {lesson.id} --no-check`" if only_its_check else f"`hardwon forget {lesson.id}`"
    lines = [" ".join(filter(None, (f"Remembered {where}: {words}", about, f"To undo: {undo}")))]
    for old in outcome.replaced:
        old_words = quoted(old.text, limits.NAME)
        if old.id in lesson.overrides:
            lines.append(f"In this project it replaces {old_words} ({old.id}), which stays elsewhere.")
        else:
            lines.append(f"It replaces {full_stop(old_words)} To bring that back: `hardwon review --approve {old.id}`")
    if proposal:
        dismiss = f"`hardwon review --dismiss {lesson.id}`"
        lines.append(f"Waiting for your approval: {proposal.reason}. To approve: {approve}. To decline: {dismiss}")
    return lines
