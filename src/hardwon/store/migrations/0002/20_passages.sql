-- What was said, run, edited or committed, in pieces that can be read by themselves. See model/passages.py.
CREATE TABLE passages (
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    time BIGINT NOT NULL,
    project TEXT NOT NULL,
    trace TEXT REFERENCES traces ON DELETE CASCADE,
    step TEXT NOT NULL,
    branch TEXT NOT NULL,
    heading TEXT NOT NULL,
    folder TEXT NOT NULL,
    author TEXT NOT NULL,
    ref TEXT NOT NULL,
    goal TEXT NOT NULL,
    id TEXT PRIMARY KEY,
    whole TEXT NOT NULL,
    turn TEXT NOT NULL,
    number INTEGER NOT NULL
);
CREATE INDEX passages_by_trace ON passages (trace, time, number);
CREATE INDEX passages_by_turn ON passages (turn);
CREATE INDEX passages_by_kind ON passages (project, kind, time);
CREATE INDEX passages_by_goal ON passages (project, goal, time, trace) WHERE goal <> '';

-- `name` is the path's last part. `change` is `read`, `changed` or `deleted`.
CREATE TABLE passage_files (
    passage TEXT NOT NULL REFERENCES passages ON DELETE CASCADE,
    path TEXT NOT NULL,
    name TEXT NOT NULL,
    change TEXT NOT NULL,
    PRIMARY KEY (passage, path)
);
CREATE INDEX passage_files_by_name ON passage_files (name);

CREATE INDEX tasks_by_project ON traces (project) WHERE kind <> 'conversation';

-- Conversations whose steps were stored before there were passages.
CREATE TABLE passage_backlog (
    trace TEXT PRIMARY KEY REFERENCES traces ON DELETE CASCADE
);
INSERT INTO passage_backlog SELECT id FROM traces WHERE kind = 'conversation';
