"""Gemini CLI's chats: once a document of messages, now lines in which a message is written again as it grows."""

import hashlib
import os
from collections.abc import Iterator, Mapping

from hardwon.clients import calls, fields, prompts
from hardwon.clients.gemini_cli import results
from hardwon.clients.transcript import Transcript, TranscriptReader, root_among
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.model.files import read_text
from hardwon.model.records import Json, Place
from hardwon.store import places

_ATTACHED_FILES = "\n--- Content from referenced files ---"


def locate(user_home: str, environ: Mapping[str, str]) -> tuple[str, list[str]]:
    return os.path.join(environ.get("GEMINI_CLI_HOME") or user_home, ".gemini"), ["tmp/*/chats/**/*.json*"]


def recognises(record: Json) -> bool:
    return "sessionId" in record and "projectHash" in record


def events(transcript: Transcript) -> Iterator[Event]:
    header = next(filter(recognises, transcript.head()), {})
    place = _place(transcript, header)
    conversation = fields.text(header, "sessionId")
    agent = conversation if header.get("kind") == "subagent" else ""
    session = Event("step", "gemini-cli", conversation, 0, place.folder if place else "", place, agent=agent)
    for message in _messages(transcript):
        base = session._replace(time=fields.time(message.get("timestamp")), stamp=fields.text(message, "id"))
        text = fields.content(message.get("displayContent") or message.get("content"))
        tool_calls = fields.records(message.get("toolCalls"))
        if tool_calls:
            yield base._replace(moment="stop", said=text.strip())
        yield from filter(None, (_step(base, call) for call in tool_calls))
        if message.get("type") == "gemini" and text == results.AFTER_SUMMARY:
            yield base._replace(moment="compaction")
        elif message.get("type") == "gemini" and not tool_calls:
            yield base._replace(moment="stop", action=text.strip())
        elif message.get("type") == "user" and (words := prompts.typed(text.partition(_ATTACHED_FILES)[0])):
            yield base._replace(moment="prompt", action=words)


def _messages(records: Transcript | Iterator[Json]) -> Iterator[Json]:
    for record in records:
        yield from fields.records(record.get("messages")) or [record]


def _step(base: Event, call: Json) -> Event | None:
    """Read a tool call as a step. Returns None while it is still to run."""
    base = base._replace(time=fields.time(call.get("timestamp")) or base.time, stamp=fields.text(call, "id"))
    asked = calls.asked(base, fields.text(call, "name"), fields.record(call.get("args")))
    if call.get("status") == "cancelled":
        return calls.ended(asked, "rejected")
    if call.get("status") not in ("success", "error"):
        return None
    result = next(iter(fields.records(call.get("result"))), {})
    response = fields.record(fields.record(result.get("functionResponse")).get("response"))
    return results.of(asked, fields.text(response, "output", "error"), fields.text(response, "error"))


def _place(transcript: Transcript, header: Json) -> Place | None:
    """Find the chat's project. Older versions keep only a hash of its folder."""
    try:
        project = os.path.abspath(transcript.path).rpartition(f"{os.sep}chats{os.sep}")[0]
        return places.recorded(read_text(os.path.join(project, ".project_root")).text.strip())
    except (OSError, InvalidInput):
        digest = fields.text(header, "projectHash")
    tool_calls = (call for message in _messages(transcript.head()) for call in fields.records(message.get("toolCalls")))
    paths = (fields.text(fields.record(call.get("args")), "file_path", "absolute_path", "path") for call in tool_calls)
    root = root_among(paths, lambda folder: hashlib.sha256(folder.encode(errors="replace")).hexdigest() == digest)
    return places.recorded(root) if root else Place(f"gemini-{digest[:8]}")


READER = TranscriptReader(locate, recognises, events)
