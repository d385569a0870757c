CREATE TABLE entities (
    id TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    project TEXT NOT NULL,
    description TEXT NOT NULL,
    metadata TEXT NOT NULL,
    tags TEXT NOT NULL,
    created BIGINT NOT NULL,
    updated BIGINT NOT NULL
);
CREATE INDEX entities_by_name ON entities (name, type, project);
CREATE INDEX entities_by_update ON entities (updated);

CREATE TABLE observations (
    id TEXT PRIMARY KEY,
    entity TEXT NOT NULL REFERENCES entities ON DELETE CASCADE,
    content TEXT NOT NULL,
    time BIGINT NOT NULL
);
CREATE INDEX observations_by_entity ON observations (entity, time);

-- Either end may be an entity, a lesson or a trace.
CREATE TABLE edges (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    target TEXT NOT NULL,
    relation TEXT NOT NULL,
    created BIGINT NOT NULL,
    UNIQUE (source, target, relation)
);
CREATE INDEX edges_by_target ON edges (target);

CREATE TABLE wiki_pages (
    id TEXT PRIMARY KEY,
    section TEXT NOT NULL,
    project TEXT NOT NULL,
    content TEXT NOT NULL,
    version INTEGER NOT NULL,
    created BIGINT NOT NULL,
    UNIQUE (project, section, version)
);

CREATE TABLE insights (
    id TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    severity TEXT NOT NULL,
    project TEXT NOT NULL,
    content TEXT NOT NULL,
    subjects TEXT NOT NULL,
    source TEXT NOT NULL,
    created BIGINT NOT NULL,
    dismissed BIGINT NOT NULL,
    reason TEXT NOT NULL
);
CREATE INDEX insights_by_state ON insights (dismissed, created);

CREATE TABLE watches (
    id TEXT PRIMARY KEY,
    condition TEXT NOT NULL,
    entity TEXT NOT NULL,
    project TEXT NOT NULL,
    created BIGINT NOT NULL
);
