"""Cursor's agent transcripts: messages with no times, ids or results. The path names conversation and project."""

import os
import re
from collections.abc import Iterator, Mapping

from hardwon.clients import calls, fields, prompts
from hardwon.clients.transcript import Transcript, TranscriptReader, root_among
from hardwon.model.events import Event
from hardwon.model.records import Json, Place
from hardwon.store import places


def locate(user_home: str, environ: Mapping[str, str]) -> tuple[str, list[str]]:
    return os.path.join(user_home, ".cursor"), ["projects/*/agent-transcripts/**/*.jsonl"]


def recognises(record: Json) -> bool:
    return record.get("role") in ("user", "assistant") and isinstance(record.get("message"), dict)


def events(transcript: Transcript) -> Iterator[Event]:
    session = _session(transcript)
    for number, record in enumerate(transcript):
        base = session._replace(stamp=str(transcript.offset or number))
        text, uses = fields.content(_content(record)), _tool_uses(record)
        if record.get("role") == "assistant":
            yield base._replace(moment="stop", action=text.strip())
        elif record.get("role") == "user" and (words := prompts.typed(text)):
            yield base._replace(moment="prompt", action=words)
        for position, use in enumerate(uses):
            call = base._replace(stamp=f"{base.stamp}.{position}")
            arguments = fields.record(use.get("input")) or {"input": use.get("input")}
            yield calls.ended(calls.asked(call, fields.text(use, "name"), arguments), "unknown")


def _session(transcript: Transcript) -> Event:
    folders = os.path.abspath(transcript.path).split(os.sep)
    name = folders.pop().partition(".")[0]
    conversation, agent = (folders[-2], name) if folders[-1] == "subagents" else (name, "")
    place = (
        _place(transcript, folders[folders.index("agent-transcripts") - 1]) if "agent-transcripts" in folders else None
    )
    return Event("step", "cursor", conversation, 0, place.folder if place else "", place, agent=agent)


def _place(transcript: Transcript, slug: str) -> Place | None:
    """Find the project from `slug`, which is its folder with a hyphen for each run of other signs."""
    inputs = (fields.record(use.get("input")) for record in transcript.head() for use in _tool_uses(record))
    paths = (fields.text(arguments, "path", "working_directory", "target_directory") for arguments in inputs)
    root = root_among(paths, lambda folder: re.sub(r"[\W_]+", "-", folder).strip("-").lower() == slug.lower())
    return places.recorded(root) if root else Place(slug)


def _content(record: Json) -> object:
    return fields.record(record.get("message")).get("content")


def _tool_uses(record: Json) -> list[Json]:
    return [block for block in fields.records(_content(record)) if block.get("type") == "tool_use"]


READER = TranscriptReader(locate, recognises, events)
