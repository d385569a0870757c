"""A passage: a dated piece of a project's past that can be read by itself."""

from typing import Literal, NamedTuple

PassageKind = Literal["prompt", "answer", "note", "plan", "report", "command", "edit", "commit"]
"""A note is what the agent said between calls, and a report is a subagent's."""

FileChange = Literal["read", "changed", "deleted"]


class Passage(NamedTuple):
    """A long text is stored as several passages, which together are that text. The last four fields are the store's."""

    kind: PassageKind
    text: str
    time: int
    project: str = ""
    trace: str | None = None
    """None for a commit."""
    step: str = ""
    """The step that it came with."""
    branch: str = ""
    heading: str = ""
    """A command's purpose or a subagent's task. In a later part of a text, the heading that it stands under."""
    folder: str = ""
    """Where a command ran, from the project's root. For a commit, the git folder that it was read from."""
    author: str = ""
    """Of a commit."""
    ref: str = ""
    """A commit's hash, or a command's outcome."""
    goal: str = ""
    """What the variants of a command share: its last program and subcommand, such as `cargo test`."""

    id: str = ""
    whole: str = ""
    """The id of its text's first part."""
    turn: str = ""
    """The id of the first passage of its turn, or of its commit."""
    number: int = 0
    """Orders passages of the same time."""


class FileUse(NamedTuple):
    path: str
    change: FileChange
