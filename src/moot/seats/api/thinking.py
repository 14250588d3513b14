"""Keeps out of a reply the thinking that open models write at its start, between tags."""

from moot.engine.ports import Listener
from moot.records.text import well_formed

TAGS = {"<think>": "</think>", "<thinking>": "</thinking>"}


class ReplyText:
    """Collects a reply piece by piece, and passes on what is not thinking.

    Only a tag that opens the reply counts: later on, it is more likely a quotation.
    """

    def __init__(self, listener: Listener) -> None:
        self.begun = False
        self._listener = listener
        self._held = ""
        self._closing: str | None = None
        self._shown: list[str] = []

    def add(self, piece: str) -> None:
        """An empty piece is still a sign of life."""
        self.begun = True
        if visible := piece if self._shown else self._past_thinking(piece):
            self._shown.append(visible)
            self._listener.text(visible)
        else:
            self._listener.alive()

    def whole(self) -> str:
        text = "".join(self._shown) or ("" if self._closing else self._held)
        return well_formed(text)  # An emoji may have been split between two pieces.

    def _past_thinking(self, piece: str) -> str:
        self._held += piece
        while True:
            if self._closing:
                _, closed, after = self._held.partition(self._closing)
                if not closed:
                    self._held = self._held[-len(self._closing) :]
                    return ""
                self._held, self._closing = after, None
            self._held = self._held.lstrip()
            opening = next((tag for tag in TAGS if self._held.startswith(tag)), None)
            if opening is None:
                return "" if any(tag.startswith(self._held) for tag in TAGS) else self._held
            self._closing = TAGS[opening]
