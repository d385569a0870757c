-- A decision that a sync brought is a teammate's, which never undoes the person's own.
UPDATE evidence SET origin = 'team' WHERE origin = 'user' AND EXISTS (
    SELECT 1 FROM shared_evidence
    WHERE shared_evidence.lesson = evidence.lesson AND shared_evidence.entry = evidence.id AND received = 1
);

-- What the person is yet to be told. The next hook of `trace` says it, or any hook of the project if that has ended.
CREATE TABLE notices (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    trace TEXT NOT NULL,
    text TEXT NOT NULL,
    time BIGINT NOT NULL
);

-- The conversations in which hooks have seen a person type, until they end. `in_turn` is 1 from a prompt to its stop.
CREATE TABLE running_conversations (
    trace TEXT PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    in_turn INTEGER NOT NULL
);

-- Command lines that an agent is running now, and that name hardwon or a coding client.
CREATE TABLE running_commands (
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    id TEXT NOT NULL,
    line TEXT NOT NULL,
    time BIGINT NOT NULL,
    PRIMARY KEY (trace, id)
);

CREATE INDEX prompts_by_trace ON steps (trace, time) WHERE kind = 'prompt';
