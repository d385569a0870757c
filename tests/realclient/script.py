"""What the scripted model can do, in no client's terms."""

from typing import NamedTuple


class Shell(NamedTuple):
    command: str


class Tool(NamedTuple):
    """One of hardwon's."""

    name: str
    arguments: dict


class Write(NamedTuple):
    path: str
    content: str


class Plan(NamedTuple):
    """The client's own to-do list, as a status for each item."""

    items: dict[str, str]


class FillContext(NamedTuple):
    """Codex only: report so many tokens that it compacts. The next step is the summary."""


class Delegate(NamedTuple):
    """Start a subagent that has only this task, and wait for it."""

    task: str


class Say(NamedTuple):
    text: str
