"""Questions about many runs at once, and what became of a decision."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, get_args

from moot.records.errors import UsageError
from moot.records.text import storable
from moot.store.runs import Runs, Summary

Outcome = Literal["right", "wrong"]

MAX_SEARCH_CHARS = 200
MAX_SEARCH_WORDS = 10
MAX_NOTE_CHARS = 2000
UNMARKED = "unmarked"

_SEARCHED = ("question", "conclusion", "outcome_note")


@dataclass(frozen=True, kw_only=True)
class Filter:
    """An empty field lets every run through."""

    text: str = ""
    """Each word must be in the question, the conclusion or the outcome's note, or start the id."""
    kind: str = ""
    status: str = ""
    outcome: str = ""
    """An Outcome, or UNMARKED."""


@dataclass(frozen=True)
class Page:
    runs: list[Summary]
    older: str | None
    """The `before` of the next page, when there is one."""


class History:
    def __init__(self, runs: Runs) -> None:
        self._runs, self._database = runs, runs.database

    def page(self, wanted: Filter, size: int, before: str = "") -> Page:
        """Newest first. Runs that start meanwhile do not shift later pages."""
        found: list[Summary] = []
        for summary in self._matches(wanted, size + 1, before):
            if len(found) == size:
                return Page(found, f"{found[-1].created_at}_{found[-1].id}")
            found.append(summary)
        return Page(found, None)

    def followers(self, id: str) -> list[Summary]:
        rows = self._database.execute("SELECT id FROM runs WHERE follows = ? ORDER BY created_at", [id])
        return [summary for (each,) in rows if (summary := self.find(each))]

    def find(self, id: str) -> Summary | None:
        """None for a run that was deleted."""
        with suppress(UsageError):
            return self._runs.summary(id)
        return None

    def record_outcome(self, id: str, outcome: str, note: str | None = None) -> None:
        """With no `note`, an earlier one is kept."""
        if outcome not in get_args(Outcome):
            raise UsageError("An outcome is right or wrong. Give one of the two.")
        if note is not None:
            note = storable(note).replace("\r\n", "\n").strip()
            if len(note) > MAX_NOTE_CHARS:
                raise UsageError(
                    f"The note has {len(note):,} characters, and the limit is {MAX_NOTE_CHARS:,}. Shorten it."
                )
        if not self._database.execute(
            "UPDATE runs SET outcome = ?, outcome_note = NULLIF(COALESCE(?, outcome_note), '') "
            "WHERE id = ? AND conclusion <> '' RETURNING id",
            [outcome, note, id],
        ):
            status = self._runs.summary(id).status
            cure = "Wait for it to end" if status == "running" else "Resume it first"
            raise UsageError(f"Run {id} has no conclusion to be right or wrong ({status}). {cure}.")

    def outcomes(self) -> list[tuple[float | None, Outcome]]:
        """Each marked run's confidence and outcome."""
        rows = self._database.execute("SELECT confidence, outcome FROM runs WHERE outcome IS NOT NULL")
        return [(confidence, outcome) for confidence, outcome in rows]

    def count(self) -> int:
        return int(self._database.execute("SELECT COUNT(*) FROM runs")[0][0])

    def turn_count(self, id: str) -> int:
        return int(self._database.execute("SELECT COUNT(*) FROM turns WHERE run_id = ?", [id])[0][0])

    def recent_ids(self, limit: int) -> list[str]:
        """Of runs that have ended, newest first."""
        sql = "SELECT id FROM runs WHERE status <> 'running' ORDER BY created_at DESC LIMIT ?"
        return [id for (id,) in self._database.execute(sql, [limit])]

    def _matches(self, wanted: Filter, batch: int, before: str) -> Iterator[Summary]:
        tests, params = self._conditions(wanted)
        last = before.replace("\0", "").split("_")[:2] if "_" in before else []
        while True:
            where = " AND ".join([*tests, "(created_at, id) < (?, ?)"] if last else tests) or "1 = 1"
            rows = self._database.execute(
                f"SELECT created_at, id FROM runs WHERE {where} ORDER BY created_at DESC, id DESC LIMIT ?",
                [*params, *last, batch],
            )
            for _, id in rows:
                # Only the lease tells a running run from one whose process died.
                if (summary := self.find(id)) and wanted.status in ("", summary.status):
                    yield summary
            if len(rows) < batch:
                return
            last = list(rows[-1])

    def _conditions(self, wanted: Filter) -> tuple[list[str], list[str]]:
        tests, params = [], []
        if wanted.kind:
            tests.append("kind = ?")
            params.append(wanted.kind)
        if wanted.status:
            tests.append("status IN (?, 'running')" if wanted.status == "interrupted" else "status = ?")
            params.append(wanted.status)
        if wanted.outcome == UNMARKED:
            tests.append("outcome IS NULL")
        elif wanted.outcome:
            tests.append("outcome = ?")
            params.append(wanted.outcome)
        like = "LIKE" if self._database.dialect == "sqlite" else "ILIKE"
        for word in _words(wanted.text):
            places = [(column, f"%{spelling}%") for column in _SEARCHED for spelling in _spellings(word)]
            places.append(("id", f"{_literal(word)}%"))
            tests.append("(" + " OR ".join(f"{column} {like} ? ESCAPE '!'" for column, _ in places) + ")")
            params += [pattern for _, pattern in places]
        return tests, params


def _words(text: str) -> list[str]:
    words = [word.strip('?"“”,') or word for word in text.replace("\0", " ").split()]
    if len(text) > MAX_SEARCH_CHARS or len(words) > MAX_SEARCH_WORDS:
        raise UsageError(
            f"A search is limited to {MAX_SEARCH_WORDS} words and {MAX_SEARCH_CHARS} characters. Shorten it."
        )
    return words


def _spellings(word: str) -> list[str]:
    """SQLite ignores the case of ASCII letters only."""
    forms = [word] if word.isascii() else [word, word.lower(), word.capitalize(), word.upper()]
    return [_literal(form) for form in dict.fromkeys(forms)]


def _literal(word: str) -> str:
    return word.replace("!", "!!").replace("%", "!%").replace("_", "!_")
