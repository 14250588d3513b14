"""Bytes as people save them, to text."""


def decode_text(data: bytes, name: str) -> str:
    """The text with LF line ends and no byte-order mark."""
    return data.decode("utf-8-sig").replace("\r\n", "\n")
