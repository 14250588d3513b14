"""The commands that run a protocol. Their parameters are named after the Python keywords."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from moot.cli import flags
from moot.cli.output import JsonFlag
from moot.records.errors import UsageError

Question = Annotated[str, typer.Argument(metavar="QUESTION", help="What you want decided.")]
Output = Annotated[
    Path | None,
    typer.Option(
        "-o", "--output", metavar="FILE", help="Write the final text alone to this file.", readable=False
    ),
]


class _OneText(TyperCommand):
    """Typer's own complaint about a question without quotes names no cure."""

    allow_extra_args = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if (extra := super().parse_args(ctx, args)) and not ctx.resilient_parsing:
            raise UsageError(
                f"{extra[0][:60]!r} is one argument too many. Put text that has spaces in quotes."
            )
        return extra


def register(app: typer.Typer) -> None:
    for command in (debate, refine, review, challenge, resume):
        app.command(cls=_OneText if command in (debate, refine, challenge) else None)(command)


def debate(
    question: Question,
    models: flags.Models = None,
    chair: flags.Chair = None,
    auditor: flags.Auditor = None,
    referee: flags.Referee = None,
    options: flags.Choices = None,
    quick: flags.Quick = False,
    context: flags.Context = None,
    criteria: flags.Criteria = None,
    files: flags.Files = None,
    diff: flags.Diff = False,
    base: flags.Base = None,
    allow_secrets: flags.AllowSecrets = False,
    recall: flags.Recall = False,
    follow: flags.Follow = None,
    rounds: flags.Rounds = None,
    timeout: flags.Timeout = None,
    turn_timeout: flags.TurnTimeout = None,
    grace: flags.Grace = None,
    budget: flags.Budget = None,
    dry_run: flags.DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Seats answer blind, critique each other and revise; a chair concludes and another seat audits."""
    _run("debate", **locals())


def refine(
    question: Annotated[str, typer.Argument(metavar="TASK", help="What the text should do.")],
    draft: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Start from this draft; - is stdin.", readable=False)
    ] = None,
    output: Output = None,
    models: flags.Models = None,
    critic: flags.Critic = None,
    reviser: flags.Reviser = None,
    context: flags.Context = None,
    criteria: flags.Criteria = None,
    files: flags.Files = None,
    diff: flags.Diff = False,
    base: flags.Base = None,
    allow_secrets: flags.AllowSecrets = False,
    recall: flags.Recall = False,
    follow: flags.Follow = None,
    rounds: flags.Rounds = None,
    timeout: flags.Timeout = None,
    turn_timeout: flags.TurnTimeout = None,
    grace: flags.Grace = None,
    budget: flags.Budget = None,
    dry_run: flags.DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """An author drafts, a critic objects and a reviser mends, until the critic passes the text."""
    _run("refine", **locals())


def review(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE]...", help="Files or folders; - is stdin.")
    ] = None,
    fail_on: Annotated[
        Literal["high", "medium", "low"],
        typer.Option(help="Exit 4 if an objection this grave, or graver, stays open."),
    ] = "high",
    models: flags.Models = None,
    context: flags.Context = None,
    criteria: flags.Criteria = None,
    files: flags.Files = None,
    diff: flags.Diff = False,
    base: flags.Base = None,
    allow_secrets: flags.AllowSecrets = False,
    recall: flags.Recall = False,
    follow: flags.Follow = None,
    timeout: flags.Timeout = None,
    turn_timeout: flags.TurnTimeout = None,
    grace: flags.Grace = None,
    budget: flags.Budget = None,
    dry_run: flags.DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """Seats raise objections to files or a diff, then try to refute each other's."""
    given = dict(locals())
    given["files"] = [*(given.pop("paths") or ()), *(files or ())]
    _run("review", question="", **given)


def challenge(
    question: Question,
    thoughts: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Your earlier thoughts, instead of recalling them.")
    ] = None,
    agreement_threshold: Annotated[
        float | None,
        typer.Option(metavar="X", help="Agreement also needs this cosine similarity with the thoughts."),
    ] = None,
    models: flags.Models = None,
    referee: flags.Referee = None,
    options: flags.Choices = None,
    context: flags.Context = None,
    criteria: flags.Criteria = None,
    files: flags.Files = None,
    diff: flags.Diff = False,
    base: flags.Base = None,
    allow_secrets: flags.AllowSecrets = False,
    recall: flags.Recall = False,
    follow: flags.Follow = None,
    rounds: flags.Rounds = None,
    timeout: flags.Timeout = None,
    turn_timeout: flags.TurnTimeout = None,
    grace: flags.Grace = None,
    budget: flags.Budget = None,
    dry_run: flags.DryRun = False,
    as_json: JsonFlag = False,
) -> None:
    """A challenger argues a question against what you yourself wrote earlier."""
    _run("challenge", **locals())


def resume(
    id: flags.RunId,
    output: Output = None,
    timeout: flags.Timeout = None,
    turn_timeout: flags.TurnTimeout = None,
    grace: flags.Grace = None,
    budget: flags.Budget = None,
    as_json: JsonFlag = False,
) -> None:
    """Continue a run that was interrupted, cut short or lost a seat. No finished call is made again."""
    from moot.cli.driving import drive

    limits = {"timeout": timeout, "turn_timeout": turn_timeout, "grace": grace, "budget": budget}
    drive(lambda launcher: launcher.resume(id, limits), as_json=as_json, output=output)


def _run(
    kind: Literal["debate", "refine", "review", "challenge"],
    /,
    *,
    question: str,
    dry_run: bool,
    as_json: bool,
    output: Path | None = None,
    **options: Any,
) -> None:
    from moot.cli.driving import drive, show_plan

    if dry_run:
        show_plan(lambda launcher: launcher.plan(kind, question, options), as_json=as_json)
    else:
        drive(lambda launcher: launcher.start(kind, question, options), as_json=as_json, output=output)
