"""Turns files, folders and diffs into text that is safe to send."""

from moot.evidence.gathering import gather, read_document
from moot.evidence.secrets import mask_secrets
from moot.evidence.staleness import changed_files

__all__ = ["changed_files", "gather", "mask_secrets", "read_document"]
