"""Defaults and limits. Kept apart from the encoder, which is slow to import."""

from moot.records.errors import UsageError
from moot.settings import Settings

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"
ENCODER_FILES = ("tokenizer.json", "onnx/model.onnx")
MAX_RESULTS = 200


def encoder_name(settings: Settings) -> str:
    return settings.config.embedding_model or DEFAULT_ENCODER


def check_search(query: str, limit: int) -> None:
    if not query.strip():
        raise UsageError("The search text is empty. Give some words to look for.")
    if not 1 <= limit <= MAX_RESULTS:
        raise UsageError(f"A search cannot give {limit} results. Set a limit from 1 to {MAX_RESULTS}.")
