"""What a person means by an id, the start of one, or a lesson's words. An agent's tools take only whole ids."""

import re
import shlex
from typing import NamedTuple

from hardwon import kinds
from hardwon.kinds import habit_keys
from hardwon.learn.commands.working import WorkingCommand
from hardwon.model.errors import InvalidInput, NotFound
from hardwon.model.lessons import Lesson, normalise
from hardwon.model.passages import Passage
from hardwon.model.records import GLOBAL, Insight, Step, Trace, WikiPage
from hardwon.model.text import one_line, well_formed
from hardwon.operations import named_commands
from hardwon.store import finding, ledger, lessons, loops, projects, records
from hardwon.store.context import Context
from hardwon.store.records import Record

_ID_CHARS = 12
_SHORTEST_START = 3
_SURE_START, _SURE_START_OF_LESSON = 6, 4
"""A shorter start may be a word, such as `npm`, that an id happens to begin with. Steps far outnumber lessons."""
_MOST_LISTED = 8


class Found(NamedTuple):
    id: str
    noun: str
    """What to call it, such as `lesson`, `conversation` or `commit`."""
    title: str
    record: Record | None = None
    """None for a project or a token."""
    is_guess: bool = False
    """What was given fits nothing else, but does not name it for certain. Ask before erasing it."""
    is_by_id: bool = False
    """It was named by a whole id or key, and not by the start of one or by words."""

    @property
    def described(self) -> str:
        return f"{self.id} is {'an' if self.noun[0] in 'aeiou' else 'a'} {self.noun}"


def find(ctx: Context, reference: str, *, prefer_lessons: bool = False) -> Found:
    """Return the one record that is meant. Raises InvalidInput if there are several, and lists them."""
    typed = well_formed(reference).strip()
    # Ids are printed in brackets, and at the end of sentences.
    bare = typed.strip("[]()`.,:")
    if not bare:
        raise InvalidInput("Give an id, or words of a lesson. `hardwon list` shows both.")
    if found := _by_id(ctx, typed) or _by_id(ctx, bare) or _by_id(ctx, bare.lower()):
        return found._replace(is_by_id=True)
    candidates = _by_words(ctx, typed, whole=True)
    if not candidates:
        partly = _by_words(ctx, typed, whole=False) + _by_start(ctx, bare.lower())
        preferred = [one for one in partly if prefer_lessons and isinstance(one.record, Lesson)]
        candidates = list({one.id: one for one in preferred or partly}.values())
    if not candidates:
        raise NotFound(
            f"Nothing has the id {typed!r}, and no lesson has those words. It may have expired or been forgotten."
            " `hardwon list` shows the lessons, and `hardwon recall WORDS` searches everything."
        )
    if len(candidates) > 1:
        raise InvalidInput(_ambiguity(ctx, typed, candidates))
    return candidates[0]


def named_command(ctx: Context, reference: str) -> WorkingCommand | None:
    """Return the briefing's command with this text, unless that is also an id or the whole text of a lesson."""
    typed = well_formed(reference).strip()
    found = named_commands.find(ctx, typed)
    return None if not found or _by_id(ctx, typed) or _by_words(ctx, typed, whole=True) else found


def lesson(ctx: Context, reference: str) -> Lesson:
    """As `find`. For another kind of record, the error says what can be done with that."""
    found = find(ctx, reference, prefer_lessons=True)
    if isinstance(found.record, Lesson):
        return found.record
    raise InvalidInput(f"{found.described}, not a lesson. {what_to_do(ctx, found)}")


def what_to_do(ctx: Context, found: Found) -> str:
    """Name the commands that act on a record that is no lesson."""
    match found.record:
        case None if found.noun == "token":
            return f"To end it, run `hardwon token revoke {found.id}`."
        case None:
            option = f"--project {shlex.quote(found.title)}"
            return f"`hardwon list {option}` shows its lessons, and `hardwon forget {option}` erases it."
        case Insight(subjects=subjects) if found.noun == "clash":
            return f"It is between the lessons {' and '.join(subjects)}. `hardwon review` settles it."
        case Insight():
            return f"`hardwon insights --dismiss {found.id}` hides it."
        case Trace(kind="loop") if loop := loops.of_trace(ctx, found.id):
            name = loop.session_id
            return f"`hardwon loop show {name}` prints its notes, and `hardwon loop complete {name}` ends it."
    return (
        f"`hardwon show {found.id}` opens it, and `hardwon forget {found.id}` erases it."
        ' To tell your agent something, run `hardwon remember "TEXT"`.'
    )


