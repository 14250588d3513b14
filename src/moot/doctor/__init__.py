"""Which seats and memories are usable, and what the others lack."""
