"""Why a document cannot be read, with the cure."""

from moot.records.errors import UsageError


def damaged(name: str, cause: object) -> UsageError:
    detail = " ".join(str(cause).split())[:160] or type(cause).__name__
    return UsageError(f"{name} is damaged ({detail}). Open it and save it again, or give its text.")


def encrypted(name: str) -> UsageError:
    return UsageError(f"{name} is encrypted. Save a copy with no password or protection.")


def unreadable(name: str, what: str, save_as: str) -> UsageError:
    return UsageError(f"{name} is {what}, which moot cannot read. Save it as {save_as}.")
