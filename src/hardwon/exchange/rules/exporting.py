"""Choosing the rules for a file, and keeping its block in step with them."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from hardwon.clients import RuleFile
from hardwon.exchange.rules import block
from hardwon.exchange.rules.lines import bullet
from hardwon.exchange.rules.locations import Location
from hardwon.exchange.rules.stated import stated_in
from hardwon.lessons.relevant import proven
from hardwon.model.files import TextFile, read_text, replace_file
from hardwon.model.ids import derived_id
from hardwon.model.lessons import RULE, Entry, Lesson
from hardwon.model.records import GLOBAL
from hardwon.store import ledger, notices, projects
from hardwon.store.context import Context

HEADING = ("## Learned rules", "", "Kept by hardwon, which rewrites this block. Write your own rules outside it.", "")

_SHARE_OF_A_FULL_FILE = 0.1


class Draft(NamedTuple):
    saved: TextFile | None
    text: str | None
    """What the file would hold; None for no file."""
    rules: list[Lesson]
    warnings: list[str]

    @property
    def changed(self) -> bool:
        return self.text != (self.saved.text if self.saved else None)


def rules(ctx: Context, project: str = "", *, personal: bool = False) -> list[Lesson]:
    """Return the rules for a file, best first. A project's files are shared, so they get only the team's lessons."""
    audiences = ("team", "me") if personal else ("team",)
    return [lesson for lesson in proven(ctx, project, RULE) if lesson.audience in audiences and lesson.is_usable]


def as_new_file(ctx: Context, file: RuleFile, candidates: Sequence[Lesson]) -> tuple[str, list[Lesson]]:
    """The text of a file that holds only our block, and the rules that fit in it."""
    return _with_block(None, None, file, candidates[: ctx.settings.max_rules], "\n")


def draft(ctx: Context, location: Location) -> Draft:
    """Return what `write` would write, without changing anything."""
    saved = read_text(location.path) if os.path.exists(location.path) else None
    text = saved.text if saved else None
    found = block.find(text or "", location.path)
    candidates = rules(ctx._replace(place=location.place), personal=location.personal)
    by_hand = stated_in(_own_text(text or "", found), candidates)
    if wanted := [lesson for lesson in candidates if lesson.id not in by_hand][: ctx.settings.max_rules]:
        text, stated = _with_block(text, found, location.file, wanted, (saved or TextFile()).newline)
        return Draft(saved, text, stated, _warnings(location, text, found, len(wanted) - len(stated)))
    # With nothing to put in their place, instinct's rules stay.
    if saved and found and found.owner == "hardwon":
        text = None if _holds_only_ours(saved, found, location.file) else block.remove(saved.text, found)
    return Draft(saved, text, [], [])


def write(ctx: Context, location: Location) -> Draft:
    # The store's lock also keeps two exports from interleaving, with no lock file in the user's folders.
    with ctx.db.write():
        done = draft(ctx, location)
        if done.rules:
            _note_export(ctx._replace(place=location.place), location, done.rules)
        project = projects.find(ctx, location.place) if location.place else None
        notices.withdraw_for_file(ctx, project or GLOBAL, os.path.basename(location.path))
        if done.changed and done.text is None:
            os.unlink(os.path.realpath(location.path))
        elif done.changed:
            replace_file(location.path, (done.saved or TextFile()).encode(done.text or ""))
    return done


def _with_block(
    text: str | None, found: block.Block | None, file: RuleFile, wanted: Sequence[Lesson], newline: str
) -> tuple[str, list[Lesson]]:
    """`text`, None for a new file, with as many of the rules as its client will read."""
    if not wanted:
        return "", []
    lines = [bullet(lesson) for lesson in wanted]
    blocks = [(block.enclose((*HEADING, *lines[:count]), newline), count) for count in range(len(lines), 0, -1)]
    for new, count in blocks:
        if text is None:
            placed = _header(file) + new + newline
        else:
            placed = block.replace(text, found, new) if found else block.append(text, new, newline)
        if not file.limit or file.size(placed) <= file.limit:
            return placed, list(wanted[:count])
    # Clients cut off the end of a file that is too long, so a short block goes to the top.
    room = file.limit * _SHARE_OF_A_FULL_FILE
    new, count = next((pair for pair in blocks if file.size(pair[0]) <= room), blocks[-1])
    return block.prepend(_own_text(text or "", found), new, newline), list(wanted[:count])


def _own_text(text: str, found: block.Block | None) -> str:
    return block.remove(text, found) if found else text


def _header(file: RuleFile) -> str:
    return f"---\n{file.front_matter}\n---\n\n" if file.front_matter else ""


def _holds_only_ours(saved: TextFile, found: block.Block, file: RuleFile) -> bool:
    """Whether an export created the file. One that was there but empty starts with the block's blank line."""
    before, after = saved.text[: found.start], saved.text[found.end :]
    return before.replace("\r\n", "\n") == _header(file) and not after.strip()


def _note_export(ctx: Context, location: Location, stated: Sequence[Lesson]) -> None:
    project = projects.for_write(ctx)
    name = os.path.basename(location.path)
    for lesson in stated:
        entry_id = derived_id("exported", lesson.id, project, name)
        ledger.append(ctx, lesson, Entry("exported", project, note=name, id=entry_id))


def _warnings(location: Location, text: str, replaced: block.Block | None, left_out: int) -> list[str]:
    file, (folder, name) = location.file, os.path.split(location.path)
    limit = f"the {file.limit:,} {file.unit} that its client reads"
    warnings = [file.legacy_notice] if file.successor else []
    if replaced and replaced.owner != "hardwon":
        warnings.append(f"This replaced {replaced.owner}'s block. `hardwon import` takes its rules from its database.")
    if file.limit and file.size(text) > file.limit:
        warnings.append(f"{name} is longer than {limit}, so the rules stand at its top and its end is not read.")
    if left_out:
        warnings.append(f"{left_out} more would not fit in {limit}. Shorten {name} to make room.")
    if os.path.isfile(os.path.join(folder, file.override)):
        warnings.append(f"{file.override} is read instead of {name} for as long as it exists.")
    return warnings
