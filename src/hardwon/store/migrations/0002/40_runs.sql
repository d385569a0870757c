-- Each run of one of a project's everyday commands, read from a step. `store/runs.py` describes the columns.
CREATE TABLE command_runs (
    step TEXT NOT NULL REFERENCES steps ON DELETE CASCADE,
    position INTEGER NOT NULL,
    trace TEXT NOT NULL,
    number INTEGER NOT NULL,
    project TEXT NOT NULL,
    time BIGINT NOT NULL,
    checkout TEXT NOT NULL,
    job TEXT NOT NULL,
    folder TEXT NOT NULL,
    package TEXT NOT NULL,
    tool TEXT NOT NULL,
    command TEXT NOT NULL,
    advice TEXT NOT NULL,
    selection TEXT NOT NULL,
    outcome TEXT NOT NULL,
    milliseconds BIGINT NOT NULL,
    needs TEXT NOT NULL,
    PRIMARY KEY (step, position)
);
CREATE INDEX whole_runs ON command_runs (project, job, time) WHERE selection = '';
CREATE INDEX narrow_runs ON command_runs (project, job, time) WHERE selection <> '';
CREATE INDEX runs_by_trace ON command_runs (trace, number);
CREATE INDEX runs_by_tool ON command_runs (project, tool, time);
CREATE INDEX runs_by_checkout ON command_runs (checkout, project) WHERE outcome = 'passed';

-- A test or a checker's finding that failed on the default branch before anything was edited.
CREATE TABLE prior_failures (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    step TEXT NOT NULL REFERENCES steps ON DELETE CASCADE,
    position INTEGER NOT NULL,
    branch TEXT NOT NULL,
    PRIMARY KEY (project, name)
);
CREATE INDEX prior_failures_by_step ON prior_failures (step);

-- How much the hooks have added to a conversation's context, by the day since 1970.
CREATE TABLE context_added (
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    day INTEGER NOT NULL,
    characters BIGINT NOT NULL,
    PRIMARY KEY (trace, day)
);
CREATE INDEX context_added_by_day ON context_added (day);

-- The older conversations whose commands have yet to be read into `command_runs`.
CREATE TABLE unread_commands (
    trace TEXT PRIMARY KEY REFERENCES traces ON DELETE CASCADE
);
INSERT INTO unread_commands SELECT id FROM traces WHERE kind = 'conversation' AND project <> '';
