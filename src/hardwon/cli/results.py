"""Printing the results that several commands share: lessons, rule files and reports on transcripts."""

from collections.abc import Callable, Sequence

from hardwon import kinds
from hardwon.cli import output
from hardwon.cli.scope import Scope
from hardwon.events import switch
from hardwon.lessons import clashes
from hardwon.model.lessons import DISCREDITED, Lesson
from hardwon.model.records import Json
from hardwon.model.settings import Settings
from hardwon.model.text import counted
from hardwon.store import lessons, projects
from hardwon.store.context import Context

_FILES_NAMED = 10
_SLOTS = {"{args}": "the command's own arguments", "{root}": "the project's folder", "{branch}": "the branch"}


def print_lessons(ctx: Context, covered: Scope, found: Sequence[Json], empty: str = "") -> None:
    """Print lessons, given as the records that the tools return."""
    stored = {lesson.id: lesson for lesson in lessons.many(ctx, [record["id"] for record in found])}
    losers = overruled(ctx, list(stored.values()), projects.nearby(ctx, covered.project) if covered.name else None)
    rows = (
        (
            lesson.id,
            kind_of(lesson),
            lesson.confidence,
            "" if covered.name else reach_of(record),
            (f"[overruled by {losers[lesson.id]}] " if lesson.id in losers else "") + text_of(lesson),
        )
        for record in found
        if (lesson := stored.get(record["id"]))
    )
    output.table(("ID", "KIND", "SEEN", "PROJECT", "LESSON"), rows, empty=empty)
    explain_slots(*(lesson.text for lesson in stored.values() if kinds.FIX.includes(lesson)))


def overruled(ctx: Context, found: Sequence[Lesson], within: tuple[str, ...] | None = None) -> dict[str, str]:
    """By id, the lesson that agents are told instead of one that contradicts it, in any of these projects."""
    relevant = (clash for clash in clashes.find(ctx, found) if within is None or clash.project in within)
    return {clash.loser.id: clash.leader.id for clash in relevant}


def state_of(ctx: Context, lesson: Lesson) -> str:
    if lesson.is_usable and (leader := overruled(ctx, [lesson]).get(lesson.id)):
        return f"overruled: it contradicts {leader}, which agents are told where both apply"
    if lesson.is_usable and lesson.score < DISCREDITED:
        return "not told to agents, since it has mostly not helped"
    way_back = f"`hardwon review --approve {lesson.id}` brings it back"
    states = {
        "active": "in use" if lesson.is_usable else f"paused, until `hardwon rules resume {lesson.id}`",
        "withheld": f"not told to agents, since {lesson.doubt}; {way_back}",
        "held": f"not told to agents until you approve it: `hardwon review --approve {lesson.id}`",
        "retired": f"retired; {way_back}",
    }
    return states[lesson.status]


def warn_if_off(ctx: Context) -> None:
    """Say so if what was just printed has no effect, since the hooks are switched off."""
    if not ctx.settings.capture or switch.excluding(ctx.settings, ctx.place):
        where = " here" * ctx.settings.capture
        output.note(f"Capture is off{where}, so hooks tell your agent nothing and stop nothing. See `hardwon status`.")


def explain_slots(*fixes: str) -> None:
    meanings = [f"{slot} with {meaning}" for slot, meaning in _SLOTS.items() if slot in " ".join(fixes)]
    if meanings:
        output.note(f"In a fix, hardwon fills in {' and '.join(meanings)}.")


def print_stored(found: Sequence[Lesson]) -> None:
    output.table(("ID", "KIND", "LESSON"), ((lesson.id, kind_of(lesson), text_of(lesson)) for lesson in found))


def kind_of(lesson: Lesson) -> str:
    return kinds.of(lesson).label.lower()


def text_of(lesson: Lesson) -> str:
    """Word a lesson for a list. A habit goes by its key, and one that agents are not told says so first."""
    # A key with spaces was made by hardwon, and nobody types it.
    if kinds.of(lesson).is_named_by_key and " " not in lesson.key:
        text = f"{lesson.key} ({lesson.text})" if lesson.text else lesson.key
    else:
        text = lesson.text if kinds.PREFERENCE.includes(lesson) else kinds.instruction(lesson)
    if kinds.FIX.includes(lesson) and (error := kinds.FIX.detail(lesson).error):
        # In an error, the slot only stands for a name that varies.
        text = text.replace(error, error.replace("{args}", "…"))
    return text if lesson.is_usable else f"[{lesson.status if lesson.status != 'active' else 'paused'}] {text}"


def standing_of(record: Json, settings: Settings) -> str:
    """Say what a habit's count has earned it."""
    if record["state"] != "active":
        return "It waits for `hardwon review`." if record["state"] == "held" else "It is retired, and no longer told."
    standing = {
        "raw": f"It is suggested to agents once it has been seen {counted(settings.mature_at, 'time')}.",
        "mature": f"It is suggested to agents, and becomes a rule at {settings.rule_at:,}.",
        "rule": "It is a rule: agents are told, and rule files get it.",
        "universal": "It is a rule in every project.",
    }[record["level"]]
    return standing + " It was seen only within a few minutes, so it may not last." * bool(record["burst"])


def reach_of(record: Json) -> str:
    return "all projects" if not record["project"] or record["level"] == "universal" else ", ".join(record["projects"])


def fix_figures(fixes: Json) -> str:
    """Return one line on how fixes were used, or "" before any fix has been learned."""
    if not fixes["fixes"]:
        return ""
    others = {"held": "to approve", "withheld": "withheld", "retired": "retired"}
    rest = [f"{fixes[state]:,} {words}" for state, words in others.items() if fixes[state]]
    in_use = ", ".join([f"{fixes['active']:,} in use", *rest])
    if not fixes["shown"]:
        return f"{in_use}; none has been given to an agent yet"
    outcomes = f"followed {fixes['followed']:,}, worked {fixes['helped']:,}, did not work {fixes['refuted']:,}"
    return f"{in_use}; given to an agent {counted(fixes['shown'], 'time')} ({outcomes})"


def show_content(result: Json, key: str, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
    elif result[key]:
        output.document(result[key])
    else:
        output.note(result["hint"])


def show_written(result: Json, as_json: bool) -> None:
    if as_json:
        output.print_json(result)
        return
    path, rules = result["path"], counted(result["rule_count"], "rule")
    if result["rule_count"]:
        output.say(f"Wrote {rules} to {path}." if result["changed"] else f"{path} is up to date, with {rules}.")
    else:
        nothing = "No rules to write: no lesson that may be shared has been seen often enough yet."
        output.say(f"No rules are left, so hardwon's block was taken out of {path}." if result["changed"] else nothing)
    for warning in result.get("warnings", ()):
        output.note(warning)


def show_transcript_report(report: Json, files: Sequence[str], as_json: bool, in_words: Callable[[Json], None]) -> None:
    if as_json:
        output.print_json(report)
    elif not files:
        output.note("No transcripts of past conversations were found. If you have some, give their files or folder.")
    else:
        in_words(report)
        for reason in report["skipped_files"][:_FILES_NAMED]:
            output.note(f"Skipped: {reason}")
        if len(report["skipped_files"]) > _FILES_NAMED:
            output.note("--json names all the files that were skipped.")


def working_command(one: Json) -> str:
    """Word one of a project's `commands`."""
    folders = "" if one["folders"] == ["."] else f" in {', '.join(one['folders'])}"
    took = f"{one['seconds']:g} s, " if "seconds" in one else ""
    return f"{one['purpose'].capitalize()}: `{one['command']}`{folders} ({took}last passed {one['last_passed']})"
