"""A run together with what has happened since: follow-ups, changed files and the outcome."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from moot.api.history import result_of
from moot.evidence import changed_files
from moot.memory.decisions import marker
from moot.records.brief import Brief
from moot.records.result import Result
from moot.records.text import some_of
from moot.records.turn import Turn
from moot.report import request
from moot.report.markdown import render_result
from moot.report.markup import inline, laid_out
from moot.report.text import after
from moot.store.history import History
from moot.store.runs import Runs, Summary

MOST_CHANGED_SHOWN = 8


@dataclass(frozen=True, kw_only=True)
class Dossier:
    result: Result
    brief: Brief
    calls: list[Turn]
    """Every turn ever taken, which after a resume is more than the result holds."""
    changed_files: list[str]
    earlier: Summary | None
    """The run that this one follows, unless it was deleted."""
    followers: list[Summary]
    outcome: str | None
    outcome_note: str | None
    earlier_result: Result | None = None

    @property
    def stale_because(self) -> str:
        names = self.changed_files
        listed = some_of(names, MOST_CHANGED_SHOWN)
        return f"Changed or removed since the seats read {'it' if len(names) == 1 else 'them'}: {listed}"

    def to_dict(self) -> dict[str, Any]:
        return self.result.to_dict() | {
            "context": self.brief.context,
            "criteria": self.brief.criteria,
            "options": self.brief.options,
            "stale": bool(self.changed_files),
            "changedFiles": self.changed_files,
            "followedBy": [each.id for each in self.followers],
            "outcome": self.outcome,
            "outcomeNote": self.outcome_note,
        }


def dossier_of(runs: Runs, id: str) -> Dossier:
    history, result, summary = History(runs), result_of(runs, id), runs.summary(id)
    return Dossier(
        result=result,
        brief=runs.brief(id),
        calls=[turn for turn in runs.turns(id) if turn.usage.calls or not turn.looking],
        changed_files=changed_files(result.evidence),
        earlier=history.find(result.follows) if result.follows else None,
        followers=history.followers(id),
        outcome=summary.outcome,
        outcome_note=summary.outcome_note,
        earlier_result=runs.result(result.follows) if result.follows else None,
    )


def render_dossier(dossier: Dossier, asked: Iterable[str] = ()) -> str:
    """What happened since comes under the title, since it says whether the rest still holds."""
    since = [*how_it_held(dossier), *linked_runs(dossier)]
    report = render_result(dossier.result, since, asked)
    return f"{report}\n{signature(dossier)}\n"


def render_whole(dossier: Dossier) -> str:
    """With all that was asked, for a reader who was not there."""
    return render_dossier(dossier, request.as_markdown(dossier.brief))


def signature(dossier: Dossier) -> str:
    """Keeps a file that is later imported as a note from passing for the user's own thought."""
    return marker(dossier.result.id)


def how_it_held(dossier: Dossier) -> list[str]:
    """Whether it is stale, and its outcome, as paragraphs of Markdown."""
    lines = []
    if dossier.changed_files:
        lines.append(f"**Stale.** {inline(dossier.stale_because)}")
    if dossier.outcome:
        lines.append(after(f"**Outcome: {dossier.outcome}.**", laid_out(dossier.outcome_note or "")).strip())
    return lines


def linked_runs(dossier: Dossier) -> list[str]:
    lines = [f"**Follows** {_mention(dossier.earlier)}"] if dossier.earlier else []
    return lines + [f"**Followed by** {_mention(each)}" for each in dossier.followers]


def _mention(run: Summary) -> str:
    return f"`{run.id}` ({run.status}): {inline(run.question, 120)}"
