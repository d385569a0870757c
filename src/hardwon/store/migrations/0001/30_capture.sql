-- A step whose client gives no call id, as seen by a hook, in the transcript, or both. '' is "not seen there yet".
CREATE TABLE sightings (
    step TEXT PRIMARY KEY REFERENCES steps ON DELETE CASCADE,
    likeness TEXT NOT NULL,
    hook_stamp TEXT NOT NULL,
    transcript_stamp TEXT NOT NULL
);
CREATE INDEX sightings_by_likeness ON sightings (likeness);

-- What each agent of a conversation has been told. `waiting` holds a remark, as JSON, until it can be said.
CREATE TABLE remarks (
    trace TEXT NOT NULL REFERENCES traces ON DELETE CASCADE,
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    lesson TEXT REFERENCES lessons ON DELETE CASCADE,
    waiting TEXT NOT NULL,
    time BIGINT NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (trace, agent, id)
);
CREATE INDEX remarks_by_lesson ON remarks (lesson) WHERE lesson IS NOT NULL;

-- How far a reader (`hook` or `learn`) has come in a transcript. `id` is derived from the reader and the file.
CREATE TABLE bookmarks (
    id TEXT PRIMARY KEY,
    position BIGINT NOT NULL,
    version TEXT NOT NULL,
    time BIGINT NOT NULL
);

-- When `learn` last read a past conversation. Its steps are kept for the full time from then.
CREATE TABLE readings (
    trace TEXT PRIMARY KEY REFERENCES traces ON DELETE CASCADE,
    time BIGINT NOT NULL
);

CREATE INDEX steps_by_time ON steps (time);
