CREATE TABLE listings (
    run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    choice TEXT,
    project TEXT,
    noted TEXT COLLATE "C" NOT NULL DEFAULT '',
    -- A search reads these of every run, so they stay in the row, uncompressed, as far as they fit.
    asked TEXT COLLATE "C" NOT NULL DEFAULT '',
    answered TEXT COLLATE "C" NOT NULL DEFAULT '',
    findings TEXT NOT NULL DEFAULT ''
) WITH (toast_tuple_target = 8160);

-- It has no key, since a path may be too long for an index.
CREATE TABLE seen_files (
    run_id TEXT COLLATE "C" NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    path TEXT COLLATE "C" NOT NULL,
    origin TEXT COLLATE "C" NOT NULL,
    link TEXT COLLATE "C" NOT NULL,
    sha256 TEXT NOT NULL
);
CREATE INDEX seen_files_by_run ON seen_files (run_id);
