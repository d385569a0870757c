-- A run of a conversation's steps on one branch.
CREATE TABLE stints (
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    project TEXT NOT NULL,
    branch TEXT NOT NULL,
    first_step INTEGER NOT NULL,
    last_step INTEGER NOT NULL,
    updated BIGINT NOT NULL,
    -- The commit checked out at the last step.
    head TEXT NOT NULL,
    -- The default branch's commits, here and on the remote, when the stint began.
    mainline TEXT NOT NULL,
    PRIMARY KEY (trace, last_step)
);
CREATE INDEX stints_by_branch ON stints (project, branch, updated);

-- A conversation's list in its client's own to-do tool.
CREATE TABLE todos (
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    position INTEGER NOT NULL,
    id TEXT NOT NULL,
    text TEXT NOT NULL,
    status TEXT NOT NULL,
    PRIMARY KEY (trace, position)
);

-- A command that the person refused, and did not let run later in that conversation.
CREATE TABLE refusals (
    step TEXT PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
    project TEXT NOT NULL,
    command TEXT NOT NULL,
    words TEXT NOT NULL
);
CREATE INDEX refusals_by_command ON refusals (project, command);

CREATE INDEX rejected_steps ON steps (trace, time) WHERE outcome = 'rejected';
CREATE INDEX lessons_with_conditions ON lessons (trigger, id) WHERE trigger LIKE 'path:%' OR trigger LIKE 'when:%';
