"""Putting documents into the index and taking them out."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.store.context import Context


class Document(NamedTuple):
    id: str
    """The id of the record that it stands for."""
    kind: str
    """`trace`, `step`, `entity`, `observation`, `wiki`, `insight`, or a lesson's kind."""
    projects: Sequence[str]
    title: str
    body: str
    time: int
    parent: str = ""
    """A step's trace, or an observation's entity."""
    position: int = 0
    """A step's number."""
    label: str = ""
    """The entity type, for an entity or its observation."""
    strength: int = 0
    """A lesson's confidence."""


def put(ctx: Context, document: Document) -> None:
    """Add a document, or replace the one with its id. Called inside a write."""


def drop(ctx: Context, ids: Sequence[str]) -> None:
    """Remove these documents, and those that have one of them as parent. Called inside a write."""


def scrub(ctx: Context) -> None:
    """Leave no word of dropped documents in the index's own storage. Called inside a write."""
