CREATE TABLE notes (
    id TEXT COLLATE "C" PRIMARY KEY,
    shelf TEXT NOT NULL,
    run_id TEXT COLLATE "C" REFERENCES runs (id) ON DELETE CASCADE,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    date TEXT,
    source TEXT,
    origin TEXT,
    digest TEXT NOT NULL
);
CREATE INDEX notes_by_run ON notes (run_id) WHERE run_id IS NOT NULL;

CREATE TABLE passages (
    seq BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    note_id TEXT COLLATE "C" NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    shelf TEXT NOT NULL,
    text TEXT NOT NULL,
    tokens TEXT COLLATE "C" NOT NULL
);
CREATE INDEX passages_by_note ON passages (note_id);
CREATE INDEX passages_by_shelf ON passages (shelf, seq);

CREATE TABLE vectors (
    passage BIGINT NOT NULL REFERENCES passages (seq) ON DELETE CASCADE,
    model TEXT NOT NULL,
    vector BYTEA NOT NULL,
    PRIMARY KEY (passage, model)
);

CREATE TABLE shelves (
    shelf TEXT PRIMARY KEY,
    revision TEXT NOT NULL
);

-- Not a tsvector, whose parser would split the tokens again. The cast cuts a token too long for an index.
CREATE INDEX passages_by_token ON passages USING gin ((string_to_array(tokens, ' ')::varchar(100)[]));
