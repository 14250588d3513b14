"""Text from outside, made fit to encode."""


def well_formed(text: str) -> str:
    """Halves of a surrogate pair are joined, and a lone one, which UTF-8 refuses, becomes U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