def lessons_from(ctx: Context, found: Found) -> list[Lesson]:
    """Return the lessons that a record is evidence for, or that an insight is about."""
    match found.record:
        case Insight(subjects=subjects):
            return lessons.many(ctx, subjects)
        case Trace(id=trace):
            step = None
        case Step(trace=trace, id=step) | Passage(trace=str(trace), step=step) if step:
            pass
        case _:
            return []
    entries = ledger.in_trace(ctx, trace, ("observed", "verified", "helped"))
    return lessons.many(ctx, list(dict.fromkeys(entry.lesson for entry in entries if step in (None, entry.step))))


def _by_id(ctx: Context, reference: str) -> Found | None:
    if record := finding.by_any_id(ctx, reference):
        # An id of a piece of evidence leads to its lesson, and a mirrored plan's name to its conversation.
        is_part = isinstance(record, Lesson) and not records.find(ctx, reference)
        is_part = is_part or (isinstance(record, Trace) and record.kind != "loop" and bool(loops.find(ctx, reference)))
        return _found(ctx, record)._replace(is_guess=is_part)
    if reference and (name := projects.names(ctx).get(reference)):
        return Found(reference, "project", name)
    if len(reference) != _ID_CHARS:
        return None
    from hardwon.store import tokens  # slow to load

    named = (token for token in tokens.every(ctx) if token.id == reference and ctx.origin == "user")
    return next((Found(token.id, "token", token.name) for token in named), None)


def _by_start(ctx: Context, start: str) -> list[Found]:
    ids = finding.completions(ctx, start) if len(start) >= _SHORTEST_START and " " not in start else []
    found = filter(None, (_by_id(ctx, whole) for whole in ids))
    return [
        one._replace(is_guess=one.is_guess or not _is_sure_start(start, one))
        for one in found
        if _is_sure_start(start, one) or _is_nearby(ctx, one)
    ]


def _is_nearby(ctx: Context, found: Found) -> bool:
    homes = records.projects_of(ctx, found.record) if found.record and ctx.place else []
    return not homes or not {projects.for_read(ctx), GLOBAL}.isdisjoint(homes)


def _is_sure_start(start: str, found: Found) -> bool:
    """The start of a name never is: `task-1` begins `task-10`."""
    least = _SURE_START_OF_LESSON if isinstance(found.record, Lesson) else _SURE_START
    return found.id.startswith(start) and len(start) >= least


def _by_words(ctx: Context, typed: str, *, whole: bool) -> list[Found]:
    """Return the lessons that have this text, or these words in a row. Other projects' count if this one has none."""
    if not whole and habit_keys.parse(typed).prefix and " " not in typed:
        return []  # a key that is not there is no part of a longer one
    wanted = _words(typed)
    # A text that a table has cut short may end in half a word.
    pattern = f" {wanted}" if typed.endswith("…") else f" {wanted} "

    def fits(one: Lesson) -> bool:
        texts = (one.text, kinds.instruction(one))
        if whole:
            return normalise(typed) in map(normalise, texts)
        return bool(wanted) and any(pattern in f" {_words(text)} " for text in texts)

    fitting = list(filter(fits, lessons.select(ctx, None, states=("active", "held", "retired"))))
    here = {projects.for_read(ctx), GLOBAL}
    nearby = [one for one in fitting if not here.isdisjoint(one.reach)]
    is_guess = not whole or bool(ctx.place and not nearby)
    return [_found(ctx, one)._replace(is_guess=is_guess) for one in nearby or fitting]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold().replace("{args}", "")))


def _found(ctx: Context, record: Record) -> Found:
    match record:
        case Lesson():
            noun, title = "lesson", kinds.instruction(record)
        case Trace():
            noun, title = record.kind, record.description
        case Step():
            noun, title = record.kind if record.kind in ("prompt", "answer", "command") else "step", record.action
        case Passage():
            noun, title = record.kind, record.text
        case Insight():
            noun, title = "clash" if record.source == "clash" else "warning", record.content
        case _:
            from hardwon.knowledge import views

            noun = "wiki page" if isinstance(record, WikiPage) else type(record).__name__.lower()
            title = views.view(ctx, record).name
    return Found(record.id, noun, one_line(title), record)


def _ambiguity(ctx: Context, typed: str, candidates: list[Found]) -> str:
    names, lines = projects.names(ctx), []
    homes = {one.id: records.projects_of(ctx, one.record) if one.record else [] for one in candidates[:_MOST_LISTED]}
    for one in candidates[:_MOST_LISTED]:
        state = f"{one.record.state} " if isinstance(one.record, Lesson) and one.record.state != "active" else ""
        where = ", ".join(filter(None, map(names.get, homes[one.id])))
        lines.append("  " + one_line(f"{one.id} {state}{one.noun}{where and f' in {where}'}: {one.title}", 77))
    more = [f"  and {len(candidates) - _MOST_LISTED:,} more"] * (len(candidates) > _MOST_LISTED)
    return "\n".join([f"{typed!r} could mean any of these, so nothing was done. Give an id:", *lines, *more])
