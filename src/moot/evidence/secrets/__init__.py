"""Keeps credentials out of what is sent. Masking never adds or removes a line."""

from moot.evidence.secrets.drafts import MaskedDraft, mask_draft
from moot.evidence.secrets.files import is_secret_file
from moot.evidence.secrets.marks import MASK, has_mark
from moot.evidence.secrets.masking import mask_secrets, mask_versions

__all__ = ["MASK", "MaskedDraft", "has_mark", "is_secret_file", "mask_draft", "mask_secrets", "mask_versions"]
