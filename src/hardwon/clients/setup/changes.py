"""Working out what would change in a client's files, and then changing them."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from hardwon.clients.setup.destination import NAME, Destination
from hardwon.clients.setup.documents import Document, document_for
from hardwon.clients.setup.parts import InstructionFile, MinimumSetting, Part
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.files import TextFile, decode, replace_file

LARGEST_BYTES = 64 * 1024 * 1024


class Change(NamedTuple):
    path: str
    before: bytes | None
    """None where there is no file."""
    after: bytes | None
    summaries: Sequence[str]
    backup: str = ""
    """Where `before` is copied first."""
    spent_backup: str = ""
    """A backup that is no longer needed, because `after` is the same."""

    @property
    def verb(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "change"


class _File(NamedTuple):
    path: str
    content: bytes | None
    saved: TextFile

    def document(self) -> Document:
        return document_for(self.path, self.saved)


def read_document(path: str) -> Document:
    """Parse a settings file. A missing file gives an empty document."""
    return _read(path).document()


def to_install(dest: Destination, parts: Iterable[Part]) -> list[Change]:
    """Work out the changes that add the parts. Raises InvalidInput, naming any file that cannot be understood."""
    changes = []
    for path, its_parts in _by_file(parts).items():
        file = _read(path)
        document, summaries = file.document(), []
        for part in its_parts:
            text = document.text
            part.add(document)
            if document.text != text:
                summaries.append(part.summary)
        if summaries:
            backup = _backup_for(dest, file, its_parts)
            changes.append(Change(path, file.content, file.saved.encode(document.text), summaries, backup))
    return changes


def to_uninstall(dest: Destination, parts: Iterable[Part]) -> list[Change]:
    """Work out the changes that remove the parts. The person's edits stay; an unedited file gets its old bytes back."""
    changes = []
    for path, its_parts in _by_file(parts).items():
        file = _read(path)
        document, backup = file.document(), _backup_path(dest, path)
        if not holds_any(document, its_parts):
            continue
        original = _original(path, backup, its_parts)
        was, summaries = original.document(), []
        for part in reversed(its_parts):
            text = document.text
            part.take_out(document, was)
            if document.text != text:
                summaries.append(part.summary.partition(":")[0])
        if not summaries:
            continue
        if not document.says_the_same(was) or (original.content is None and os.path.islink(path)):
            change = Change(path, file.content, file.saved.encode(document.text), summaries)
        elif original.content is not None:
            change = Change(path, file.content, original.content, summaries, spent_backup=backup)
        else:
            change = Change(path, file.content, None, summaries, _backup_for(dest, file, its_parts))
        changes.append(change)
    return changes


def apply(dest: Destination, changes: Sequence[Change]) -> None:
    """Write the changes. Folders that a deletion empties go too, unless they were there, empty, before hardwon came."""
    for change in changes:
        if _read(change.path).content != change.before:
            raise Refused(f"{change.path} was changed by another program just now. Run the command again.")
        _require_writable(os.path.realpath(change.path))
    for change in changes:
        try:
            _write(dest, change)
        except OSError as error:
            raise Refused(f"{change.path} could not be written: {error.strerror}.") from error


def holds_any(document: Document, parts: Iterable[Part]) -> bool:
    """Whether hardwon is in this file. A number that is high enough may well be the person's own."""
    return any(part.is_in(document) for part in parts if not isinstance(part, MinimumSetting))


def _backup_for(dest: Destination, file: _File, parts: Sequence[Part]) -> str:
    """Return where to copy the file before it changes, or "". The copy from before hardwon came outlasts later runs."""
    backup = _backup_path(dest, file.path)
    if file.content is None:
        return ""
    if not holds_any(file.document(), parts):
        return backup
    return backup if _has_more(file, parts) and not os.path.exists(backup) else ""


def _backup_path(dest: Destination, path: str) -> str:
    """Return a backup's path: beside the file, but never in a work tree, since settings can hold keys."""
    if dest.project and dest.project.git_dir:
        inside = os.path.relpath(path, dest.project.folder)
        path = os.path.join(dest.project.git_dir, NAME, os.path.basename(dest.project.folder), inside)
    return f"{path}.before-{NAME}.bak"


def _require_writable(path: str) -> None:
    for needed in filter(os.path.exists, (path, _nearest_folder(path))):
        if not os.access(needed, os.W_OK):
            raise Refused(f"{needed} is read-only.")


def _write(dest: Destination, change: Change) -> None:
    if change.backup and change.before is not None:
        replace_file(change.backup, change.before, private=True)
    if change.after is None:
        os.unlink(change.path)
        _remove_empty(dest, os.path.dirname(change.path))
    else:
        folder = _nearest_folder(change.path)
        if not os.listdir(folder) and not _is_root(dest, folder):
            replace_file(_empty_mark(dest, folder), b"")
        replace_file(change.path, change.after)
    if change.spent_backup:
        _discard(dest, change.spent_backup)


def _empty_mark(dest: Destination, folder: str) -> str:
    """Return the path of the backup of an empty folder, which tells it from a folder that `init` made."""
    return _backup_path(dest, os.path.join(folder, ".empty"))


def _discard(dest: Destination, backup: str) -> None:
    os.unlink(backup)
    if dest.project and dest.project.git_dir:
        with suppress(OSError):  # other backups remain
            os.removedirs(os.path.dirname(backup))


def _remove_empty(dest: Destination, folder: str) -> None:
    while not (_is_root(dest, folder) or os.path.islink(folder)):
        mark = _empty_mark(dest, folder)
        if any(os.path.join(folder, name) != mark for name in os.listdir(folder)):
            return
        if os.path.exists(mark):
            _discard(dest, mark)
            return
        os.rmdir(folder)
        folder = os.path.dirname(folder)


def _is_root(dest: Destination, folder: str) -> bool:
    return folder in (dest.settings.user_home, dest.project.folder if dest.project else "")


def _nearest_folder(path: str) -> str:
    folder = os.path.dirname(path)
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def _by_file(parts: Iterable[Part]) -> dict[str, list[Part]]:
    """Group the parts by file. Two links to one file count as one, under the first."""
    first_names: dict[str, str] = {}
    files: dict[str, list[Part]] = {}
    for part in parts:
        files.setdefault(first_names.setdefault(os.path.realpath(part.file), part.file), []).append(part)
    return files


def _read(path: str) -> _File:
    try:
        with open(path, "rb") as file:
            content = file.read(LARGEST_BYTES + 1)
    except FileNotFoundError:
        return _File(path, None, TextFile())
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}.") from error
    if len(content) > LARGEST_BYTES:
        raise InvalidInput(f"{path} is larger than the limit of {LARGEST_BYTES:,} bytes.")
    return _File(path, content, decode(content, path))


def _original(path: str, backup: str, parts: Sequence[Part]) -> _File:
    """Return the file as it was before hardwon came: the backup, if it dates from then, else no file."""
    try:
        file = _read(backup)._replace(path=path)
        if not holds_any(file.document(), parts):
            return file
    except InvalidInput:
        pass  # Uninstalling works without it, only less exactly.
    return _File(path, None, TextFile())


def _has_more(file: _File, parts: Sequence[Part]) -> bool:
    """Whether the file holds anything that hardwon could not write again."""
    document, empty = file.document(), document_for(file.path, TextFile())
    for part in parts:
        if isinstance(part, InstructionFile):
            return document.text != part.text
        part.take_out(document, empty)
    return not document.says_the_same(empty)
