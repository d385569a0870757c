-- Times are milliseconds since 1970, and 0 for "never". '' stands for "none", and as a project for "global".

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    created BIGINT NOT NULL
);

-- What a project is known by: remote:…, git:…, folder:…, birth:… and name:…
CREATE TABLE project_keys (
    key TEXT NOT NULL,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    PRIMARY KEY (key, project)
);
CREATE INDEX project_keys_by_project ON project_keys (project);

CREATE TABLE traces (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    project TEXT NOT NULL,
    description TEXT NOT NULL,
    started BIGINT NOT NULL,
    conversation TEXT NOT NULL,
    client TEXT NOT NULL,
    folder TEXT NOT NULL,
    branch TEXT NOT NULL,
    commit_hash TEXT NOT NULL,
    outcome TEXT NOT NULL,
    summary TEXT NOT NULL,
    ended BIGINT NOT NULL,
    updated BIGINT NOT NULL,
    step_count INTEGER NOT NULL
);
CREATE INDEX traces_by_project ON traces (project, updated);
CREATE INDEX traces_by_conversation ON traces (conversation) WHERE conversation <> '';

CREATE TABLE steps (
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    action TEXT NOT NULL,
    kind TEXT NOT NULL,
    tool TEXT NOT NULL,
    output TEXT NOT NULL,
    outcome TEXT NOT NULL,
    exit_code BIGINT,
    path TEXT NOT NULL,
    agent TEXT NOT NULL,
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL,
    time BIGINT NOT NULL,
    UNIQUE (trace, number)
);
CREATE INDEX failed_steps_by_time ON steps (time) WHERE outcome = 'failed';

-- The first four columns are a lesson's identity. The rest caches the fold over its evidence.
CREATE TABLE lessons (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    project TEXT NOT NULL,
    text TEXT NOT NULL,
    reason TEXT NOT NULL,
    trigger TEXT NOT NULL,
    audience TEXT NOT NULL,
    guard INTEGER NOT NULL,
    detail TEXT NOT NULL,
    state TEXT NOT NULL,
    confidence BIGINT NOT NULL,
    level INTEGER NOT NULL,
    score INTEGER NOT NULL,
    hits BIGINT NOT NULL,
    projects TEXT NOT NULL,
    first_seen BIGINT NOT NULL,
    last_seen BIGINT NOT NULL,
    -- The id that the identity gives; `id` differs from it for a lesson that was imported with its own.
    identity TEXT NOT NULL UNIQUE,
    -- Shared by lessons that may contradict each other.
    topic TEXT NOT NULL,
    -- Rises with every change in the store, so that a sync can ask for what is new.
    revision BIGINT NOT NULL
);
CREATE INDEX lessons_by_kind ON lessons (kind, project);
CREATE INDEX lessons_by_level ON lessons (level, confidence);
CREATE INDEX lessons_by_rank ON lessons (kind, state, confidence DESC, score DESC, last_seen DESC, id);
CREATE INDEX lessons_by_topic ON lessons (topic);
CREATE INDEX lessons_by_revision ON lessons (revision);

CREATE TABLE lesson_reach (
    project TEXT NOT NULL,
    lesson TEXT NOT NULL REFERENCES lessons ON DELETE CASCADE,
    PRIMARY KEY (lesson, project)
);
CREATE INDEX lesson_reach_by_project ON lesson_reach (project);

CREATE TABLE evidence (
    kind TEXT NOT NULL,
    project TEXT NOT NULL,
    value BIGINT NOT NULL,
    trace TEXT NOT NULL,
    step TEXT NOT NULL,
    note TEXT NOT NULL,
    content TEXT NOT NULL,
    id TEXT NOT NULL,
    lesson TEXT NOT NULL REFERENCES lessons ON DELETE CASCADE,
    time BIGINT NOT NULL,
    author TEXT NOT NULL,
    origin TEXT NOT NULL,
    PRIMARY KEY (lesson, id)
);
CREATE INDEX evidence_by_lesson ON evidence (lesson, time);
CREATE INDEX evidence_by_lesson_kind ON evidence (lesson, kind, time);
CREATE INDEX evidence_by_trace ON evidence (trace, kind);
CREATE INDEX evidence_by_kind ON evidence (kind, time);
CREATE INDEX evidence_by_step ON evidence (step) WHERE step <> '';

-- Another id for a record: a habit's old key (kept in `name`), or an imported duplicate's id.
CREATE TABLE aliases (
    id TEXT PRIMARY KEY,
    target TEXT NOT NULL,
    name TEXT NOT NULL,
    created BIGINT NOT NULL
);
CREATE INDEX aliases_by_target ON aliases (target);

CREATE TABLE tombstones (
    id TEXT PRIMARY KEY,
    time BIGINT NOT NULL,
    revision BIGINT NOT NULL
);
CREATE INDEX tombstones_by_revision ON tombstones (revision);

CREATE TABLE counters (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

-- Who may do a chore now, and when it was last finished.
CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    expires BIGINT NOT NULL,
    finished BIGINT NOT NULL
);
