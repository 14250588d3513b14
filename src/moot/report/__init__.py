"""Results as text, for people and for files."""
