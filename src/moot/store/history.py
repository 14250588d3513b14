"""Questions about many runs at once, and what became of a decision."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from moot.records.errors import UsageError
from moot.records.read_from import ReadFrom, Seen
from moot.records.text import storable
from moot.store import listings
from moot.store.database import Row, placeholders
from moot.store.filters import MAX_SEARCH_CHARS, OUTCOMES, UNMARKED, Filter, Outcome
from moot.store.runs import IDS_AT_ONCE, Runs, Summary

__all__ = ["MAX_SEARCH_CHARS", "UNMARKED", "Filter", "History", "Outcome", "Page"]

MAX_NOTE_CHARS = 2000
CLEAR = "clear"
"""In place of an Outcome: takes the mark and its note back."""

Key = tuple[str, str]
"""A run's `created_at` and id, which give its place in the history."""


class NoteChanged(UsageError):
    """Someone else has written the note since the caller read it."""


@dataclass(frozen=True)
class Page:
    runs: list[Summary]
    older: str | None
    """The `before` of the next page, when there is one."""
    newer: str | None
    """The `after` of the page before, when there is one."""
    total: int
    """How many runs match, on all pages."""
    skipped: int
    """How many of them are newer than this page."""


class History:
    def __init__(self, runs: Runs) -> None:
        self._runs, self._database = runs, runs.database

    def page(self, wanted: Filter, size: int) -> Page:
        """The newest runs that match."""
        return self.page_of(self.matching(wanted), size)

    def matching(self, wanted: Filter) -> list[Key]:
        """Oldest first."""
        tests, params = wanted.conditions()
        tables = "runs"
        if wanted.words or wanted.folder:
            listings.catch_up(self._database)
            # With CROSS, SQLite reads no words of a run that a filter rules out.
            tables = "runs CROSS JOIN listings"
            tests.append("id = run_id")
        rows = self._database.execute(
            f"SELECT created_at, id FROM {tables} WHERE {' AND '.join(tests) or '1 = 1'} ORDER BY 1, 2",
            params,
        )
        if wanted.status in ("running", "interrupted"):
            driven = self._runs.driven()
            rows = [row for row in rows if (row[1] in driven) == (wanted.status == "running")]
        return rows

    def page_of(self, keys: list[Key], size: int, before: str = "", after: str = "", skip: int = 0) -> Page:
        """Of what `matching` gave, or of part of that, newest first. With no place given, it starts `skip`
        runs down. Runs that start meanwhile do not shift later pages."""
        end = max(len(keys) - skip, 0)
        if before:
            end = bisect_left(keys, _key(before))
        elif after:
            end = min(bisect_right(keys, _key(after)) + size, end)
        start = max(end - size, 0)
        return Page(
            runs=self._runs.summaries([id for _, id in reversed(keys[start:end])]),
            older="_".join(keys[start]) if start else None,
            newer=None if end == len(keys) else "_".join(keys[end - 1] if end else ("", "")),
            total=len(keys),
            skipped=len(keys) - end,
        )

    def gists(self, ids: Sequence[str]) -> dict[str, tuple[str | None, list[str]]]:
        """Each run's choice, and a line for each of its objections. It may hold other runs too."""
        rows = self._listed(ids, "SELECT run_id, choice, findings FROM listings {where}")
        return {id: (choice, findings.splitlines()) for id, choice, findings in rows}

    def stale_among(self, ids: Sequence[str], changed: Callable[[Iterable[Seen]], set[Seen]]) -> set[str]:
        """The runs that read a file which has changed since. It may hold other runs too."""
        join = "group_concat" if self._database.dialect == "sqlite" else "string_agg"
        rows = self._listed(
            ids,
            f"SELECT path, origin, link, sha256, {join}(run_id, ' ') "
            "FROM seen_files {where} GROUP BY path, origin, link, sha256",
        )
        readers = {(ReadFrom(path, origin, link), digest): runs for path, origin, link, digest, runs in rows}
        return {id for each in changed(readers) for id in readers[each].split()}

    def followers(self, id: str) -> list[Summary]:
        rows = self._database.execute("SELECT id FROM runs WHERE follows = ? ORDER BY created_at", [id])
        return [summary for (each,) in rows if (summary := self.find(each))]

    def find(self, id: str) -> Summary | None:
        """None for a run that was deleted."""
        with suppress(UsageError):
            return self._runs.summary(id)
        return None

    def record_outcome(
        self, id: str, outcome: str, note: str | None = None, *, replacing: str | None = None
    ) -> None:
        """With no `note`, an earlier one is kept. Raises NoteChanged if the note is no longer `replacing`."""
        if outcome not in (*OUTCOMES, CLEAR):
            raise UsageError(
                f"An outcome is right or wrong. Give one of the two, or {CLEAR} to take it back."
            )
        note = None if note is None else tidy_note(note)
        if outcome == CLEAR and note:
            raise UsageError("Clearing an outcome removes its note too. Give no note, or mark the run.")
        if note and len(note) > MAX_NOTE_CHARS:
            raise UsageError(
                f"The note has {len(note):,} characters, and the limit is {MAX_NOTE_CHARS:,}. Shorten it."
            )
        with self._database.transaction() as session:
            session.execute("UPDATE runs SET held_usd = held_usd WHERE id = ?", [id])  # Locks its row.
            run = self._runs.summary(id)
            if outcome == CLEAR:
                note = ""
            elif not run.conclusion:
                cure = "Wait for it to end" if run.status == "running" else "Resume it first"
                raise UsageError(f"Run {id} has no conclusion to be right or wrong ({run.status}). {cure}.")
            stored = run.outcome_note or ""
            if note is not None and replacing is not None and stored not in (replacing, note):
                raise NoteChanged(f"The note on run {id} was changed meanwhile. Read it, and try again.")
            note = (stored if note is None else note) or None
            session.execute(
                "UPDATE runs SET outcome = ?, outcome_note = ? WHERE id = ?",
                [None if outcome == CLEAR else outcome, note, id],
            )
            listings.set_note(session, id, note)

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

    def _listed(self, ids: Sequence[str], sql: str) -> list[Row]:
        """Rows of these runs' listings; or of every run's, where they are too many to name."""
        if len(ids) > IDS_AT_ONCE:
            listings.catch_up(self._database)
            return self._database.execute(sql.format(where=""))
        listings.catch_up(self._database, ids)
        return self._database.execute(sql.format(where=f"WHERE run_id IN ({placeholders(ids)})"), ids)


def tidy_note(note: str) -> str:
    return storable(note).replace("\r\n", "\n").strip()


def _key(place: str) -> Key:
    created_at, _, id = place.partition("_")
    return created_at, id
