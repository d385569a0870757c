"""The person's instructions with their checks and records, and the changes that only the person makes to them."""

from collections import Counter
from typing import get_args

from hardwon import kinds
from hardwon.delivery import guards
from hardwon.lessons import clashes, records, review, statements
from hardwon.lessons.checks import past, validation
from hardwon.model import clock, limits
from hardwon.model.checks import Check
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import Entry, Lesson, is_explicit
from hardwon.model.records import GLOBAL, Json
from hardwon.model.text import one_line
from hardwon.operations.declare import Count, Name, operation
from hardwon.store import checks, gate, ledger, lessons, projects
from hardwon.store.context import Context
from hardwon.store.records import require_writable

_SOURCES = {"user": "you", "team": "a teammate", "agent": "an agent", "mined": "a prompt", "imported": "an import"}


@operation
def list_rules(ctx: Context, project: Name = "") -> list[Json]:
    """The instructions that apply or wait for review, and the guards, each with its source, check and record."""
    return _described(ctx, applying(ctx, project))


def applying(ctx: Context, project: str) -> list[Lesson]:
    """Return the lessons of `list_rules`."""
    scope = projects.nearby(ctx, project)
    found = lessons.select(ctx, scope, kinds=kinds.in_section("instructions"), states=("active", "held"))
    guarded = [one for one in lessons.guarded(ctx) if one not in found and (scope is None or {*scope} & {*one.reach})]
    return sorted(found, key=lambda lesson: (lesson.first_seen, lesson.id)) + guarded


@operation
def read_rule(ctx: Context, id: Name, limit: Count = 20) -> Json:
    """One instruction, with its latest `occasions`, newest first.

    An occasion's `step` is the call itself or, for one that never ran, the step before it.
    """
    lesson = _require(ctx, id)
    occasions = [
        {"time": clock.iso(entry.time), "outcome": entry.note, "trace": entry.trace, "step": entry.step}
        | {"what": (entry.content or {}).get("what", "")}
        for entry in checks.occasions(ctx, lesson.id, limit)
    ]
    return _described(ctx, [lesson])[0] | {"occasions": occasions}


@operation
def edit_rule(ctx: Context, id: Name, text: str = "", check: Json | None = None) -> Json:
    """Change an instruction's words, or replace its check; `{}` removes that. `past` is what a new check would stop."""
    new = None if check is None else validation.parse(check)
    lesson = _require(ctx, id)
    rule = change_rule(ctx, lesson, text.strip() and as_instruction(text), new)
    home = GLOBAL if GLOBAL in lesson.reach else lesson.projects[0]
    return rule | {"past": past.try_on(ctx, new, home).sentence if new and new.as_json() else ""}


def as_instruction(text: str) -> str:
    """Return the words as they would be stored. Raises InvalidInput if there are none, or too many."""
    words = one_line(gate.clean(text, limits.PROSE))
    if not words:
        raise InvalidInput("Write the instruction, in one sentence as you would say it to your agent.")
    if len(words) > limits.NAME:
        raise InvalidInput(f"An instruction has at most {limits.NAME} characters, and this has {len(words):,}.")
    return words


def change_rule(ctx: Context, lesson: Lesson, text: str, check: Check | None) -> Json:
    """Give an instruction new words, unless `text` is blank, and a new check, unless that is None."""
    content: Json = {} if check is None else {"check": check.as_json()}
    if (text := text.strip()) and text != lesson.text:
        # The words that were quoted may no longer fit.
        content |= {"text": text, "quote": ""}
    return _change(ctx, lesson, "edit", content)


@operation
def pause_rule(ctx: Context, id: Name, paused: bool = True) -> Json:
    """Stop telling and enforcing an instruction on this machine, or start again."""
    return _change(ctx, _require(ctx, id), "pause" if paused else "resume", {"paused": paused})


@operation
def share_rule(ctx: Context, id: Name) -> Json:
    """Let an instruction and its check go to the team, who each accept it before it applies."""
    review.require_person(ctx, "share an instruction")
    with ctx.db.write():
        lesson = _require(ctx, id)
        require_writable(ctx, lesson)
        return _described(ctx, [review.share(ctx, lesson, "")])[0]


