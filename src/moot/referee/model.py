"""The entailment model: how likely one text is to follow from, or contradict, another."""

from functools import cache
from pathlib import Path
from typing import Any

from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped, unused-ignore]
from tokenizers import Tokenizer

from moot.records.errors import Code, SeatError
from moot.records.text import well_formed
from moot.referee.deberta import Array, Deberta, softmax
from moot.referee.rules import Odds, is_english

MAX_CHARACTERS = 10_000
"""Far more than fits the model; it spares tokenising a huge text."""


class Model:
    def __init__(self, config: Path, tokenizer: Path, weights: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._pools = ThreadpoolController()
        with self._one_thread():
            self._network = Deberta(config, weights)

    def logits(self, first: str, second: str) -> Array:
        """Contradiction, entailment and neutral: a row with `first` as the premise, then with `second`."""
        with self._one_thread():
            return self._network.logits([self._ids(first, second), self._ids(second, first)])

    def odds(self, first: str, second: str) -> tuple[Odds, Odds] | None:
        """In both orders. None for a pair that the model cannot judge, or not whole."""
        if len(first) + len(second) > MAX_CHARACTERS:
            return None
        if len(self._ids(first, second)) > self._network.max_tokens:
            return None
        if not (is_english(first, self._knows) and is_english(second, self._knows)):
            return None
        forward, backward = softmax(self.logits(first, second))[:, :2].tolist()
        return Odds(*forward), Odds(*backward)

    def _one_thread(self) -> Any:
        """BLAS threads spin for each other, and beside a busy llama.cpp take a hundred times as long."""
        return self._pools.limit(limits=1, user_api="blas")

    def _ids(self, *texts: str) -> list[int]:
        pair = [well_formed(text) for text in texts]
        return list(self._tokenizer.encode(pair, encode_special_tokens=True).ids)

    def _knows(self, word: str) -> bool:
        return self._tokenizer.token_to_id(f"▁{word}") is not None


@cache
def load(config: Path, tokenizer: Path, weights: Path) -> Model:
    try:
        return Model(config, tokenizer, weights)
    except Exception as error:  # tokenizers raises plain Exception.
        raise SeatError(
            Code.UNAVAILABLE,
            f"The referee's model cannot be read: {error}. Delete {weights.parents[2]} to download it again.",
        ) from error
