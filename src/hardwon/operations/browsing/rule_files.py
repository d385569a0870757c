"""The rule files on this machine: which have fallen behind the lessons, and the preview of a rewrite."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from hardwon import kinds
from hardwon.exchange.rules import block, exporting, locations
from hardwon.exchange.rules.lines import read_bullet
from hardwon.exchange.rules.locations import Location
from hardwon.exchange.rules.stated import stated_in
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.files import read_text
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL, Json
from hardwon.operations.browsing.common import inside, require_version
from hardwon.operations.declare import Name, operation
from hardwon.operations.tools.rule_files import Target, write_platform
from hardwon.store import lessons, projects, tombstones
from hardwon.store.context import Context, Scope

_UNUSABLE = (OSError, InvalidInput, Refused)


class FoundFile(NamedTuple):
    name: str
    """Its path, from the home folder if it lies there."""
    project: str
    """GLOBAL for the person's own file, which applies in every project."""
    target: str


class Mention(NamedTuple):
    file: FoundFile
    is_by_hand: bool
    """The lesson stands outside our block, where no rewrite reaches it."""


@operation
def preview_rules(ctx: Context, project: Name = "", target: Target = "claude", personal: bool = False) -> Json:
    """A rule file as it is and as it would be, or the `problem` with it.

    `path` is "" where this machine has no place for such a file.
    """
    ctx = inside(ctx, project)
    file = locations.target_named(target)
    choices = {"targets": locations.targets(), "target": file, "personal": personal, "path": "", "problem": ""}
    if not (locations.user_level(file) if personal else ctx.place):
        return choices
    try:
        location = locations.of_target(ctx, target, personal=personal)
        draft = exporting.draft(ctx, location)
    except _UNUSABLE as error:
        return choices | {"problem": _short(ctx, _in_words(error))}
    before, after = draft.saved.text if draft.saved else "", draft.text or ""
    return choices | {
        "path": _short(ctx, location.path),
        "before": before,
        "after": after,
        "is_deleted": draft.changed and draft.text is None,
        "rules": len(draft.rules),
        "rule_at": ctx.settings.rule_at,
        "warnings": draft.warnings,
        "seen": derived_id("preview", location.path, before, after),
    }


@operation
def write_rules(
    ctx: Context, seen: Name, project: Name = "", target: Target = "claude", personal: bool = False
) -> Json:
    """Write the change that `preview_rules` gave with the mark `seen`, and no other."""
    with ctx.db.write():
        require_version(
            seen,
            preview_rules(ctx, project, target, personal).get("seen", ""),
            "Nothing was written, because the file or its rules changed after that preview. The page is now current.",
        )
        try:
            return write_platform(inside(ctx, project), target, personal)
        except OSError as error:
            raise Refused(f"Nothing was written. {_in_words(error)}") from error


def outdated(ctx: Context, scope: Scope) -> dict[FoundFile, str]:
    """Return the files whose block has fallen behind the lessons, each with a mark of the rules that it should hold."""
    found = {}
    for file, location, text in _existing(ctx, scope):
        if block.START in text or block.END in text:
            try:
                draft = exporting.draft(ctx, location)
                rules, is_behind = draft.rules, _is_behind(ctx, text, draft.text or "")
            except _UNUSABLE:
                # Its preview says what is wrong with it.
                rules, is_behind = exporting.rules(ctx._replace(place=location.place), personal=location.personal), True
            if is_behind:
                found[file] = derived_id(*sorted(lesson.version for lesson in rules))
    return found


def mentions(ctx: Context, lesson: Lesson) -> list[Mention]:
    """Return the rule files that state a lesson. Agents read it there, whatever becomes of it here."""
    found = []
    for file, location, text in _existing(ctx, None if GLOBAL in lesson.reach else tuple(lesson.reach)):
        if stated_in(text, [lesson]):
            with suppress(Refused):
                ours = block.find(text, location.path)
                text = block.remove(text, ours) if ours else text
            found.append(Mention(file, bool(stated_in(text, [lesson]))))
    return found


def _is_behind(ctx: Context, text: str, rewritten: str) -> bool:
    """Whether a file states a rule that has changed or gone, or lacks one. The order of its rules does not matter.

    A block that a teammate committed holds rules that this store never had. A rewrite would drop them, so lacking
    our own is then no reason to ask for one.
    """
    old, new = ({rule for line in one.splitlines() if (rule := read_bullet(line))} for one in (text, rewritten))
    dropped = [rule.lesson or kinds.HABIT.identity(rule.key).id for rule in old - new]
    if dropped:
        return any(lessons.stored(ctx, one) or tombstones.forgotten_at(ctx, one) for one in dropped)
    return new != old


def _existing(ctx: Context, scope: Scope) -> Iterator[tuple[FoundFile, Location, str]]:
    """Yield the person's own rule files and those of these projects, each once, with their text."""
    seen = set()
    for project, there in _places(ctx, [one.id for one in projects.every(ctx)] if scope is None else scope):
        for file in locations.targets():
            own = locations.user_level(file)
            path = file.under(there.place.folder) if there.place else own.of_user(ctx.settings) if own else ""
            if os.path.isfile(path) and (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                try:
                    location = locations.of_target(there, file.targets[0], personal=not there.place)
                    text = read_text(path).text
                except _UNUSABLE:
                    continue
                yield FoundFile(_short(ctx, location.path), project, file.targets[0]), location, text


def _places(ctx: Context, project_ids: Sequence[str]) -> list[tuple[str, Context]]:
    with_folders = [(project, there) for project in project_ids if (there := inside(ctx, project)).place]
    return [(GLOBAL, inside(ctx, GLOBAL)), *with_folders]


def _short(ctx: Context, path: str) -> str:
    home = os.path.join(ctx.settings.user_home, "")
    return os.path.join("~", path.removeprefix(home)) if path.startswith(home) else path


def _in_words(error: Exception) -> str:
    if not isinstance(error, OSError):
        return str(error).removeprefix("path: ")
    return f"The rule file cannot be used: {(error.strerror or str(error)).lower()}."
