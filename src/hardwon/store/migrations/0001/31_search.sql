-- How many documents of each kind a project has in the index, and how many terms they hold together.
CREATE TABLE search_totals (
    kind TEXT NOT NULL,
    facet TEXT NOT NULL,
    documents BIGINT NOT NULL,
    length BIGINT NOT NULL,
    PRIMARY KEY (kind, facet)
);

-- What a document means to an embedding model: one signed byte a dimension, scaled so that the largest is 127.
-- `serial` only rises, so that a process can ask for the vectors that it has not seen.
CREATE TABLE search_vectors (
    serial BIGINT PRIMARY KEY,
    number BIGINT NOT NULL REFERENCES search_documents ON DELETE CASCADE,
    model TEXT NOT NULL,
    vector BYTEA NOT NULL,
    UNIQUE (number, model)
);