def _require(ctx: Context, reference: str) -> Lesson:
    lesson = records.find(ctx, reference) or lessons.require(ctx, reference)
    if kinds.of(lesson).section != "instructions" and not lesson.guard:
        raise InvalidInput(f"{lesson.id} is not an instruction. `hardwon rules` lists them.")
    return lesson


def _change(ctx: Context, lesson: Lesson, verb: str, content: Json) -> Json:
    review.require_person(ctx, f"{verb} an instruction")
    require_writable(ctx, lesson)
    if not kinds.PREFERENCE.includes(lesson):
        undo = f"hardwon guard {lesson.id} --off" if lesson.guard else f"hardwon review --retire {lesson.id}"
        raise InvalidInput(f"{lesson.id} was learned, not stated, so it cannot be changed here. To end it: `{undo}`.")
    now = {"text": lesson.text} | kinds.PREFERENCE.detail(lesson)._asdict()
    with ctx.db.write():
        if changes := {name: value for name, value in content.items() if value != now[name]}:
            lesson = ledger.append(ctx, lesson, Entry("edited", lesson.projects[0], content=changes))
            statements.know_by(ctx, lesson, lesson.text)
            clashes.report(ctx)
        return _described(ctx, [lesson])[0]


def _described(ctx: Context, found: list[Lesson]) -> list[Json]:
    counts: dict[str, Counter[str]] = {lesson.id: Counter() for lesson in found}
    latest: dict[str, int] = {}
    for lesson_id, outcome, count, last in checks.tallies(ctx, list(counts)):
        counts[lesson_id][outcome], latest[lesson_id] = count, max(last, latest.get(lesson_id, 0))
    return [
        rule
        | {
            "source": source_of(ctx, lesson),
            "applied": counts[lesson.id].total(),
            **{outcome: counts[lesson.id][outcome] for outcome in get_args(checks.Outcome)},
            "last_applied": clock.iso(latest[lesson.id]) if lesson.id in latest else "",
        }
        for lesson, rule in zip(found, as_rules(ctx, found), strict=True)
    ]


def as_rules(ctx: Context, found: list[Lesson]) -> list[Json]:
    """Return what each instruction says and where it applies, without its source and its record."""
    labels = projects.labels(ctx)
    return [
        _rule(lesson) | {"projects": sorted(labels.get(one, one) for one in lesson.reach if one and ctx.sees(one))}
        for lesson in found
    ]


def _rule(lesson: Lesson) -> Json:
    is_stated = kinds.PREFERENCE.includes(lesson)
    detail = kinds.PREFERENCE.detail(lesson) if is_stated else kinds.PREFERENCE.blank
    check = Check.of(detail.check)
    guard = f"Declines `{guards.command_of(lesson)}` once in a conversation." if lesson.guard else ""
    return {
        "id": lesson.id,
        "text": lesson.text if is_stated else kinds.instruction(lesson),
        "quote": detail.quote,
        "state": "paused" if detail.paused and lesson.state == "active" else lesson.status,
        "everywhere": GLOBAL in lesson.reach,
        "shared": lesson.audience == "team",
        "check": check.as_json(),
        "effect": check.describe() if check.as_json() else guard,
    }


def source_of(ctx: Context, lesson: Lesson) -> Json:
    """Return who first gave the instruction, when, and in which conversation."""
    entries = ledger.entries(ctx, lesson.id, ("observed", "imported", "verified", "edited"))
    # hardwon may have noticed the words in a prompt just before someone stated them as an instruction.
    unknown = Entry("observed", time=lesson.first_seen, origin="imported")
    first = next(filter(is_explicit, entries), entries[0] if entries else unknown)
    who = _SOURCES.get(first.origin, first.origin)
    if first.origin == "team" and first.author:
        who = first.author
    elif first.origin == "agent" and (first.content or {}).get("quote") and lesson.state == "active":
        who = "you, through an agent"
    elif kinds.of(lesson).is_mined or kinds.VETO.includes(lesson):
        who = "what hardwon saw"
    return {"who": who, "origin": first.origin, "time": clock.iso(first.time), "trace": first.trace, "step": first.step}
