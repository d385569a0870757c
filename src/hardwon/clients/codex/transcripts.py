"""Codex's rollouts. Newer ones list completed items; older ones only the model's calls and what it was told."""

import os
import re
from collections.abc import Iterator, Mapping

from hardwon.clients import calls, fields, prompts
from hardwon.clients.codex import results
from hardwon.clients.transcript import Transcript, TranscriptReader
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.store import places

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SCRIPT_TOOLS = ("exec", "wait")
"""They run JavaScript, and the calls that it makes are listed as items."""


def locate(user_home: str, environ: Mapping[str, str]) -> tuple[str, list[str]]:
    folder = environ.get("CODEX_HOME") or os.path.join(user_home, ".codex")
    return folder, [
        f"{kept}/**/rollout-*.jsonl{packed}" for kept in ("sessions", "archived_sessions") for packed in ("", ".zst")
    ]


def recognises(record: Json) -> bool:
    return record.get("type") == "session_meta" or {"id", "timestamp", "instructions"} <= record.keys()


def events(transcript: Transcript) -> Iterator[Event]:
    session = _session(next(filter(recognises, transcript.head()), {}))
    running = _Running()
    for record in transcript:
        # The first rollouts had no envelope around their items.
        payload = fields.record(record.get("payload")) or record
        item = fields.record(payload.get("item")) if payload.get("type") == "item_completed" else payload
        kind, role = item.get("type"), record.get("role")
        stamp = fields.text(payload, "turn_id") or fields.text(record, "timestamp") or str(transcript.offset)
        base = session._replace(time=fields.time(record.get("timestamp")) or session.time, stamp=stamp)
        if step := results.of_item(base, item) or running.follow(base, item):
            running.forget(step.call)
            yield step
        elif kind in ("ContextCompaction", "context_compacted"):
            yield base._replace(moment="compaction")
        elif kind in ("AgentMessage", "agent_message") or role == "assistant":
            yield base._replace(moment="stop", action=_words(item).strip())
        elif (kind in ("UserMessage", "user_message") or role == "user") and (words := prompts.typed(_words(item))):
            yield base._replace(moment="prompt", action=words)


class _Running:
    """The model's calls that have no result yet."""

    def __init__(self) -> None:
        self._calls: dict[str, Event] = {}
        self._processes: dict[str, Event] = {}

    def follow(self, base: Event, item: Json) -> Event | None:
        """Return the step that this item ends, if any."""
        call_id = fields.text(item, "call_id")
        if item.get("type") in _CALLS:
            self._begin(base._replace(call=call_id), item)
        elif item.get("type") in _OUTPUTS and (call := self._calls.pop(call_id, None)):
            output = fields.content(item.get("output"))
            if process := re.search(r"^Process running with session ID (\d+)$", output[:300], re.MULTILINE):
                self._processes[process[1]] = call
            else:
                return results.of_output(call._replace(time=base.time), output)
        return None

    def forget(self, call_id: str) -> None:
        self._calls.pop(call_id, None)

    def _begin(self, base: Event, item: Json) -> None:
        tool = fields.text(item, "name") or "shell"
        arguments = fields.record(item.get("arguments") or item.get("action")) or item
        if tool == "write_stdin":
            # Waiting on a command that outlived its first call: the result is that command's.
            if command := self._processes.pop(str(arguments.get("session_id")), None):
                self._calls[base.call] = command
        elif tool not in _SCRIPT_TOOLS:
            self._calls[base.call] = calls.asked(base, tool, arguments)


def _session(header: Json) -> Event:
    meta = fields.record(header.get("payload")) or header
    git, folder = fields.record(meta.get("git")), fields.text(meta, "cwd")
    place = places.recorded(folder, *(fields.text(git, key) for key in ("repository_url", "branch", "commit_hash")))
    agent = fields.text(meta, "id") if "subagent" in fields.record(meta.get("source")) else ""
    time = fields.time(meta.get("timestamp"))
    return Event("step", "codex", fields.text(meta, "session_id", "id"), time, folder, place, agent=agent)


def _words(item: Json) -> str:
    return fields.text(item, "message") or fields.content(item.get("content"))


READER = TranscriptReader(locate, recognises, events)
