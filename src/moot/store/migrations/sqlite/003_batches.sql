-- The batch that the run is a row of.
ALTER TABLE runs ADD COLUMN batch TEXT;
CREATE INDEX runs_by_batch ON runs (batch) WHERE batch IS NOT NULL;

-- Names the holder's latest write, so that one whose commit was in doubt can be sent again.
ALTER TABLE leases ADD COLUMN last_write TEXT NOT NULL DEFAULT '';
