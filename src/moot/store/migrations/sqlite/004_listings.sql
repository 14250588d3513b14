-- What the history shows and searches besides a run's own row. It is all made from the brief and the result:
-- see store/listings.py, which also makes it for the runs that were stored before this table.
CREATE TABLE listings (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    choice TEXT,
    -- The folder that was open to the seats.
    project TEXT,
    -- The words of the outcome's note, the brief and the result, as store/words.py folds them.
    noted TEXT NOT NULL DEFAULT '',
    asked TEXT NOT NULL DEFAULT '',
    answered TEXT NOT NULL DEFAULT '',
    -- One line for each objection.
    findings TEXT NOT NULL DEFAULT ''
);

-- The files that a run's seats read, which tell whether it is stale. The columns are those of a Receipt.
CREATE TABLE seen_files (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    origin TEXT NOT NULL,
    link TEXT NOT NULL,
    sha256 TEXT NOT NULL,
    PRIMARY KEY (path, origin, link, sha256, run_id)
) WITHOUT ROWID;
CREATE INDEX seen_files_by_run ON seen_files (run_id);

-- Holds all that the history filters by, so that it reads no question or conclusion to count runs.
DROP INDEX runs_by_time;
CREATE INDEX runs_by_time ON runs (created_at, id, kind, status, outcome);
