"""pi's sessions: a header, then a line for each message. Abandoned branches are read too, since their calls did run."""

import os
from collections.abc import Iterator, Mapping

from hardwon.clients import calls, fields, prompts
from hardwon.clients.pi import results
from hardwon.clients.transcript import Transcript, TranscriptReader
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.store import places


def locate(user_home: str, environ: Mapping[str, str]) -> tuple[str, list[str]]:
    own = environ.get("PI_CODING_AGENT_DIR") or os.path.join(user_home, ".pi", "agent")
    return environ.get("PI_CODING_AGENT_SESSION_DIR") or os.path.join(own, "sessions"), ["**/*.jsonl"]


def recognises(record: Json) -> bool:
    return record.get("type") == "session" and {"id", "cwd"} <= record.keys()


def events(transcript: Transcript) -> Iterator[Event]:
    header = next(filter(recognises, transcript.head()), {})
    folder, begun = fields.text(header, "cwd"), fields.time(header.get("timestamp"))
    session = Event("step", "pi", fields.text(header, "id"), 0, folder, places.recorded(folder))
    running: dict[str, Event] = {}
    for record in transcript:
        base = session._replace(time=fields.time(record.get("timestamp")), stamp=fields.text(record, "id"))
        # A fork opens with a copy of its parent's lines.
        if header.get("parentSession") and base.time < begun:
            continue
        message = fields.record(record.get("message"))
        role, content = message.get("role"), message.get("content")
        if record.get("type") == "compaction":
            yield base._replace(moment="compaction")
        elif role == "user" and (words := prompts.typed(fields.content(content))):
            yield base._replace(moment="prompt", action=words)
        elif role == "assistant":
            yield base._replace(moment="stop", action=fields.content(content).strip())
            for block in fields.records(content):
                if block.get("type") == "toolCall":
                    call = base._replace(call=fields.text(block, "id"))
                    arguments = fields.record(block.get("arguments"))
                    running[call.call] = calls.asked(call, fields.text(block, "name"), arguments)
        elif role == "toolResult" and (asked := running.pop(fields.text(message, "toolCallId"), None)):
            yield from filter(None, [results.of(asked._replace(time=base.time), message)])


READER = TranscriptReader(locate, recognises, events)
