"""Claude Code's transcripts: a line for each block of each message, among lines of bookkeeping."""

import os
from collections.abc import Iterator, Mapping

from hardwon.clients import calls, fields, prompts, reports
from hardwon.clients.claude_code import results
from hardwon.clients.transcript import Transcript, TranscriptReader
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.store import places

_NOT_TYPED = ("isMeta", "isCompactSummary")


def locate(user_home: str, environ: Mapping[str, str]) -> tuple[str, list[str]]:
    return environ.get("CLAUDE_CONFIG_DIR") or os.path.join(user_home, ".claude"), ["projects/**/*.jsonl"]


def recognises(record: Json) -> bool:
    return "sessionId" in record and "type" in record


def events(transcript: Transcript) -> Iterator[Event]:
    root: str | None = None
    running: dict[str, Event] = {}
    turn = ""
    for record in _messages(transcript):
        turn = fields.text(record, "promptId") or turn
        if "message" not in record and record.get("type") not in ("user", "assistant") and "subtype" not in record:
            continue  # bookkeeping
        if root is None:
            # Later lines name whatever folder the agent has moved into.
            root = next(filter(None, (fields.text(first, "cwd") for first in transcript.head())), "")
        base = _base(record, root, turn)
        content = fields.record(record.get("message")).get("content")
        if record.get("subtype") == "compact_boundary":
            yield base._replace(moment="compaction")
        elif record.get("type") == "assistant" and not record.get("isApiErrorMessage"):
            yield base._replace(moment="stop", action=fields.content(content).strip())
        elif record.get("type") == "user" and (words := _typed(record, content)):
            yield base._replace(moment="prompt", action=words)
        elif record.get("type") == "user" and (notice := reports.with_notice(base, fields.content(content))).report:
            yield notice._replace(moment="pause")
        for block in fields.records(content):
            call_id = fields.text(block, "id", "tool_use_id")
            if block.get("type") == "tool_use":
                tool, arguments = fields.text(block, "name"), fields.record(block.get("input"))
                running[call_id] = calls.asked(base._replace(call=call_id), tool, arguments)
            elif block.get("type") == "tool_result" and call_id in running:
                yield _result(running.pop(call_id)._replace(time=base.time), block, record)


def _messages(transcript: Transcript) -> Iterator[Json]:
    """Yield the records, unwrapping a subagent's messages, which some versions nest in lines of progress."""
    for record in transcript:
        progress = fields.record(record.get("data"))
        if progress.get("type") == "agent_progress":
            yield record | fields.record(progress.get("message")) | {"agentId": progress.get("agentId")}
        else:
            yield record


def _base(record: Json, root: str, turn: str) -> Event:
    return Event(
        "step",
        "claude-code",
        fields.text(record, "sessionId"),
        fields.time(record.get("timestamp")),
        fields.text(record, "cwd"),
        places.recorded(root, branch=fields.text(record, "gitBranch")),
        agent=fields.text(record, "agentId") or ("subagent" if record.get("isSidechain") else ""),
        stamp=turn or fields.text(record, "uuid", "timestamp"),
    )


def _typed(record: Json, content: object) -> str:
    return "" if any(map(record.get, _NOT_TYPED)) else prompts.typed(fields.content(content))


def _result(call: Event, block: Json, record: Json) -> Event:
    output = fields.content(block.get("content"))
    if block.get("is_error"):
        return results.failed(call, output)
    return results.succeeded(call, output, fields.record(record.get("toolUseResult")))


READER = TranscriptReader(locate, recognises, events)
