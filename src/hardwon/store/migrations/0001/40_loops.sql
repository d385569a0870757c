-- A loop's Markdown is in `file`, a name inside the loops folder, or, where that is '', in `markdown`.
CREATE TABLE loops (
    session_id TEXT PRIMARY KEY,
    trace TEXT NOT NULL UNIQUE REFERENCES traces ON DELETE CASCADE,
    file TEXT NOT NULL,
    markdown TEXT NOT NULL,
    -- A digest of the Markdown as it was imported. While it still fits, a newer import may replace the loop.
    imported TEXT NOT NULL
);

-- Each entry as it was written, which tells a file that fell behind from one that a person edited.
CREATE TABLE loop_entries (
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    step TEXT NOT NULL REFERENCES steps ON DELETE CASCADE,
    kind TEXT NOT NULL,
    number INTEGER NOT NULL,
    time BIGINT NOT NULL,
    -- A digest of a step's action, equal for each try of it.
    attempt TEXT NOT NULL,
    failed INTEGER NOT NULL,
    markdown TEXT NOT NULL,
    PRIMARY KEY (trace, kind, number, time)
);
CREATE INDEX loop_entries_by_step ON loop_entries (step);
CREATE INDEX loop_entries_by_attempt ON loop_entries (trace, attempt, failed, number);
CREATE INDEX failed_loop_entries ON loop_entries (trace, number) WHERE failed = 1;
