"""Stores in the formats of the three originals, built from their descriptions."""

import sqlite3

_TIME = "TEXT NOT NULL DEFAULT '2026-03-02T09:00:00.000Z'"
_SELF_LEARNING = f"""
    CREATE TABLE entities (id TEXT PRIMARY KEY, type TEXT, name TEXT, metadata TEXT DEFAULT '{{}}',
        created_at {_TIME}, updated_at {_TIME});
    CREATE TABLE relationships (id TEXT PRIMARY KEY, source_id TEXT, target_id TEXT, rel_type TEXT, metadata TEXT,
        created_at {_TIME});
    CREATE TABLE observations (id TEXT PRIMARY KEY, entity_id TEXT, content TEXT, observed_at {_TIME});
    CREATE TABLE traces (id TEXT PRIMARY KEY, description TEXT, project TEXT, conversation_id TEXT,
        status TEXT DEFAULT 'active', outcome TEXT, started_at {_TIME}, ended_at TEXT);
    CREATE TABLE trace_steps (id TEXT PRIMARY KEY, trace_id TEXT, step_index INTEGER, action TEXT, tool TEXT,
        result TEXT, success INTEGER DEFAULT 1, created_at {_TIME});
    CREATE TABLE corrections (id TEXT PRIMARY KEY, trace_id TEXT, wrong TEXT, fix TEXT, cause TEXT,
        created_at {_TIME});
    CREATE TABLE patterns (id TEXT PRIMARY KEY, description TEXT, confidence INTEGER DEFAULT 50,
        hit_count INTEGER DEFAULT 0, conditions TEXT, project TEXT, validated_at TEXT, created_at {_TIME},
        updated_at {_TIME});
    CREATE TABLE synthesis_runs (id TEXT PRIMARY KEY, trace_id TEXT, patterns_created INTEGER,
        patterns_updated INTEGER, created_at {_TIME});
    CREATE TABLE wiki_pages (id TEXT PRIMARY KEY, section TEXT, project TEXT, content TEXT,
        version INTEGER DEFAULT 1, created_at {_TIME});
    CREATE TABLE insights (id TEXT PRIMARY KEY, type TEXT, severity TEXT, content TEXT, entity_ids TEXT DEFAULT '',
        active INTEGER DEFAULT 1, created_at {_TIME});
    CREATE TABLE insight_dismissals (id TEXT PRIMARY KEY, insight_id TEXT, reason TEXT, dismissed_at {_TIME});
    CREATE TABLE watches (id TEXT PRIMARY KEY, condition TEXT, entity_id TEXT, active INTEGER DEFAULT 1,
        created_at {_TIME});
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT);
    CREATE VIRTUAL TABLE patterns_fts USING fts5 (description, content = 'patterns');
"""

LOOP = """---
status: IN_PROGRESS
session_id: invoice.export
current_step: 1
last_updated: '2026-03-02T09:40:00.000Z'
---
# Objective
Export the invoices as spreadsheets.

# System Instructions (Read Only)
Log each step.

# Active Context (Detailed)
Session started.

---
**Step 1** [2026-03-02T09:30:00.000Z]
*Action:* Listed the ledger columns
*Result:* There are nine

# Compacted History (Summarized)
"""


class Database:
    """Stays open in WAL mode, as a running original does, so what is added is in the log alone."""

    def __init__(self, path, schema=_SELF_LEARNING):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; {schema}")

    def add(self, table, /, **row):
        slots = ", ".join("?" * len(row))
        self.connection.execute(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({slots})", list(row.values()))

    def files(self):
        return {file.name: (file.stat().st_size, file.stat().st_mtime_ns) for file in self.path.parent.iterdir()}

    def close(self):
        self.connection.close()
