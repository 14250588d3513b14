"""Turns files, folders and diffs into text that is safe to send."""

from moot.evidence.gathering import changed_files, gather, read_text
from moot.evidence.secrets import mask_secrets

__all__ = ["changed_files", "gather", "mask_secrets", "read_text"]
