"""Why a document cannot be read, with the cure."""

from collections.abc import Iterator
from contextlib import contextmanager

from moot.records.errors import UsageError
from moot.support.decoding import NotText


def damaged(name: str, cause: object) -> UsageError:
    detail = " ".join(str(cause).split())[:160] or type(cause).__name__
    return UsageError(f"{name} is damaged ({detail}). Open it and save it again, or give its text.")


@contextmanager
def failures_as_damage(name: str) -> Iterator[None]:
    try:
        yield
    except NotText as error:
        raise damaged(name, "its text is in an unknown encoding") from error
    except UsageError:
        raise
    except Exception as error:  # A damaged file can make a parser raise nearly anything.
        raise damaged(name, error) from error


def encrypted(name: str) -> UsageError:
    return UsageError(f"{name} is encrypted. Save a copy with no password or protection.")


def unreadable(name: str, what: str, save_as: str) -> UsageError:
    return UsageError(f"{name} is {what}, which moot cannot read. Save it as {save_as}.")
