"""The coding clients. Each is a package here, found by its folder: `claude_code/` is the client `claude-code`.

    __init__.py      CLIENT = Client(...)             its place in lists, and its rule files
    setup.py         setup(Destination) -> Setup      what `hardwon init` writes into its settings
    hooks.py         ADAPTER = HookAdapter(...)       only if it has hooks
    transcripts.py   READER = TranscriptReader(...)   only if it keeps transcripts
    memories.py      READER = MemoryReader(...)       only if it has a memory of its own
    plugin.py        files(Plugin) -> Files           only if this repository holds a plugin for it

They are separate modules so that a hook loads only the first and the third, and only those of its own client.
The declarations are plain classes because defining a NamedTuple would slow every hook.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from types import ModuleType
from typing import TYPE_CHECKING, Literal

from hardwon.model.events import Event, Moment
from hardwon.model.records import Json
from hardwon.model.remarks import Speech
from hardwon.model.settings import Settings

if TYPE_CHECKING:
    Module = Literal["setup", "hooks", "transcripts", "memories", "plugin"]


class RuleFile:
    """A file of instructions that a client loads, and that hardwon can write rules into."""

    def __init__(
        self,
        path: str,
        targets: tuple[str, ...] = (),
        fallbacks: tuple[str, ...] = (),
        override: str = "",
        front_matter: str = "",
        limit: int = 0,
        unit: str = "characters",
        moved_by: str = "",
        moved_folders: int = 1,
        successor: str = "",
    ) -> None:
        self.path = path
        """From the project's root, or from the home folder for a user's own file."""
        self.targets = targets
        """What `export_platform` calls it; the first name is the one shown."""
        self.fallbacks = fallbacks
        """Files that the client loads while `path` is absent, so that creating `path` could hide them."""
        self.override = override
        """A file that the client loads instead, if it exists."""
        self.front_matter = front_matter
        """What a new file needs in order to be loaded."""
        self.limit = limit
        """How much of the file the client reads; 0 for all of it."""
        self.unit = unit
        self.moved_by = moved_by
        """The variable that moves a user's own file. Its name ends in `_HOME` or `_DIR`."""
        self.moved_folders = moved_folders
        """How many of the folders in `path` that variable stands for; 0 if it stands for the home folder."""
        self.successor = successor
        """The target that has replaced it. Newer versions of the client may not load this one."""
        self.in_user_folder = "/".join(path.split("/")[moved_folders:])

    @property
    def legacy_notice(self) -> str:
        advice = f"Newer versions of its client may not read {self.path}. Export to {self.successor} instead."
        return advice if self.successor else ""

    def size(self, text: str) -> int:
        return len(text.encode()) if self.unit == "bytes" else len(text)

    def under(self, root: str) -> str:
        """Return its full path in a project, or that of the fallback which is in use."""
        choices = [os.path.join(root, *name.split("/")) for name in (self.path, *self.fallbacks)]
        return next(filter(os.path.lexists, choices), choices[0])

    def user_folder(self, settings: Settings) -> str:
        """Return the client's own folder, in which a user's own file lies."""
        moved = dict(settings.folder_variables).get(self.moved_by)
        return moved or os.path.join(settings.user_home, *self.path.split("/")[: self.moved_folders])

    def of_user(self, settings: Settings) -> str:
        """Return the full path of a user's own file."""
        return os.path.join(self.user_folder(settings), *self.in_user_folder.split("/"))


class Client:
    """What a client's package declares as `CLIENT`."""

    def __init__(
        self,
        position: int = 1_000,
        export_position: int = 0,
        project_rules: tuple[RuleFile, ...] = (),
        user_rules: RuleFile | None = None,
        also_loaded: tuple[str, ...] = (),
        other_user_rules: tuple[str, ...] = (),
        hook_files: tuple[str, str] | None = None,
        shares_hooks: bool = False,
        sent: Callable[[Json], bool] = lambda payload: False,
        agent_variables: tuple[str, ...] = (),
    ) -> None:
        self.position = position
        """Its place in help and reports. Clients without one come last, by name."""
        self.export_position = export_position
        """Its place among the targets of `export-platform`, where that differs."""
        self.project_rules = project_rules
        """The first is the one that the client's own name exports to."""
        self.user_rules = user_rules
        self.also_loaded = also_loaded
        """Other files of a project that the client always loads."""
        self.other_user_rules = other_user_rules
        """Patterns for more files of instructions, in the client's own folder."""
        self.hook_files = hook_files
        """Where `init` puts the hooks for a user and for a project, if events can also arrive by another route."""
        self.shares_hooks = shares_hooks
        """Whether other clients also run the hooks that are registered for this one."""
        self.agent_variables = agent_variables
        """Variables that it sets in the shell where its agent's commands run."""
        self.sent = sent
        """Whether a payload is this client's. Needed by a client that shares its hooks, and by those that run them."""

    def user_folder(self, settings: Settings) -> str:
        """Return the folder that the client's variable names, or would name."""
        return self.user_rules.user_folder(settings) if self.user_rules else settings.user_home


