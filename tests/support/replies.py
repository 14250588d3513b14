"""Reads a reply as a step of the registry would."""

import json

from moot.judging.reading import Allowed
from moot.protocols import all_steps


def read(text, step="answer", **allowed):
    return all_steps()[step].reply.read(
        text if isinstance(text, str) else json.dumps(text), Allowed(**allowed)
    )
