"""The style rules that agents' own edits keep breaking in a project."""

from hardwon import kinds
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.store import branch_spans, fixes, ledger, lessons
from hardwon.store.context import Context

_MOST_PER_STEP = 12
_MOST_BRIEFED = 5
_CANDIDATES = 20
_TRACES_TO_BRIEF = 2
_PATIENCE = 10
"""A rule that was broken in n traces keeps its line through _PATIENCE * n traces in which it is not."""


def count(ctx: Context, trace: Trace, step: Step) -> None:
    """Record each style rule that a command found broken in a file that this trace edited, once for the trace."""
    from hardwon.parsing import lint

    if not (broken := lint.style_rules(step.output)):
        return
    edits = branch_spans.edits_before(ctx, step)
    own = {one.rule: one.message for one in broken[::-1] if any(_names(edit, one.file) for edit in edits)}
    for rule, message in list(own.items())[:_MOST_PER_STEP]:
        text = f"Follow the lint rule {rule}" + (f' ("{message}")' if message else "")
        content = {"text": text, "message": message, "is_style": True}
        entry = evidence.entry("observed", trace, step)._replace(content=content)
        ledger.record(ctx, kinds.LINT.identity(rule, trace.project), entry)


def likely(ctx: Context, project: str) -> list[Lesson]:
    """Return the rules that were broken often and lately enough to be broken again, the most often broken first."""
    found = lessons.select(ctx, (project,), kinds=kinds.in_section("lint"), limit=_CANDIDATES)
    usual = (one for one in found if one.confidence >= _TRACES_TO_BRIEF and kinds.LINT.detail(one).is_style)
    return [lesson for lesson in usual if _is_current(ctx, lesson)][:_MOST_BRIEFED]


def _is_current(ctx: Context, lesson: Lesson) -> bool:
    patience = _PATIENCE * lesson.confidence
    return fixes.count_traces_since(ctx, lesson, ("observed", "imported", "approved"), patience + 1) <= patience


def _names(edit: str, file: str) -> bool:
    """Whether an edit is of a file that a linter names, perhaps from another folder or by its whole path."""
    return bool(file) and any(
        f"/{word}".endswith(f"/{file}") or file.endswith(f"/{word}") for word in edit.replace(">", " ").split()
    )
