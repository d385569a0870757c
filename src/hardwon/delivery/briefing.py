"""The briefing: what an agent is told before it starts, whatever its task. Hooks, tools and commands all ask here.

To add a line, write a function that returns a `Section`, and list it in `_sections`. A section of lessons also goes
into `standing_lessons`, from which the tools take theirs.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon import kinds
from hardwon.delivery import budget, commands, relevant
from hardwon.exchange.rules.stated import already_stated
from hardwon.handoff import notes
from hardwon.learn.failures import dead_ends, lint_rules, traps
from hardwon.loops import summary
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.model.lessons import RULE, Lesson
from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import counted
from hardwon.parsing.excerpts import shortened
from hardwon.store import checkouts, lessons, projects
from hardwon.store.context import Context, Scope, around

SUBAGENT_CHARS = 800
_RULE_PAGES = 4
"""Rules are read `max_rules` at a time, and a rule file may state the best of them already."""
_MOST_RETIRED = 3
_RETIRED_CHARS = 200


class Section(NamedTuple):
    noun: str
    """What one of its lines is called, in saying how many were left out."""
    remarks: Sequence[Remark]
    """The most important first."""
    more: int = 0
    """How many lines it has beyond `max_rules`."""


def for_conversation(ctx: Context, trace: Trace, event: Event, *, whole: bool = False) -> list[Remark]:
    """Return the briefing of a conversation that starts, is resumed or has been compacted, or that of a subagent.

    With `whole`, nothing is left out for lack of room.
    """
    room = ctx.settings.briefing_chars
    if whole:
        ctx, room = ctx._replace(settings=ctx.settings._replace(max_rules=2**20)), 2**40
    elif event.moment == "subagent_start":
        room = min(room, SUBAGENT_CHARS)
    sections = _unstated(ctx, event.client, _sections(ctx, trace, event))
    said = budget.fit([section.remarks for section in sections], room)
    if not _left_out(sections, said):
        return said
    # The note is longest when it names every section.
    longest = sum(len(note.text) + 1 for note in _left_out(sections, []))
    said = budget.fit([section.remarks for section in sections], room - longest)
    return budget.fit([said + _left_out(sections, said)], room)


def standing_lessons(ctx: Context, project: str | None, trace: Trace | None) -> list[Lesson]:
    """Return the lessons of the briefing, for a caller that lays them out itself. None is all projects."""
    trace = trace or Trace("", "task", project or GLOBAL, "", clock.now())
    scope = _scope(ctx, project)
    sections = [_instructions(ctx, scope, project, ""), _rules(ctx, scope, project, ""), *_warnings(ctx, trace)]
    found = lessons.many(ctx, [remark.lesson for section in sections for remark in section.remarks])
    return [lesson for lesson in found if lesson.is_usable and ctx.sees(lesson.project)]


def _sections(ctx: Context, trace: Trace, event: Event) -> list[Section]:
    project, client, scope = trace.project, event.client, _scope(ctx, trace.project)
    instructions = _instructions(ctx, scope, project, client)
    working = Section("command", commands.for_briefing(ctx, project, client, event.folder))
    if event.moment == "subagent_start":
        return [
            instructions,
            working._replace(remarks=[one for one in working.remarks if one.to == "agent"]),
            *_warnings(ctx, trace),
        ]
    return [
        instructions,
        _rules(ctx, scope, project, client),
        working,
        *_work(ctx, trace, compacted=event.moment == "compaction"),
        Section("loop note", _open_loop(ctx, trace, event)),
        *_warnings(ctx, trace),
        Section("retired rule", _retired(ctx, project)),
    ]


def _left_out(sections: list[Section], said: list[Remark]) -> list[Remark]:
    topics = {remark.topic for remark in said}
    counts = [(one.more + sum(remark.topic not in topics for remark in one.remarks), one.noun) for one in sections]
    named = ", ".join(counted(number, noun) for number, noun in counts if number)
    return [Remark(f"Not shown: {named}. `hardwon brief --all` lists everything.", key="left out")] if named else []


def _scope(ctx: Context, project: str | None) -> Scope:
    """Return the project with what is global and, if the caller is in a submodule, the repositories around it."""
    outer = checkouts.superprojects(ctx.place, ctx.settings.user_home) if ctx.place and not ctx.remote else []
    if project is None or not outer or not ctx.place or projects.find(ctx, ctx.place) not in (project, None):
        return around(project)
    return (project, GLOBAL, *filter(None, (projects.find(ctx, place) for place in outer)))


def _instructions(ctx: Context, scope: Scope, project: str | None, client: str) -> Section:
    """Return what the person has asked for, the most recently said first."""
    found = lessons.select(ctx, scope, kinds=kinds.in_section("instructions"))
    found = [lesson for lesson in found if not kinds.PREFERENCE.detail(lesson).paused]
    newest = relevant.unstated(ctx, client, project, sorted(found, key=lambda lesson: -lesson.last_seen))
    most = ctx.settings.max_rules
    remarks = [Remark(kinds.instruction(one), one.id, heading="The user's instructions") for one in newest[:most]]
    return Section("instruction", remarks, len(newest[most:]))


def _rules(ctx: Context, scope: Scope, project: str | None, client: str) -> Section:
    most, wanted = ctx.settings.max_rules, kinds.in_section("rules")
    chosen: list[Lesson] = []
    for page in range(_RULE_PAGES):
        rules = lessons.select(ctx, scope, kinds=wanted, level=RULE, limit=most, offset=page * most)
        chosen += relevant.unstated(ctx, client, project, rules)
        if len(rules) < most or len(chosen) >= most:
            break
    unread = lessons.count(ctx, scope, wanted, RULE) - (page + 1) * most if len(rules) == most else 0
    remarks = [relevant.as_remark(lesson, "Rules learned in earlier work") for lesson in chosen[:most]]
    return Section("rule", remarks, len(chosen[most:]) + unread)


def _work(ctx: Context, trace: Trace, *, compacted: bool) -> list[Section]:
    """Return where the work stands: this conversation's own after compaction, otherwise the branch's."""
    if not compacted:
        return [Section("summary", notes.at_start(ctx, trace, summary.open_todos))]
    from hardwon.handoff import compaction

    reminders = compaction.reminders(ctx, trace, summary.open_todos(ctx, trace))
    return [Section("summary", notes.at_compaction(ctx, trace)), Section("reminder", reminders)]


def _open_loop(ctx: Context, trace: Trace, event: Event) -> list[Remark]:
    return [] if ctx.remote else summary.reminders(ctx, trace.project, event.place.branch if event.place else "")


def _warnings(ctx: Context, trace: Trace) -> list[Section]:
    """Return the errors that keep coming back, the lint rules, and the commands that cannot work for now."""
    found = lessons.select(ctx, (trace.project,), kinds=kinds.in_section("dead ends"))
    blocked = [lesson for lesson in found if not dead_ends.has_expired(lesson)]
    return [
        Section("known error", [_trap(lesson) for lesson in traps.likely(ctx, trace)]),
        Section("lint rule", [_lint_rule(lesson) for lesson in lint_rules.likely(ctx, trace.project)]),
        Section(
            "failing command",
            [Remark(lesson.text, lesson.id, heading="Commands that are failing for now") for lesson in blocked],
        ),
    ]


def _trap(lesson: Lesson) -> Remark:
    command = kinds.FIX.detail(lesson).command
    proposed = (command,) if command and command in lesson.text else ()
    return Remark(f"{lesson.text} ({lesson.id})", lesson.id, proposed, "Known errors here, and their fixes")


def _lint_rule(lesson: Lesson) -> Remark:
    heading = "Lint rules most often broken here (follow them, do not suppress them)"
    return Remark(": ".join(filter(None, (lesson.key, kinds.LINT.detail(lesson).message))), lesson.id, heading=heading)


def _retired(ctx: Context, project: str) -> list[Remark]:
    """Return the lessons that a rule file may still state, until one briefing has said that they are retired."""
    heading = "No longer true, though still in a rule file until `hardwon export-platform` is run again"
    remarks = []
    for lesson, files in lessons.retired_but_exported(ctx, (project, GLOBAL))[:_MOST_RETIRED]:
        words = f"{lesson.key} {lesson.text}" if kinds.of(lesson).is_named_by_key else lesson.text
        remarks.append(
            Remark(f"{shortened(words, _RETIRED_CHARS)} (in {', '.join(files)})", lesson.id, heading=heading)
        )
    return remarks


def _unstated(ctx: Context, client: str, sections: list[Section]) -> list[Section]:
    """Leave out the warnings that the client's rule files give."""
    cited = lessons.many(ctx, [remark.lesson for section in sections for remark in section.remarks if remark.lesson])
    if not (active := [lesson.id for lesson in cited if lesson.state == "active" and kinds.of(lesson).is_mined]):
        return sections
    stated = already_stated(ctx, client, active)
    return [one._replace(remarks=[line for line in one.remarks if line.lesson not in stated]) for one in sections]
