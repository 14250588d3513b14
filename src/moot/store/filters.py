"""Which runs a person wants listed, and that as SQL over `runs` and `listings`."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Literal, get_args

from moot.records.dates import only_a_date
from moot.records.errors import OptionName, UsageError
from moot.records.text import storable, well_formed
from moot.store.database import placeholders
from moot.store.words import words_in

Outcome = Literal["right", "wrong"]
OUTCOMES: tuple[str, ...] = get_args(Outcome)
UNMARKED = "unmarked"

MAX_SEARCH_CHARS = 200
MAX_SEARCH_WORDS = 10

_SEARCHED = ("noted", "asked", "answered")
_JOINT = re.compile(r"(?<=[^\W\d_]{2})[-,/](?=[^\W\d_]{2})")
"""As in "job-queue" and "postgres/kafka", which a run may have as two words."""


@dataclass(frozen=True, kw_only=True)
class Filter:
    """An empty field lets every run through."""

    text: str = ""
    """Each word must be in what the run asked, decided or found, or in its note, or start its id."""
    kind: str = ""
    status: str = ""
    outcome: str = ""
    """An Outcome, or UNMARKED."""
    since: str = ""
    until: str = ""
    """Days in this machine's time zone, such as 2026-05-31. Both are included."""
    folder: str = ""
    """A resolved path. Its runs read a file inside it, or had it or a folder round it open."""

    @property
    def words(self) -> list[str]:
        if len(self.text) > MAX_SEARCH_CHARS or len(self.text.split()) > MAX_SEARCH_WORDS:
            raise UsageError(
                f"A search is limited to {MAX_SEARCH_WORDS} words and {MAX_SEARCH_CHARS} characters. "
                "Shorten it."
            )
        typed = [word.removesuffix("'s") for word in words_in(self.text.replace("\0", " "))]
        # A file's path stays whole.
        words = [part for word in typed for part in ([word] if "." in word else _JOINT.split(word))]
        return words or storable(self.text).split()  # Punctuation alone is looked for as it is.

    def conditions(self) -> tuple[list[str], list[str]]:
        """Tests and their parameters. Of a stored `running`, only the lease tells if it is `interrupted`."""
        status = "status IN (?, 'running')" if self.status == "interrupted" else "status = ?"
        since, until = _moment("since", self.since, time.min), _moment("until", self.until, time.max)
        if until and since > until:
            raise UsageError(OptionName("since"), " is after ", OptionName("until"), ". Swap the two days.")
        given = {
            "kind = ?": self.kind,
            status: self.status,
            f"COALESCE(outcome, '{UNMARKED}') = ?": self.outcome,
            "created_at >= ?": since,
            "created_at <= ?": until,
        }
        tests, params = [test for test in given if given[test]], list(filter(None, given.values()))
        if self.folder:
            folder = Path(well_formed(self.folder))
            around, inside = [str(each) for each in (folder, *folder.parents)], str(folder / "x")[:-1]
            read = f"SELECT run_id FROM seen_files WHERE substr(path, 1, {len(inside)}) = ?"
            tests.append(f"(project IN ({placeholders(around)}) OR id IN ({read}))")
            params += [*around, inside]
        anywhere = " OR ".join(f"{column} LIKE ? ESCAPE '!'" for column in ("run_id", *_SEARCHED))
        for word in sorted(self.words, key=len, reverse=True):  # A long word rules out the most runs.
            literal = word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
            tests.append(f"({anywhere})")
            params += [f"{literal}%", *[f"%{literal}%"] * len(_SEARCHED)]
        return tests, params


def _moment(name: str, day: str, at: time) -> str:
    """As `created_at` is written."""
    if not day:
        return ""
    iso = only_a_date(day)
    if not (iso and "1971" <= iso < "3000"):
        raise UsageError(OptionName(name), f" is {day[:40]!r}. Give a day in the form 2026-05-31.")
    moment = datetime.combine(date.fromisoformat(iso), at).astimezone(UTC)
    return moment.isoformat(timespec="microseconds")
