-- How many documents each shelf of the index holds, and how many terms they have together.
CREATE TABLE search_shelves (
    shelf TEXT PRIMARY KEY,
    documents BIGINT NOT NULL,
    length BIGINT NOT NULL
);
