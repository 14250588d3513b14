"""The local embedding model: an ONNX sentence encoder from the hub, with mean pooling."""

import atexit
import os
import re
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moot import hub
from moot.memory.chunks import chunks
from moot.memory.options import ENCODER_FILES
from moot.memory.words import ENGLISH_FILLER
from moot.records.errors import Code, SeatError
from moot.records.events import Notify

Floats = NDArray[np.float32]

WINDOW_TOKENS = 512
BATCH_TOKENS = 1024
MULTILINGUAL_VOCABULARY = 100_000
RETRY_SECONDS = 60

_loading = threading.Lock()
_running = threading.RLock()
_loaded: dict[tuple[Path, ...], "Encoder"] = {}
_failed: dict[str, tuple[float, SeatError]] = {}


class Encoder:
    def __init__(self, name: str, tokenizer: Path, weights: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        # An interpreter that exits while a background thread is inside onnxruntime aborts.
        atexit.register(_running.acquire, timeout=2)
        with _running:
            import onnxruntime
            from tokenizers import Tokenizer, Truncation

            editable = Tokenizer.from_file(str(tokenizer))
            editable.padding = None
            editable.truncation = Truncation(max_length=WINDOW_TOKENS)
            options = onnxruntime.SessionOptions()
            options.log_severity_level = 4
            # Idle threads that spin would starve the vector search that follows each query.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._tokenizer = editable.compile()
        self.name = name
        self._inputs = [item.name for item in self._session.get_inputs()]
        self._multilingual = self._tokenizer.get_vocab_size() >= MULTILINGUAL_VOCABULARY
        self.dimensions = len(self._run([self._tokenizer.encode("size").ids])[0])

    def encode(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text, of which only the first window is read."""
        ids = [self._tokenizer.encode(text).ids for text in texts]
        vectors = np.zeros((len(ids), self.dimensions), np.float32)
        waiting = sorted(range(len(ids)), key=lambda index: -len(ids[index]))
        while waiting:
            size = BATCH_TOKENS // len(ids[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            vectors[batch] = self._run([ids[index] for index in batch])
        return vectors

    def encode_whole(self, text: str) -> Floats:
        """One unit vector for a text of any length."""
        pieces = chunks(text) or [""]
        return pooled(self.encode(pieces), pieces)

    def understands(self, text: str) -> bool:
        """An English model finds any two texts in the same other language alike, whatever they say."""
        if self._multilingual:
            return True
        words = re.findall(r"[^\W\d_]+", text.lower())
        if sum(len(word) for word in words if not word.isascii()) * 3 > sum(map(len, words)):
            return False
        unknown = sum(self._tokenizer.token_to_id(word) is None for word in words)
        filler = sum(word in ENGLISH_FILLER for word in words if len(word) > 1)
        return unknown * 4 <= len(words) or filler * 2 >= unknown

    def _run(self, batch: list[list[int]]) -> Floats:
        ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
        mask = np.zeros_like(ids)
        for row, item in enumerate(batch):
            ids[row, : len(item)] = item
            mask[row, : len(item)] = 1
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        with _running:
            states = self._session.run(None, {name: known[name] for name in self._inputs})[0]
        return _unit(states if states.ndim == 2 else (states * mask[..., None]).sum(axis=1))


def pooled(vectors: Floats | list[list[float]], pieces: Sequence[str]) -> Floats:
    """One unit vector for a text, from those of its pieces."""
    return _unit(np.average(vectors, axis=0, weights=[len(piece) + 1 for piece in pieces]))


def load_encoder(name: str, notify: Notify) -> Encoder:
    """Downloaded once, and loaded once for the process. Blocks. Raises SeatError."""
    with _loading:
        if name in _failed and time.monotonic() < _failed[name][0]:
            raise _failed[name][1]
        try:
            files = tuple(hub.fetch(name, filename, notify) for filename in ENCODER_FILES)
            if files not in _loaded:
                _loaded[files] = _open(name, *files)
        except SeatError as error:
            _failed[name] = (time.monotonic() + RETRY_SECONDS, error)
            raise
        return _loaded[files]


def _open(name: str, tokenizer: Path, weights: Path) -> Encoder:
    try:
        return Encoder(name, tokenizer, weights)
    except Exception as error:  # Neither library has an error family of its own.
        raise SeatError(
            Code.UNAVAILABLE,
            f"Cannot run the embedding model {name}: {str(error)[:200]}. Delete {weights.parents[3]} to "
            "download it again, or set embedding_model to another ONNX sentence encoder.",
        ) from error


def _unit(vectors: NDArray[np.floating]) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
