"""A reply that arrives in pieces, on its way to the engine's listener."""

from collections.abc import Callable

from moot.engine.ports import Listener
from moot.judging.reading.thinking import StreamFilter, without_thinking
from moot.records.text import well_formed


class StreamedReply:
    """Collects the pieces. Thinking is reported as a sign of life, and the rest as text."""

    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._filter = StreamFilter()
        self._pieces: list[str] = []

    @property
    def begun(self) -> bool:
        return bool(self._pieces)

    def add(self, piece: str) -> None:
        """An empty piece is still a sign of life."""
        self._pieces.append(piece)
        if visible := self._filter.feed(piece):
            self._listener.text(visible)
        else:
            self._listener.alive()

    def whole(self) -> str:
        """A reply that opens with thinking and never gets past it is empty.

        A later block is left to the reader, which knows whether it is a part of the user's draft.
        """
        text = well_formed("".join(self._pieces))  # An emoji may have been split between two pieces.
        return without_thinking(text, opening_only=True) if self._filter.saw_mark else text.lstrip()


class NoticesOnly:
    """A Listener for a diagnosis, which shows no progress and has no deadline to move."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell

    def notice(self, text: str) -> None:
        self._tell(text)

    def queued(self) -> None: ...
    def started(self) -> None: ...
    def alive(self) -> None: ...
    def pinged(self, *, until_text: bool = False) -> None: ...
    def text(self, delta: str) -> None: ...
