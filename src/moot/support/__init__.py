"""Small helpers that know nothing of runs, seats or protocols."""
