"""Some servers put all the text so far into each chunk of a stream, or into its last one."""

TELLING_VARIETY = 8
"""A text of this many different characters is not written twice by chance, as a row of dashes is."""
SURE_AFTER = 3


class Rewritten(Exception):
    """A stream that repeated itself went back on its text, so no reading of it is certain."""


class NewText:
    """Takes the pieces of one field of a stream, and gives only what each adds.

    A piece that starts with all the text so far may be a repeat or chance, and is held until that is clear.
    """

    def __init__(self) -> None:
        self._given: list[str] = []
        self._length = 0
        self._held: list[str] = []
        self._repeats = False

    def added_by(self, piece: str) -> str:
        if not piece:
            return ""
        if self._repeats:
            return self._rest_of(piece)
        so_far = self._held[-1:] or self._given
        if not (so_far and len(piece) >= self._length and _whole(piece).startswith(_whole("".join(so_far)))):
            return self._give("".join(self._held) + piece)
        self._held.append(piece)
        self._repeats = len(set(self._held)) >= SURE_AFTER and len(set(piece)) >= TELLING_VARIETY
        return self._rest_of(piece) if self._repeats else ""

    def at_the_end(self) -> str:
        """What is still held. A short reply may have grown too little to be sure of before."""
        if not self._held:
            return ""
        first, last = "".join(self._given), self._held[-1]
        grew = len(self._held) > 1 and len(last) > len(first) and len(set(last)) > 2
        is_repeat = grew or len(set(first)) >= TELLING_VARIETY
        return self._rest_of(last) if is_repeat else self._give("".join(self._held))

    def _rest_of(self, piece: str) -> str:
        given, piece = _whole("".join(self._given)), _whole(piece)
        if not piece.startswith(given):
            raise Rewritten
        self._given, self._length, self._held = [piece], len(piece), []
        return piece[len(given) :]

    def _give(self, text: str) -> str:
        self._given.append(text)
        self._length += len(text)
        self._held = []
        return text


def _whole(text: str) -> str:
    """Without the mark for a character of which only the first bytes have come."""
    return text.rstrip("\ufffd")
