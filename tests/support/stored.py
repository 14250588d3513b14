"""Small records to put in a store."""

from moot.records.brief import Brief, Member
from moot.records.reply import Reply
from moot.records.result import Result
from moot.records.turn import Turn, Usage

AWKWARD = "It's 100% \"done\"? $1 %s \\ '; DROP TABLE runs; -- 東京 🐢"


def brief(id="aa01", question="Which queue?", day=1, **more):
    return Brief(
        id=id,
        kind="debate",
        question=question,
        members=[Member(name="a", spec="openai:a"), Member(name="b", spec="openai:b")],
        roles={"chair": "a", "auditor": "b", "referee": "b"},
        created_at=f"2026-05-{day:02}T10:00:00.000000+00:00",
        **more,
    )


def turn(seat="a", text="Postgres", usd=0.0):
    return Turn(step="answer", round=0, seat=seat, text=text, reply=Reply(position=text), charged_usd=usd)


def result(brief, status="consensus", conclusion="Use Postgres."):
    return Result(
        id=brief.id,
        kind=brief.kind,
        question=brief.question,
        status=status,
        conclusion=conclusion,
        confidence=0.8125,
        usage=Usage(calls=2, cost_usd=0.012345678),
    )


def finished(runs, brief, **outcome):
    lease = runs.create(brief)
    lease.save(turn(), 0)
    lease.finish(result(brief, **outcome))
    return brief.id


def expire_leases(database):
    """As if their holders had been silent for a lease's length."""
    database.execute("UPDATE leases SET expires_at = 0")
