"""Whether `init` has registered a client's hooks, so that a second route to the same event can stand aside.

A client runs a plugin's hooks as well as those in its settings, and some also run Claude Code's.
"""

import os
from contextlib import suppress

from hardwon import clients
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.records import Place
from hardwon.model.settings import Settings


def has_hooks(settings: Settings, place: Place | None, name: str, event: str = "") -> bool:
    """Whether the user's or the project's settings run hardwon's hook: for this event, if one is given."""
    client = clients.get(name)
    if not client.hook_files:
        return False
    of_user, in_project = client.hook_files
    rules = client.user_rules or clients.RuleFile("")
    paths = [clients.RuleFile(of_user, moved_by=rules.moved_by, moved_folders=rules.moved_folders).of_user(settings)]
    for path in paths + ([os.path.join(place.folder, in_project)] if place else []):
        with suppress(OSError, InvalidInput):
            text = read_text(path).text.replace(";", " ")
            if "hardwon-hook" in text and f" {name} {event} ".replace("  ", " ") in text:
                return True
    return False