class HookAdapter:
    """Translates between a client's hooks and hardwon's events."""

    def __init__(
        self,
        events: Mapping[str, Moment],
        read: Callable[[Json, str], Event | None],
        reply: Callable[[str, Speech], Json],
        unhooked: Mapping[str, tuple[bytes, ...]] | None = None,
    ) -> None:
        self.events = events
        """The client's events to register, each with its moment."""
        self.pre_tool_event = next((name for name, moment in events.items() if moment == "before_step"), "")
        """The event that can decline a call. A client has one only if an empty reply lets the call through."""
        self.read = read
        """Turns a payload and its event's name into an Event, or into None if it is of no interest."""
        self.reply = reply
        """Turns an event's name and what hardwon has to say into the JSON that the client expects."""
        self.unhooked = unhooked or {}
        """Which of `rejection`, `plan` and `compaction` no hook reports, and the bytes that mark it in a transcript."""


def names(having: Module = "setup") -> list[str]:
    """Return the names of the clients that have this module, in the order in which people see them."""
    return list(_names(having))


@cache
def _names(having: Module) -> list[str]:
    found = (folder.replace("_", "-") for folder in os.listdir(__path__[0]))
    return sorted((name for name in found if has(name, having)), key=lambda name: (get(name).position, name))


def every() -> list[Client]:
    """Return all declarations, in the order in which their rule files are listed."""
    return sorted(map(get, names()), key=lambda client: client.export_position or client.position)


@lru_cache(maxsize=256)
def has(name: str, module: Module) -> bool:
    """Whether a client of this name exists and has this module. Imports nothing."""
    if not name.replace("-", "").isalnum() or not name.islower():
        return False
    return os.path.isfile(os.path.join(__path__[0], name.replace("-", "_"), f"{module}.py"))


def get(name: str) -> Client:
    """Return a client's declaration. An unknown name, as in a recording of another agent, gets an empty one."""
    client: Client = load(name).CLIENT if has(name, "setup") else Client()
    return client


@cache
def load(name: str, module: Module | None = None) -> ModuleType:
    """Import a client's package, or one of its modules."""
    package = f"{__name__}.{name.replace('-', '_')}"
    return __import__(f"{package}.{module}" if module else package, fromlist=["__name__"])


def hook_adapter(name: str) -> HookAdapter:
    adapter: HookAdapter = load(name, "hooks").ADAPTER
    return adapter


def sender(payload: Json, registered: str) -> str:
    """Return the client that sent a payload to a hook of the client `registered`.

    The other clients are loaded only if that client shares its hooks and does not know the payload as its own.
    """
    client = get(registered)
    if not client.shares_hooks or client.sent(payload):
        return registered
    return next((name for name in names("hooks") if get(name).sent(payload)), registered)


def existing_rule_files(settings: Settings, project_folder: str) -> Iterator[tuple[str, str]]:
    """Yield the name to show and the path of each client's files of instructions: the project's, then the user's."""
    import glob

    in_project: list[tuple[str, str]] = []
    of_user: list[tuple[str, str]] = []
    for client in every():
        own = (name for file in client.project_rules for name in (file.path, *file.fallbacks))
        in_project += [(project_folder, name) for name in (*own, *client.also_loaded)]
        if file := client.user_rules:
            inside = (file.in_user_folder, *client.other_user_rules)
            of_user += [(file.user_folder(settings), name) for name in inside]
    seen = set()
    for root, pattern in in_project + of_user:
        # A file that is named for hardwon lies in a folder of which the client loads every file.
        for name in sorted(glob.glob(pattern.replace("hardwon", "*"), root_dir=root)):
            if (path := os.path.normpath(os.path.join(root, name))) not in seen:
                seen.add(path)
                yield name if root == project_folder else path.replace(settings.user_home + os.sep, "~/", 1), path
