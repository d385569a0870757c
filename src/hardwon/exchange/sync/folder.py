"""Sharing through a repository: the files under `.hardwon/`.

A file is written once, is named after its content, and is never edited. So no merge can conflict, not even between
two branches of one person. Only a forgotten lesson's files are deleted.

Evidence that needs a format after the first goes into `lessons/format-N/`, where hardwon 0.1 does not look.
"""

import json
import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from hardwon import kinds
from hardwon.exchange.sync import journal, receiving, shared, wire
from hardwon.exchange.sync.shared import TRAVELLING, Shared
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.files import read_text, replace_file
from hardwon.model.ids import derived_id
from hardwon.model.records import Json
from hardwon.store import gate, lessons
from hardwon.store.context import Context

_ABOUT = """\
# Lessons for coding agents

`hardwon sync` writes these files and reads those of your teammates. Review and commit them like code: what they say
reaches the agent of everyone who has accepted them with `hardwon sync --accept`.

Each file holds some evidence for one lesson, and is never edited. To change or remove a lesson, do so in hardwon and
sync again.
"""


class Contents(NamedTuple):
    files: dict[Path, Shared]
    problems: list[str]
    """Why each of the other files was left alone."""


def of(ctx: Context) -> Path | None:
    """Return the folder in which the current repository's lessons are or would be, if there is a repository."""
    if not ctx.place or not ctx.place.git_dir:
        return None
    root = Path(ctx.place.folder).resolve() / ".hardwon"
    # A cloned link could make us read, write and delete anywhere.
    for path in (root, root / "lessons", *root.glob("lessons/format-*")):
        if path.resolve() != path:
            raise Refused(f"{path} is a link. hardwon shares lessons only through a plain folder.")
    return None if root == Path(ctx.settings.home).resolve() else root


def opt_in(root: Path) -> None:
    if not os.path.lexists(root / "README.md"):
        replace_file(root / "README.md", _ABOUT.encode())


def has_opted_in(root: Path) -> bool:
    return (root / "README.md").exists() or (root / "lessons").is_dir()


def read(root: Path) -> Contents:
    contents = Contents({}, [])
    for path in sorted([*root.glob("lessons/*.json"), *root.glob("lessons/format-*/*.json")]):
        try:
            if path.is_symlink() or not path.is_file():
                raise InvalidInput("not a plain file")
            contents.files[path] = wire.read_file(read_text(path).text)
        except (InvalidInput, OSError) as error:
            cause = str(error).replace(str(path), "the file")
            contents.problems.append(f"{path.relative_to(root.parent).as_posix()}: {cause}")
    return contents


def sync(ctx: Context, project: str, root: Path, files: dict[Path, Shared]) -> Counter[str]:
    """Take in the files and write our news. Counts as `receiving.receive` does, the lessons `sent`, and the gaps."""
    journal.catch_up(ctx, project, relay=False)
    tally = receiving.receive(ctx, project, files.values()) + shared.gaps_in(files.values())
    there = shared.gathered(files.values())
    written = {(item.name, entry.id) for item in there for entry in item.entries}
    buried = {item.name: item.forgotten for item in there if item.forgotten}
    named = {item.name for item in there if item.entries}
    for item in _own(ctx, project):
        unwritten = (entry for entry in item.entries if (item.name, entry.id) not in written)
        news = [entry for entry in unwritten if TRAVELLING[entry.kind].in_git != "never"]
        has_news = any(TRAVELLING[entry.kind].in_git == "at once" for entry in news)
        # Forgetting what the repository never held is nobody else's business.
        if has_news or (item.name in named and item.forgotten > buried.get(item.name, 0)):
            _write(root, item._replace(entries=tuple(news)), _title(ctx, project, item))
            tally["sent"] += 1
        if item.forgotten:
            buried[item.name] = item.forgotten
    for path, item in files.items():
        # An entry that we cannot read may be later than the tombstone, so its file is a newer version's to delete.
        if item.entries and not item.skipped and max(entry.time for entry in item.entries) <= buried.get(item.name, 0):
            path.unlink(missing_ok=True)
    return tally


def _own(ctx: Context, project: str) -> list[Shared]:
    """Return the whole journal, since the branch that is checked out may lack any part of it."""
    found, page = [], journal.Page([], 0, more=True)
    while page.more:
        page = journal.read(ctx, project, page.position, relay=False)
        found += page.lessons
    return shared.gathered(found)


def _title(ctx: Context, project: str, item: Shared) -> str:
    if item.forgotten:
        return "forgotten"
    lesson = lessons.stored(ctx, item.identity(project).id)
    words = lesson.text if lesson and not kinds.of(lesson).is_named_by_key else item.key
    return "-".join([item.kind, *re.findall(r"[a-z0-9]+", gate.strict(words).lower())])[:50].rstrip("-")


def _write(root: Path, item: Shared, title: str) -> None:
    """Write a file for each format among the entries, so that older versions get all that they can read."""
    for number in {shared.format_of(item, entry) for entry in item.entries} or {1}:
        part = item._replace(entries=tuple(entry for entry in item.entries if shared.format_of(item, entry) == number))
        folder = root / "lessons" if number == 1 else root / "lessons" / f"format-{number}"
        _write_file(folder, title, {"format": number} | wire.dump_lesson(part))


def _write_file(folder: Path, title: str, document: Json) -> None:
    text = _laid_out(document)
    # Characters that a reviewer cannot see are spelled out.
    text = "".join(char if char.isprintable() or char == "\n" else json.dumps(char)[1:-1] for char in text)
    path = folder / f"{title}.{derived_id(text)}.json"
    path.unlink(missing_ok=True)  # a link of this name must not be followed
    replace_file(path, text.encode())


def _laid_out(document: Json) -> str:
    """Return JSON with one line for each entry, so that two files have no lines in common.

    Git takes a deleted file and a new one that are half alike for a rename, which conflicts with a teammate's deletion.
    """
    entries = ",\n".join(f"  {json.dumps(entry, ensure_ascii=False)}" for entry in document.get("evidence", ()))
    if not entries:
        return json.dumps(document) + "\n"
    head = json.dumps(document | {"evidence": []}, ensure_ascii=False).removesuffix("]}")
    return f"{head}\n{entries}\n]}}\n"
