"""`moot dismiss`. Only the command line calls this: a dismissal is a person's word."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from moot.evidence.dismissals.recording import Checkout
from moot.evidence.git import Repository, repository_top
from moot.evidence.items import shown
from moot.records.dismissals import DISMISSALS_FILE, Finding
from moot.records.errors import UsageError
from moot.records.result import Result
from moot.records.text import text_digest
from moot.settings import Settings
from moot.support.decoding import decode_text
from moot.support.locks import exclusive_lock

MAX_WHY_CHARS = 2000
MAX_RESULT_BYTES = 100_000_000


@dataclass(frozen=True)
class Dismissed:
    file: Path
    earlier_why: str | None
    """Set if it was dismissed already."""
    ignored: bool
    """git ignores the file, so nobody else would get it."""


def dismiss(finding: Finding, why: str, result: Result | None, cwd: Path) -> Dismissed:
    """In the repository round `cwd`. `result` is the finding's run, where that is at hand."""
    if not any(map(str.isalnum, why)):
        raise UsageError("--why needs your reason, in words: everyone who meets the finding will read it.")
    if len(why) > MAX_WHY_CHARS:
        raise UsageError(f"--why is over the limit of {MAX_WHY_CHARS:,} characters. Shorten it.")
    if not repository_top(cwd):
        raise UsageError(f"{cwd} is not in a git repository. Run this in the one that was reviewed.")
    repository = Repository(cwd, from_hook=True)
    read_from = {each.name: each.path for each in (result.evidence if result else ()) if each.path}
    lock = f"dismiss-{text_digest(str(repository.top))[:12]}"
    with exclusive_lock(Settings.load().data_dir, lock, "moot dismiss"):
        earlier_why = Checkout(repository, cwd, read_from).dismiss(finding, why)
    ignored = bool(repository.ask("check-ignore", DISMISSALS_FILE))
    return Dismissed(repository.top / DISMISSALS_FILE, earlier_why, ignored)


def result_in(file: str) -> Result:
    """What `--json` printed, or `moot export --format json` wrote."""
    name, cure = shown(file), "Give what `moot review --json` or `moot export --format json` wrote."
    try:
        if os.path.getsize(file) > MAX_RESULT_BYTES:  # noqa: PTH202
            raise UsageError(f"{name} is over the limit of {MAX_RESULT_BYTES // 10**6} MB. {cure}")
        data = json.loads(decode_text(Path(file).read_bytes(), name))
        return Result.from_json(json.dumps(data.get("result", data) if isinstance(data, dict) else data))
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. {cure}") from None
    except UsageError:
        raise
    except (ValueError, RecursionError):
        raise UsageError(f"{name} is not the whole JSON result of a run. {cure}") from None
