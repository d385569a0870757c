-- What a hook told an agent, word for word. `step` is the step that it answered, and `lessons` the ids of those it stated.
CREATE TABLE told (
    id TEXT PRIMARY KEY,
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    agent TEXT NOT NULL,
    moment TEXT NOT NULL,
    step TEXT NOT NULL,
    time BIGINT NOT NULL,
    text TEXT NOT NULL,
    lessons TEXT NOT NULL
);
CREATE INDEX told_by_trace ON told (trace, time);
