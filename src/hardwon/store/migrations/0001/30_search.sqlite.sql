-- One row a searchable record. `title` and `body` hold its terms, `facets` what it can be filtered by.
CREATE TABLE search_documents (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    parent TEXT NOT NULL,
    time BIGINT NOT NULL,
    strength BIGINT NOT NULL,
    facets TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL
);

-- Only which document holds which term: tokenising and ranking are done in Python.
CREATE VIRTUAL TABLE search_postings USING fts5 (
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '+#-'"
);

-- Each term of a query is looked up in every segment, so they are merged sooner than by default.
INSERT INTO search_postings (search_postings, rank) VALUES ('automerge', 2);
