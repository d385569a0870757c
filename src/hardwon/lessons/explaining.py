"""A lesson's evidence, in plain words."""

from collections import Counter
from collections.abc import Sequence

from hardwon import kinds
from hardwon.lessons import activity, clashes, records
from hardwon.model import clock
from hardwon.model.lessons import DISCREDITED, MATURE, RAW, RULE, Entry, Lesson, count_changes
from hardwon.model.records import GLOBAL, Json
from hardwon.model.text import counted, how_often, one_line
from hardwon.store import aliases, checks, ledger, projects, traces
from hardwon.store.context import Context

_WORDS = {
    "verified": "seen to work",
    "shown": "shown to an agent",
    "helped": "followed, and it worked",
    "recurred": "the error came back",
    "refuted": "followed, and it did not work",
    "held": "held for review",
    "exported": "written to a rule file",
}
_OBSERVERS = {"user": "stated by the user", "team": "stated by a teammate", "agent": "stated by an agent"}
_AUDIENCES = {
    "me": "It is not shared with a team, unless you share it with `hardwon review --share`.",
    "machine": "It stays on this machine.",
}
_CHECKED = {
    "kept": "the agent kept to it",
    "stopped": "its check stopped the agent",
    "broken": "the agent broke it",
    "reminded": "the agent was reminded of it",
}
_QUOTED_CHARS = 200


def explain(ctx: Context, lesson: Lesson, limit: int, record: Sequence[str] = ()) -> Json:
    """Return a `summary` of a few sentences, and as `evidence` the newest `limit` entries, oldest first.

    `record` says how the lesson has fared in use, where its learner keeps figures of its own.
    """
    entries, labels = ledger.entries(ctx, lesson.id), projects.labels(ctx)
    disputed = [clash for clash in clashes.find(ctx, [lesson]) if lesson in (clash.leader, clash.loser)]
    summary = [
        _standing(ctx, lesson, entries),
        _reach(lesson, labels),
        _AUDIENCES.get(lesson.audience),
        "All of its evidence comes from one short stretch of work, so it may not last."
        if records.is_burst(ctx, lesson)
        else "",
        *(record or [_enforcement(ctx, lesson) or _worth(lesson, entries)]),
        *(clashes.describe(clash, labels) for clash in disputed),
    ]
    shown = entries[max(len(entries) - limit, 0) :]
    return {
        "lesson": records.as_record(ctx, lesson)
        | {"kind": lesson.kind, "score": lesson.score, "audience": lesson.audience},
        "summary": list(filter(None, summary)),
        "aliases": aliases.old_keys(ctx, lesson.id),
        "evidence": described(ctx, entries, shown),
        "entries": len(entries),
    }


def described(ctx: Context, entries: list[Entry], chosen: list[Entry]) -> list[Json]:
    """The `chosen` entries of a whole ledger in words, each with what it did to the count."""
    changes, labels = {entry.id: change for entry, change in count_changes(entries)}, projects.labels(ctx)
    return [_evidence(ctx, entry, labels) | {"delta": changes.get(entry.id, 0)} for entry in chosen]


def last_note(entries: list[Entry], kind: str) -> str:
    return next((entry.note for entry in reversed(entries) if entry.kind == kind), "")


def _standing(ctx: Context, lesson: Lesson, entries: list[Entry]) -> str:
    if lesson.state != "active":
        reason = last_note(entries, lesson.state)
        verdict = "It is held until the user approves it" if lesson.state == "held" else "It is retired"
        return f"{verdict}{f' ({reason})' if reason else ''}, and agents are not told it."
    if doubt := lesson.doubt:
        return f"Agents are not told it, since {doubt}. `hardwon review --approve {lesson.id}` brings it back."
    if not lesson.is_usable:
        return "It is paused, and agents are not told it."
    topics = clashes.on_same_topics(ctx, [lesson])
    if all(clashes.loses(ctx, lesson, topics, project) for project in lesson.reach):
        return "It is overruled by a lesson that contradicts it, and agents are not told it."
    levels = {
        RAW: f"raw: agents are told it where it is relevant. At {ctx.settings.mature_at} it becomes mature, and the"
        " `suggest` tool lists it too",
        MATURE: f"mature: the `suggest` tool lists it too. At {ctx.settings.rule_at} it becomes a rule, which can be"
        " exported to rule files",
        RULE: "a rule: it can be exported to rule files",
    }
    if kinds.of(lesson).section == "instructions":
        # Levels do not govern what the person has asked for.
        return f"It is in force, and was stated {how_often(lesson.confidence)}."
    level = levels.get(lesson.level, "universal: a rule that has held in several projects")
    return f"Its count (times stated or seen) is {lesson.confidence:,}, so it is {level}."


