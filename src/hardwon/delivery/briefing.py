"""The briefing: what an agent is told before it starts, whatever its task. Hooks, tools and commands all ask here.

To add a line, write a function that returns remarks, the most important first, and list it in `for_conversation`.
A section of lessons also goes into `standing_lessons`, from which the tools and `hardwon brief` take theirs.
"""

from hardwon import kinds
from hardwon.delivery import budget, relevant
from hardwon.learn.failures import dead_ends, traps
from hardwon.loops import summary
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.model.lessons import RULE, Lesson
from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.store import lessons
from hardwon.store.context import Context, around

SUBAGENT_CHARS = 800
_RULE_PAGES = 4
"""Rules are read `max_rules` at a time, and a rule file may state the best of them already."""
_MOST_LINT_RULES = 5
_MOST_RETIRED = 3
_RETIRED_CHARS = 200


def for_conversation(ctx: Context, trace: Trace, event: Event) -> list[Remark]:
    """Return the briefing of a conversation that starts, is resumed or has been compacted."""
    project, client = trace.project, event.client
    if event.moment == "subagent_start":
        sections = _unstated(ctx, client, [_instructions(ctx, project), *_warnings(ctx, trace)])
        return budget.fit(sections, min(SUBAGENT_CHARS, ctx.settings.briefing_chars))
    may_be_stated = [
        _work(ctx, trace, compacted=event.moment == "compaction") + _instructions(ctx, project),
        *_warnings(ctx, trace),
        _retired(ctx, project),
    ]
    sections = [_rules(ctx, project, client), _open_loop(ctx, trace, event), *_unstated(ctx, client, may_be_stated)]
    return budget.fit(sections, ctx.settings.briefing_chars)


def standing_lessons(ctx: Context, project: str | None, trace: Trace | None) -> list[Lesson]:
    """Return the lessons of the briefing, for a caller that lays them out itself. None is all projects."""
    trace = trace or Trace("", "task", project or GLOBAL, "", clock.now())
    sections = [_instructions(ctx, project), _rules(ctx, project, client=""), *_warnings(ctx, trace)]
    found = lessons.many(ctx, [remark.lesson for section in sections for remark in section])
    return [lesson for lesson in found if lesson.is_usable and ctx.sees(lesson.project)]


def _instructions(ctx: Context, project: str | None) -> list[Remark]:
    """Return what the person has asked for, the most recently said first."""
    found = lessons.select(ctx, around(project), kinds=kinds.in_section("instructions"))
    newest = sorted(found, key=lambda lesson: -lesson.last_seen)[: ctx.settings.max_rules]
    return [
        Remark(kinds.instruction(lesson), lesson.id, heading="The user's preferences")
        for lesson in relevant.unstated(ctx, "", project, newest)
    ]


def _rules(ctx: Context, project: str | None, client: str) -> list[Remark]:
    most, wanted = ctx.settings.max_rules, kinds.in_section("rules")
    chosen: list[Lesson] = []
    for page in range(_RULE_PAGES):
        rules = lessons.select(ctx, around(project), kinds=wanted, level=RULE, limit=most, offset=page * most)
        chosen += relevant.unstated(ctx, client, project, rules)
        if len(rules) < most or len(chosen) >= most:
            break
    return [relevant.as_remark(lesson, "Standing rules") for lesson in chosen[:most]]


def _work(ctx: Context, trace: Trace, *, compacted: bool) -> list[Remark]:
    """Return where the work stands: this conversation's own after compaction, otherwise the branch's."""
    if compacted:
        from hardwon.handoff import compaction

        return compaction.reminders(ctx, trace, summary.open_todos(ctx, trace))
    from hardwon.handoff import notes

    return notes.at_start(ctx, trace, summary.open_todos)


def _open_loop(ctx: Context, trace: Trace, event: Event) -> list[Remark]:
    return [] if ctx.remote else summary.reminders(ctx, trace.project, event.place.branch if event.place else "")


def _warnings(ctx: Context, trace: Trace) -> list[list[Remark]]:
    """Return three sections: errors that keep coming back, lint rules, and commands that cannot work for now."""
    dead_ends.expire(ctx)
    blocked = lessons.select(ctx, (trace.project,), kinds=kinds.in_section("dead ends"))
    return [
        [_trap(lesson) for lesson in traps.likely(ctx, trace)],
        _lint_rules(ctx, trace.project),
        [Remark(lesson.text, lesson.id, heading="Dead ends for now") for lesson in blocked],
    ]


def _trap(lesson: Lesson) -> Remark:
    command = kinds.FIX.detail(lesson).command
    proposed = (command,) if command and command in lesson.text else ()
    return Remark(f"{lesson.text} ({lesson.id})", lesson.id, proposed, "Traps in this project")


def _lint_rules(ctx: Context, project: str) -> list[Remark]:
    heading = "Lint and compiler rules most often broken here (keep them, do not suppress them)"
    return [
        Remark(": ".join(filter(None, (lesson.key, kinds.LINT.detail(lesson).message))), lesson.id, heading=heading)
        for lesson in lessons.select(ctx, (project,), kinds=kinds.in_section("lint"), limit=_MOST_LINT_RULES)
        if lesson.confidence >= traps.TRACES_TO_BRIEF
    ]


def _retired(ctx: Context, project: str) -> list[Remark]:
    """Return the lessons that a rule file may still state, until one briefing has said that they are retired."""
    heading = "Retired, so disregard it in the rule files until `hardwon export-platform` is run again"
    remarks = []
    for lesson, files in lessons.retired_but_exported(ctx, (project, GLOBAL))[:_MOST_RETIRED]:
        words = f"{lesson.key} {lesson.text}" if kinds.of(lesson).is_named_by_key else lesson.text
        remarks.append(Remark(f"{one_line(words, _RETIRED_CHARS)} (in {', '.join(files)})", lesson.id, heading=heading))
    return remarks


def _unstated(ctx: Context, client: str, sections: list[list[Remark]]) -> list[list[Remark]]:
    """Leave out what the client's rule files say. That a lesson in them has retired is still news."""
    cited = lessons.many(ctx, [remark.lesson for section in sections for remark in section if remark.lesson])
    if not (active := [lesson.id for lesson in cited if lesson.state == "active"]):
        return sections
    from hardwon.exchange.rules.stated import already_stated

    stated = already_stated(ctx, client, active)
    return [[remark for remark in section if remark.lesson not in stated] for section in sections]
