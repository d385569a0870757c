"""The Copilot CLI's history: a line for each event, a subagent's among them. VS Code's own is not read."""

import os
from collections.abc import Iterator, Mapping

from hardwon.clients import calls, fields, prompts
from hardwon.clients.copilot import results
from hardwon.clients.transcript import Transcript, TranscriptReader
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.store import places

_HOOK_TEXT = '\n\nTool "{}" '


def locate(user_home: str, environ: Mapping[str, str]) -> tuple[str, list[str]]:
    return environ.get("COPILOT_HOME") or os.path.join(user_home, ".copilot"), ["session-state/*/events.jsonl"]


def recognises(record: Json) -> bool:
    return record.get("type") == "session.start"


def events(transcript: Transcript) -> Iterator[Event]:
    header = fields.record(next(filter(recognises, transcript.head()), {}).get("data"))
    context = fields.record(header.get("context"))
    place = places.recorded(fields.text(context, "gitRoot", "cwd"), branch=fields.text(context, "branch"))
    session = Event("step", "copilot", fields.text(header, "sessionId"), 0, fields.text(context, "cwd"), place)
    running: dict[str, Event] = {}
    for record in transcript:
        kind, data = record.get("type"), fields.record(record.get("data"))
        # Hooks do not get a call's id, so calls are paired with their hooks' by likeness.
        base = session._replace(
            time=fields.time(record.get("timestamp")),
            stamp=fields.text(record, "id"),
            agent=fields.text(record, "agentId"),
        )
        call_id = fields.text(data, "toolCallId")
        if kind == "user.message" and (words := prompts.typed(fields.text(data, "content"))):
            yield base._replace(moment="prompt", action=words)
        elif kind == "assistant.message":
            yield base._replace(moment="stop", action=fields.text(data, "content").strip())
        elif kind == "session.compaction_complete":
            yield base._replace(moment="compaction")
        elif kind == "tool.execution_start":
            running[call_id] = calls.asked(
                base, fields.text(data, "toolName"), results.arguments(data.get("arguments"))
            )
        elif kind == "tool.execution_complete" and (call := running.pop(call_id, None)):
            yield from filter(None, [_result(call._replace(time=base.time), data)])


def _result(call: Event, data: Json) -> Event | None:
    if not data.get("success"):
        error = fields.record(data.get("error"))
        message = fields.text(error, "message").partition(_HOOK_TEXT.format(call.tool))[0]
        if error.get("code") == "rejected":
            return calls.ended(call, "rejected", message.partition("User feedback:")[2].strip())
        step = results.failed(call, message)
        return calls.ended(call, "unknown") if step and error.get("code") == "denied" else step
    output = fields.text(fields.record(data.get("result")), "content").partition(_HOOK_TEXT.format(call.tool))[0]
    return results.of(call, output, "success")


READER = TranscriptReader(locate, recognises, events)
