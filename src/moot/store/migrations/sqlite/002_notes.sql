-- What can be searched: the user's notes (shelf 'notes') and the text of past runs (shelf 'runs').
CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    shelf TEXT NOT NULL,
    run_id TEXT REFERENCES runs (id) ON DELETE CASCADE,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    date TEXT,
    source TEXT,
    -- The absolute path of the file that it was imported from.
    origin TEXT,
    digest TEXT NOT NULL
);
CREATE INDEX notes_by_run ON notes (run_id) WHERE run_id IS NOT NULL;

-- A note in pieces that fit the encoder. Rows are replaced, never updated, and a seq is never reused.
CREATE TABLE passages (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    shelf TEXT NOT NULL,
    text TEXT NOT NULL,
    -- The tokens of memory/words.py, separated by spaces.
    tokens TEXT NOT NULL
);
CREATE INDEX passages_by_note ON passages (note_id);
CREATE INDEX passages_by_shelf ON passages (shelf, seq);

-- Unit vectors, as little-endian 16-bit floats.
CREATE TABLE vectors (
    passage INTEGER NOT NULL REFERENCES passages (seq) ON DELETE CASCADE,
    model TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (passage, model)
);

-- Changed by every write to a shelf, so that a process can tell when its copy of the vectors is stale.
CREATE TABLE shelves (
    shelf TEXT PRIMARY KEY,
    revision TEXT NOT NULL
);

-- The ascii tokenizer leaves other scripts alone, so it splits these tokens only at their spaces.
CREATE VIRTUAL TABLE passage_tokens USING fts5 (
    tokens, content = 'passages', content_rowid = 'seq', tokenize = 'ascii', columnsize = 0
);
CREATE TRIGGER passage_added AFTER INSERT ON passages BEGIN
    INSERT INTO passage_tokens (rowid, tokens) VALUES (new.seq, new.tokens);
END;
CREATE TRIGGER passage_deleted AFTER DELETE ON passages BEGIN
    INSERT INTO passage_tokens (passage_tokens, rowid, tokens) VALUES ('delete', old.seq, old.tokens);
END;
