"""Where the secrets are in a text, by every rule together."""

import re

from moot.evidence.secrets.assignments import assigned_secrets
from moot.evidence.secrets.commands import placed_secrets
from moot.evidence.secrets.marks import Secret
from moot.evidence.secrets.private_keys import private_keys
from moot.evidence.secrets.tokens import shaped_secrets
from moot.evidence.secrets.values import Look, look_of

_WORD = r"""[^\s"'`()\[\]{}<>,;:=|]{8,}+(?<!\.)=*+|[^\s"'`()\[\]{}<>,;:=|]{8,}(?=\.)"""


def find_secrets(text: str) -> list[Secret]:
    """In the order of the text. Where rules overlap, all that either of them found is one secret."""
    found = [*private_keys(text), *shaped_secrets(text), *placed_secrets(text), *assigned_secrets(text)]
    found += _repeats(text, {text[slice(*secret[0])] for secret in found if len(secret) == 1})
    spans = sorted((span, number) for number, secret in enumerate(found) for span in secret)
    secrets: list[Secret] = []
    members: set[int] = set()
    for (start, end), number in spans:
        if secrets and start < secrets[-1][-1][1]:
            first, last = secrets[-1][-1]
            secrets[-1][-1] = first, max(last, end)
        elif number in members:
            secrets[-1].append((start, end))
        else:
            secrets.append([(start, end)])
            members.clear()
        members.add(number)
    return secrets


def _repeats(text: str, values: set[str]) -> list[Secret]:
    """A value that is known from one place, met again where nothing gives it away. A plain word is left."""
    known = {value for value in values if len(value) >= 8 and look_of(value) > Look.PLAIN}
    words = re.finditer(_WORD, text) if known else ()
    return [[word.span()] for word in words if word[0] in known]
