"""Turns files, folders and diffs into text that is safe to send."""
