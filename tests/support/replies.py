"""Reads a reply as a step of the registry would."""

import json

from moot.judging.reading import Allowed, Unreadable
from moot.protocols import all_steps


def read(text, step="answer", **allowed):
    return all_steps()[step].reply.read(
        text if isinstance(text, str) else json.dumps(text), Allowed(**allowed)
    )


def refusal(text, step, **allowed):
    """Why the reply is asked for again."""
    try:
        reply = read(text, step, **allowed)
    except Unreadable as unreadable:
        return unreadable
    raise AssertionError(f"It was read: {reply}")
