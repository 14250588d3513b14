-- The SQLite migrations say what the columns are for. "C" makes text sort by its bytes, as it does there.
CREATE TABLE runs (
    id TEXT COLLATE "C" PRIMARY KEY,
    kind TEXT NOT NULL,
    question TEXT NOT NULL,
    status TEXT NOT NULL,
    conclusion TEXT NOT NULL DEFAULT '',
    confidence DOUBLE PRECISION,
    cost_usd DOUBLE PRECISION,
    created_at TEXT COLLATE "C" NOT NULL,
    follows TEXT COLLATE "C",
    outcome TEXT,
    outcome_note TEXT,
    held_usd DOUBLE PRECISION NOT NULL DEFAULT 0,
    batch TEXT COLLATE "C"
);
CREATE INDEX runs_by_time ON runs (created_at);
CREATE INDEX runs_by_parent ON runs (follows);
CREATE INDEX runs_by_batch ON runs (batch) WHERE batch IS NOT NULL;

CREATE TABLE briefs (
    run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    brief TEXT NOT NULL
);

CREATE TABLE results (
    run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    result TEXT NOT NULL
);

CREATE TABLE turns (
    seq BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id TEXT COLLATE "C" NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    turn TEXT NOT NULL
);
CREATE INDEX turns_by_run ON turns (run_id, seq);

-- Rows are rewritten about twice a second, so half of each page is left free for their new versions.
CREATE TABLE leases (
    run_id TEXT COLLATE "C" PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    token TEXT NOT NULL,
    process TEXT NOT NULL,
    expires_at DOUBLE PRECISION NOT NULL,
    cancel INTEGER NOT NULL DEFAULT 0,
    live TEXT NOT NULL DEFAULT '[]',
    last_write TEXT NOT NULL DEFAULT '',
    -- For a run that was handed to workers: the one job that may claim it, and that job's queue.
    job_id BIGINT,
    queue TEXT,
    -- How many workers began the run and were lost.
    losses INTEGER NOT NULL DEFAULT 0
) WITH (fillfactor = 50);
