"""Workers, which drive the runs in a shared PostgreSQL store."""
