"""Whether capture is on."""

import os

from hardwon.model.events import Event
from hardwon.model.settings import Settings


def is_on(settings: Settings, event: Event) -> bool:
    """`capture_off` lists projects by name or remote, and folders, which cover all that lies below them."""
    names = (event.place.name, event.place.remote, os.path.basename(event.place.folder)) if event.place else ()
    # A worktree lies elsewhere, but keeps its git folder in the main one.
    folders = (event.folder, event.place.folder, event.place.git_dir) if event.place else (event.folder,)
    for entry in filter(None, settings.capture_off):
        off = _slashed(settings.user_home + entry[1:] if entry.startswith("~") else entry)
        if entry in names or any(_slashed(folder).startswith(off) for folder in filter(None, folders)):
            return False
    return settings.capture


def _slashed(folder: str) -> str:
    return os.path.normcase(folder).replace("\\", "/").rstrip("/") + "/"
