"""OpenCode's sessions: exported as a document, in either version's database, or in the older tree of small files."""

import glob
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path

from hardwon.clients import calls, fields
from hardwon.clients.opencode import results
from hardwon.clients.transcript import Transcript, TranscriptReader
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.store import places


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
    folder = fields.text(info, "directory") or fields.text(fields.record(info.get("location")), "directory")
    own, parent = fields.text(info, "id"), fields.text(info, "parentID")
    session = Event("step", "opencode", parent or own, 0, folder, places.recorded(folder), agent=own if parent else "")
    for message in messages:
        about, parts = _opened(message)
        created = fields.time(fields.record(about.get("time")).get("created"))
        base = session._replace(time=created, stamp=fields.text(about, "id"))
        text = fields.content([part for part in parts if part.get("type") == "text" and not part.get("synthetic")])
        if about.get("role") == "compaction" or (about.get("role") == "assistant" and about.get("summary")):
            yield base._replace(moment="compaction")
        elif about.get("role") == "assistant":
            yield base._replace(moment="stop", action=text.strip())
        elif about.get("role") == "user" and (words := results.typed(text)):
            yield base._replace(moment="prompt", action=words)
        yield from filter(None, (_step(base, part) for part in parts if part.get("type") == "tool"))


def _opened(message: Json) -> tuple[Json, list[Json]]:
    """Return what is known about a message, and its parts. Version 2 keeps both in the message itself."""
    if "info" in message:
        return fields.record(message["info"]), fields.records(message.get("parts"))
    parts = fields.records(message.get("content")) or [{"type": "text", "text": message.get("text")}]
    return {"id": message.get("id"), "role": message.get("type"), "time": message.get("time")}, parts


def _step(base: Event, part: Json) -> Event | None:
    state = fields.record(part.get("state"))
    ended = fields.time(fields.number(fields.record(state.get("time") or part.get("time")), "end", "completed"))
    base = base._replace(time=ended or base.time, call=results.call_id(base.stamp, fields.text(part, "callID", "id")))
    return results.of(calls.asked(base, fields.text(part, "tool", "name"), fields.record(state.get("input"))), state)


def _from_database(path: str) -> Iterator[Event]:
    """Read the sessions of both versions. One that version 2 has taken over is read from its new tables."""
    try:
        with closing(sqlite3.connect(f"{Path(path).absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.text_factory = lambda raw: raw.decode(errors="replace")  # one bad byte must not cost every session
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            layouts = {"session": _stored, "session_v2": _stored_v2}
            if not tables & layouts.keys():
                raise InvalidInput(f"{path} cannot be read as OpenCode's database: it has no table of sessions.")
            sessions = {
                session: (folder, parent, layouts[table])
                for table in layouts
                if table in tables
                for session, folder, parent in db.execute(
                    f"SELECT id, directory, parent_id FROM {table} ORDER BY time_created"
                )
            }
            for session, (folder, parent, messages) in sessions.items():
                yield from _session({"id": session, "directory": folder, "parentID": parent}, messages(db, session))
    except sqlite3.Error as error:
        raise InvalidInput(f"{path} cannot be read as OpenCode's database: {error}") from error


def _stored_v2(db: sqlite3.Connection, session: str) -> list[Json]:
    rows = db.execute("SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq", (session,))
    return [fields.record(data) | {"id": message, "type": role} for message, role, data in rows]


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
