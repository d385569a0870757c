"""What a client's `rules.py` declares: the files of instructions that it loads, and the ones to write for it."""

import os
from typing import NamedTuple

from hardwon.clients import part
from hardwon.model.settings import Settings

WITH_RULES = ("claude-code", "codex", "gemini-cli", "antigravity", "cursor", "windsurf", "copilot", "opencode")


class RuleFile(NamedTuple):
    path: str
    """From the project's root, or from the home folder for a user's own file."""
    targets: tuple[str, ...] = ()
    """What `export_platform` calls it; the first name is the one shown."""
    fallbacks: tuple[str, ...] = ()
    """Files that the client loads while `path` is absent, so that creating `path` could hide them."""
    override: str = ""
    """A file that the client loads instead, if it exists."""
    front_matter: str = ""
    """What a new file needs in order to be loaded."""
    limit: int = 0
    """How much of the file the client reads; 0 for all of it."""
    unit: str = "characters"

    def size(self, text: str) -> int:
        return len(text.encode()) if self.unit == "bytes" else len(text)

    def under(self, root: str) -> str:
        """Its full path, or that of the fallback which is in use."""
        choices = [os.path.join(root, *name.split("/")) for name in (self.path, *self.fallbacks)]
        return next(filter(os.path.lexists, choices), choices[0])

    def of_user(self, settings: Settings) -> str:
        """The full path of a user's own file, in the client's folder wherever that has been moved to."""
        folder, _, rest = self.path.partition("/")
        root = dict(settings.moved_folders).get(folder) or os.path.join(settings.user_home, folder)
        return os.path.join(root, *rest.split("/"))


class Rules(NamedTuple):
    project: tuple[RuleFile, ...] = ()
    """The first is the one that the client's own name exports to."""
    user: RuleFile | None = None
    also_loaded: tuple[str, ...] = ()
    """Other files of a project that the client always loads."""


def rules_of(client: str) -> Rules:
    rules: Rules = part(client, "rules").RULES if client in WITH_RULES else Rules()
    return rules
