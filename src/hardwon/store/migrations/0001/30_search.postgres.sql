-- As in the SQLite file beside this one.
CREATE TABLE search_documents (
    number BIGINT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    parent TEXT NOT NULL,
    time BIGINT NOT NULL,
    strength BIGINT NOT NULL,
    facets TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL
);

CREATE TABLE search_postings (
    key BIGINT PRIMARY KEY,
    tokens TEXT[] COLLATE "C" NOT NULL
);
-- Every term of every query would have to read through a list of pending updates.
CREATE INDEX search_postings_by_token ON search_postings USING gin (tokens) WITH (fastupdate = off);
