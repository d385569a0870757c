"""OpenCode's sessions: exported as a document, in its SQLite database, or in the older tree of small files."""

import glob
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from hardwon.clients import calls, fields, prompts
from hardwon.clients.transcript import Transcript, TranscriptReader
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.store import places

_REJECTED = "rejected permission"
_BEFORE_WORDS = "with the following feedback:"


def locate(user_home: str, environ: Mapping[str, str]) -> tuple[str, list[str]]:
    data = environ.get("XDG_DATA_HOME") or os.path.join(user_home, ".local", "share")
    return os.path.join(data, "opencode"), ["opencode*.db", "storage/session/*/*.json"]


def recognises(record: Json) -> bool:
    return {"info", "messages"} <= record.keys() or {"id", "projectID", "directory"} <= record.keys()


def events(transcript: Transcript) -> Iterator[Event]:
    if transcript.path.endswith(".db"):
        yield from _from_database(transcript.path)
        return
    for record in transcript:
        if "messages" in record:
            yield from _session(fields.record(record.get("info")), fields.records(record["messages"]))
        else:
            yield from _session(record, _from_tree(Path(transcript.path).absolute().parent.parent.parent, record))


def _session(info: Json, messages: list[Json]) -> Iterator[Event]:
    folder, own, parent = fields.text(info, "directory"), fields.text(info, "id"), fields.text(info, "parentID")
    session = Event("step", "opencode", parent or own, 0, folder, places.recorded(folder), agent=own if parent else "")
    for message in messages:
        about, parts = fields.record(message.get("info")), fields.records(message.get("parts"))
        created = fields.time(fields.record(about.get("time")).get("created"))
        base = session._replace(time=created, stamp=fields.text(about, "id"))
        steps = list(filter(None, (_step(base, part) for part in parts if part.get("type") == "tool")))
        yield from steps
        text = fields.content([part for part in parts if part.get("type") == "text" and not part.get("synthetic")])
        if about.get("role") == "assistant":
            yield base._replace(moment="stop", action="" if steps or about.get("summary") else text.strip())
        elif words := prompts.typed(text):
            yield base._replace(moment="prompt", action=words)


def _step(base: Event, part: Json) -> Event | None:
    """Read a tool call as a step. Returns None while it is running."""
    state = fields.record(part.get("state"))
    ended = fields.time(fields.record(state.get("time")).get("end"))
    # Some providers number their calls afresh in each message.
    base = base._replace(time=ended or base.time, call=f"{base.stamp} {fields.text(part, 'callID', 'id')}")
    call = calls.asked(base, fields.text(part, "tool"), fields.record(state.get("input")))
    output, error = fields.text(state, "output"), fields.text(state, "error")
    if _REJECTED in error:
        return calls.ended(call, "rejected", error.partition(_BEFORE_WORDS)[2].strip())
    if state.get("status") == "error":
        return calls.ended(call, "unknown" if "aborted" in error else "failed", error)
    if state.get("status") != "completed":
        return None
    if call.kind == "command":
        return calls.exited(call, fields.number(fields.record(state.get("metadata")), "exit"), output)
    return calls.ended(call, "passed", output)


def _from_database(path: str) -> Iterator[Event]:
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as db:
            sessions = db.execute("SELECT id, directory, parent_id FROM session ORDER BY time_created").fetchall()
            for session, folder, parent in sessions:
                yield from _session({"id": session, "directory": folder, "parentID": parent}, _stored(db, session))
    except sqlite3.Error as error:
        raise InvalidInput(f"{path} cannot be read as OpenCode's database: {error}") from error


def _stored(db: sqlite3.Connection, session: str) -> list[Json]:
    messages: dict[str, Json] = {}
    rows = db.execute(
        "SELECT message.id, message.data, part.data FROM message JOIN part ON part.message_id = message.id"
        " WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id",
        (session,),
    )
    for message, about, part in rows:
        entry = messages.setdefault(message, {"info": fields.record(about) | {"id": message}, "parts": []})
        entry["parts"].append(fields.record(part))
    return list(messages.values())


def _from_tree(storage: Path, info: Json) -> list[Json]:
    def records(kind: str, owner: Json) -> list[Json]:
        folder = storage / kind / os.path.basename(fields.text(owner, "id"))
        names = sorted(glob.glob("*.json", root_dir=folder))
        return [record for name in names for record in Transcript(str(folder / name))]

    return [{"info": message, "parts": records("part", message)} for message in records("message", info)]


READER = TranscriptReader(locate, recognises, events, database="opencode.db")
