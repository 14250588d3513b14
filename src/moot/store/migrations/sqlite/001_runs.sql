-- What history lists. The large JSON is in other tables, so that listing stays quick.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    question TEXT NOT NULL,
    status TEXT NOT NULL,
    conclusion TEXT NOT NULL DEFAULT '',
    confidence REAL,
    cost_usd REAL,
    created_at TEXT NOT NULL,
    follows TEXT,
    outcome TEXT,
    outcome_note TEXT,
    -- Reserved by calls in flight. What a killed process leaves here still counts against the budget.
    held_usd REAL NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_time ON runs (created_at);
CREATE INDEX runs_by_parent ON runs (follows);

CREATE TABLE briefs (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    brief TEXT NOT NULL
);

CREATE TABLE results (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    result TEXT NOT NULL
);

-- Append only: a turn that is tried again gets a new row, so that all spending stays on record.
CREATE TABLE turns (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    turn TEXT NOT NULL
);
CREATE INDEX turns_by_run ON turns (run_id, seq);

-- One row for each run that a process is driving.
CREATE TABLE leases (
    run_id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    token TEXT NOT NULL,
    process TEXT NOT NULL,
    expires_at REAL NOT NULL,
    cancel INTEGER NOT NULL DEFAULT 0,
    live TEXT NOT NULL DEFAULT '[]'
);