def _reach(lesson: Lesson, labels: dict[str, str]) -> str:
    names = ", ".join(sorted(labels[project] for project in lesson.projects if project != GLOBAL and project in labels))
    if GLOBAL in lesson.reach:
        return f"It applies everywhere, with evidence from {names}." if names else "It applies everywhere."
    return f"It applies in {names}." if names else ""


def _enforcement(ctx: Context, lesson: Lesson) -> str:
    """Return what a lesson's check has done, or "" if it has never applied."""
    counts = {outcome: count for _, outcome, count, _ in checks.tallies(ctx, [lesson.id])}
    told = [f"{words} {how_often(counts[outcome])}" for outcome, words in _CHECKED.items() if outcome in counts]
    return f"So far, {'; '.join(told)}." if told else ""


def _worth(lesson: Lesson, entries: list[Entry]) -> str:
    shown = [entry.time for entry in entries if activity.is_delivery(entry)]
    verdicts = Counter(map(activity.verdict, entries))
    opening = f"It was shown {how_often(len(shown))}" if shown else "It has not been shown to an agent"
    if not verdicts["helped"] and not verdicts["failed"]:
        return f"{opening}, and nothing says yet whether it helps."
    outcomes = f"It helped {counted(verdicts['helped'], 'time')} and failed {counted(verdicts['failed'], 'time')}"
    ending = ", too low to be recommended" if lesson.score < DISCREDITED else ""
    return f"{opening}. {outcomes}, for a score of {lesson.score} in 100{ending}."


def _evidence(ctx: Context, entry: Entry, labels: dict[str, str]) -> Json:
    trace = traces.get(ctx, entry.trace) if entry.trace else None
    step = traces.get_step(ctx, entry.step) if entry.step else None
    return {
        "time": clock.iso(entry.time),
        "kind": entry.kind,
        "what": _what(entry),
        "project": labels.get(entry.project, entry.project),
        "author": entry.author,
        "source": (entry.content or {}).get("source", ""),
        "note": entry.note,
        "trace": entry.trace,
        "task": one_line(trace.description, _QUOTED_CHARS) if trace else "",
        "step": entry.step,
        "action": one_line(step.action, _QUOTED_CHARS) if step else "",
    }


def _what(entry: Entry) -> str:
    match entry.kind:
        case "observed":
            return _OBSERVERS.get(entry.origin, "noticed by hardwon" if entry.origin == "mined" else "observed")
        case "rated":
            return f"rated {entry.value} in 100"
        case "outcome":
            return {"helped": "it helped", "failed": "it did not help"}.get(
                activity.verdict(entry), "it helped in part"
            )
        case "edited":
            return f"edited: {', '.join(entry.content or ())}"
        case "questioned":
            is_raised = entry.origin != "user" and (entry.note or "proposal" in (entry.content or {}))
            return "put up for review" if is_raised else "taken out of review"
        case "imported":
            return f"imported with a count of {entry.value:,}"
        case "decayed" if (entry.content or {}).get("withheld"):
            return "withheld from agents"
        case "restored":
            return "brought back from retirement"
        case "decayed":
            return f"lost {counted(entry.value, 'point')} for going unused" if entry.value else "checked again"
        case "shown" if not activity.is_delivery(entry):
            return "pointed out to the user"
    return _WORDS.get(entry.kind, entry.kind)
