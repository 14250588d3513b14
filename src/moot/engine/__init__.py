"""Runs a protocol: turns, deadlines, retries, money and the journal."""
