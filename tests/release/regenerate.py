"""Rewrites the command reference and the pinned surface. A line that disappears from the pin is a break."""

from tests.release.surface import PINNED, REFERENCE, reference, surface

if __name__ == "__main__":
    PINNED.write_text(surface(), encoding="utf-8")
    REFERENCE.write_text(reference(), encoding="utf-8")
