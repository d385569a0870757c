import json
import sqlite3
from contextlib import closing

import pytest


@pytest.fixture
def stored_actions():
    """The actions of all steps, once spooled events have landed and SQLite has found the store sound."""

    def read(machine):
        while any((machine.data / "spool").glob("*.json")):
            machine.run("status", status=None)
        with closing(sqlite3.connect(machine.data / "memory.db")) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            assert db.execute("PRAGMA foreign_key_check").fetchall() == []
            return [action for (action,) in db.execute("SELECT action FROM steps")]

    return read


@pytest.fixture
def command_payload():
    def payload(machine, command):
        event = {"session_id": "one", "cwd": str(machine.home), "hook_event_name": "PostToolUse", "tool_name": "Bash"}
        call = {"tool_input": {"command": command}, "tool_response": {"stdout": "fine"}, "tool_use_id": command}
        return json.dumps(event | call)

    return payload
