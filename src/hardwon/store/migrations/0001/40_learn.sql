-- Each failed command, kept so that later steps can be paired with it. Its words stay in the step.
CREATE TABLE failures (
    step TEXT PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
    trace TEXT NOT NULL,
    project TEXT NOT NULL,
    agent TEXT NOT NULL,
    number INTEGER NOT NULL,
    time BIGINT NOT NULL,
    -- A hash of the error's signature.
    error TEXT NOT NULL,
    goal TEXT NOT NULL,
    -- 'credentials' or 'the network' where no command is to blame, else ''.
    obstacle TEXT NOT NULL,
    -- The steps that it took to get past it; 0 while that has not been seen.
    recovery INTEGER NOT NULL
);
CREATE INDEX failures_by_trace ON failures (trace, number);
CREATE INDEX failures_by_obstacle ON failures (project, goal, time) WHERE obstacle <> '';

-- A fix's key is the hash of its error, the version of the signature, and the remedy.
CREATE INDEX fixes_by_error ON lessons (substr(key, 1, 12)) WHERE kind = 'fix';
CREATE INDEX fixes_by_version ON lessons (substr(key, 14, 2)) WHERE kind = 'fix';
CREATE INDEX lessons_by_goal ON lessons (trigger, project) WHERE kind = 'fix' OR kind = 'dead_end';
