"""Short views of what `gather` gives."""

import os

import pytest

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
NOISE = bytes([0, 1, 2, 3, 200, 5, 0, 255]) * 40
LINES = "".join(f"line {number}\n" for number in range(1, 31))

posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links and a shell")


def texts(evidence):
    return {document.name: document.text for document in evidence.documents}


def roles(evidence):
    return {document.name: document.role for document in evidence.documents}


def fates(evidence):
    """By name: `missing`, `aside` for what a rule withholds, or the receipt's state."""
    return {
        each.name: "missing" if each.missing else "aside" if each.state == "withheld" else each.state
        for each in evidence.receipts
    }


def edits(diff):
    """The lines that a diff adds and removes."""
    return [line for line in diff.partition("\n@@")[2].split("\n")[1:] if line.startswith(("+", "-"))]
