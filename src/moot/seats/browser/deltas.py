"""An answer that the page keeps redrawing, as text that is only ever added to."""

from collections.abc import Callable

from rapidfuzz.distance import Prefix


class DeltaEmitter:
    def __init__(self, emit: Callable[[str], None]) -> None:
        self._emit = emit
        self._given = ""
        self._latest = ""

    def update(self, text: str) -> None:
        """Pass on what two drawings agree on. The end, such as a closing fence, is still moving."""
        if text and text != self._latest:
            settled = text[: Prefix.similarity(self._latest, text)]
            self._latest = text
            if settled.startswith(self._given):
                self._give(settled[len(self._given) :], settled)

    def flush(self) -> None:
        """Pass on the rest. If the page rewrote what was given, repeat from the line that changed."""
        text = self._latest
        if text.startswith(self._given):
            self._give(text[len(self._given) :], text)
        else:
            agreed = Prefix.similarity(self._given, text)
            self._give("\n\n" + text[text.rfind("\n", 0, agreed) + 1 :], text)

    def _give(self, delta: str, whole: str) -> None:
        self._given = whole
        if delta:
            self._emit(delta)
