-- A revoked token's row stays: a store that has ever had a token never serves without one again.
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    read_only INTEGER NOT NULL,
    -- A JSON list of project ids, or `null` for no limit.
    projects TEXT NOT NULL,
    created BIGINT NOT NULL,
    revoked BIGINT NOT NULL,
    digest TEXT NOT NULL UNIQUE
);

-- Whom a project shares lessons with: a server's URL, or `git` for the files in its repository.
CREATE TABLE sync_links (
    -- NULL for the global lessons. Forgetting a project ends its sharing, so that the team's copy is not erased too.
    project TEXT REFERENCES projects ON DELETE CASCADE,
    target TEXT NOT NULL,
    -- Which journal the server has, how far ours has been sent to it, and how far its own has been read.
    journal BIGINT NOT NULL,
    sent BIGINT NOT NULL,
    received BIGINT NOT NULL
);

-- The next two tables are the journal of what each project has to share. `position` orders the rows of both.

-- `name` is the same on every machine. `lesson` is the id of its identity here, or '' while only the name is known.
CREATE TABLE shared_lessons (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    lesson TEXT NOT NULL,
    forgotten BIGINT NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (project, name)
);
CREATE INDEX shared_lessons_by_position ON shared_lessons (project, position);
CREATE INDEX shared_lessons_by_lesson ON shared_lessons (lesson);

CREATE TABLE shared_evidence (
    project TEXT NOT NULL,
    lesson TEXT NOT NULL,
    entry TEXT NOT NULL,
    -- 1 where a sync brought it: each person sends only their own.
    received INTEGER NOT NULL,
    position BIGINT NOT NULL,
    PRIMARY KEY (lesson, entry, project),
    FOREIGN KEY (lesson, entry) REFERENCES evidence (lesson, id) ON DELETE CASCADE
);
CREATE INDEX shared_evidence_by_position ON shared_evidence (project, position);
