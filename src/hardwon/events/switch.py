"""Whether capture is on. Once a conversation has been in an excluded folder, it is off for the rest of it."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress

from hardwon.model.events import Event
from hardwon.model.files import make_private_folder, replace_file
from hardwon.model.records import Place
from hardwon.model.settings import Settings
from hardwon.store import places


def is_on(settings: Settings, event: Event) -> bool:
    """Whether the event may be recorded. If it shows its conversation in an excluded folder, that is noted.

    The note is a file, so that it holds while the store is out of reach. It lapses if its entry leaves the setting.
    """
    if not settings.capture or not any(settings.capture_off):
        return settings.capture
    path = os.path.join(settings.home, "capture-off", event.trace)
    with suppress(OSError, ValueError), open(path, encoding="utf-8") as file:
        since, entry = file.read().split(" ", 1)
        if entry in settings.capture_off and not 0 < event.time < int(since):
            return False
    entry = excluding(settings, event.place, event.folder) or _excluding_elsewhere(settings, event)
    if entry:
        with suppress(OSError):
            make_private_folder(settings.home)
            replace_file(path, f"{event.time} {entry}".encode(), private=True)
    return not entry


def is_checked(settings: Settings, event: Event) -> bool:
    """Whether the person's checks apply to a call that is not recorded, as they do outside the excluded folders."""
    return event.moment == "before_step" and settings.capture and not excluding(settings, event.place, event.folder)


def excluding(settings: Settings, place: Place | None, folder: str = "") -> str:
    """Return the entry of `capture_off` that covers a project or a folder, or "".

    An entry is a project's name or remote, or a folder with all that lies below it. `*` stands for any part of a name.
    """
    names = (place.name, place.remote, os.path.basename(place.folder)) if place else ()
    # A worktree lies elsewhere, but keeps its git folder in the main one.
    return _covering(settings, names, (folder, place.folder, place.git_dir) if place else (folder,))


def _excluding_elsewhere(settings: Settings, event: Event) -> str:
    """The same for an editor's other open folders, the files of a call, and the folders that a command changes to."""
    for root in filter(None, event.roots):
        if entry := excluding(settings, places.detect(root, settings.user_home), os.path.realpath(root)):
            return entry
    paths = list(event.paths)
    if event.kind == "command" and "cd " in event.action:
        from hardwon.parsing.shell import simple_commands

        paths += [command.words[-1] for command in simple_commands(event.action) if command.words[:1] == ("cd",)]
    return _covering(settings, (), (os.path.normpath(os.path.join(event.folder, _at_home(settings, p))) for p in paths))


def _covering(settings: Settings, names: Iterable[str], folders: Iterable[str]) -> str:
    names, folders = list(filter(None, names)), [_slashed(folder) for folder in folders if folder]
    for entry in filter(None, settings.capture_off):
        typed = _at_home(settings, entry)
        spellings = {typed, os.path.realpath(typed)} if os.path.isabs(typed) else {typed}
        if any(re.fullmatch(_pattern(entry), name) for name in names) or any(
            re.match(_pattern(_slashed(spelling)), folder) for spelling in spellings for folder in folders
        ):
            return entry
    return ""


def _pattern(entry: str) -> str:
    return re.escape(entry).replace(r"\*\*", ".*").replace(r"\*", "[^/]*")


def _at_home(settings: Settings, path: str) -> str:
    return re.sub(r"^(?:~|\$HOME\b|\$\{HOME\})", lambda _: settings.user_home, path)


def _slashed(folder: str) -> str:
    return os.path.normcase(folder).replace("\\", "/").rstrip("/") + "/"
