"""The flags that several commands share."""

from typing import Annotated

from typer import Argument, Option

RunId = Annotated[str, Argument(metavar="ID", help="A run's id, or the start of one.")]

Models = Annotated[
    list[str] | None,
    Option(
        "-m",
        "--model",
        metavar="SPEC",
        help="A seat; repeat for up to eight. VENDOR:MODEL, MODEL@URL, local, cli:NAME, web:SITE, or a name "
        "from the config.",
    ),
]
Chair = Annotated[
    str | None, Option("--chair", metavar="SPEC", help="Who concludes. Default: the first seat.")
]
Auditor = Annotated[
    str | None,
    Option("--auditor", metavar="SPEC", help="Who audits the conclusion. Default: the second seat."),
]
Critic = Annotated[
    str | None, Option("--critic", metavar="SPEC", help="Who critiques. Default: the second seat.")
]
Reviser = Annotated[str | None, Option("--reviser", metavar="SPEC", help="Who revises. Default: the author.")]
Referee = Annotated[
    str | None,
    Option(
        "--referee",
        metavar="SPEC",
        help="Who compares open positions; 'local' is the entailment model. Default: the last seat.",
    ),
]


Context = Annotated[str | None, Option("--context", metavar="TEXT", help="Background.")]
Criteria = Annotated[
    list[str] | None, Option("--criterion", metavar="TEXT", help="What to judge by; repeat for more.")
]
Choices = Annotated[
    list[str] | None, Option("--option", metavar="TEXT", help="A closed answer; give two or more.")
]
Files = Annotated[
    list[str] | None, Option("-f", "--file", metavar="PATH", help="A file or folder as evidence; - is stdin.")
]
Diff = Annotated[bool, Option("--diff", help="Uncommitted changes as evidence, new files included.")]
Base = Annotated[
    str | None, Option("--base", metavar="REV", help="With --diff: everything since this revision.")
]
AllowSecrets = Annotated[
    bool, Option("--allow-secrets", help="Send secrets instead of withholding or masking them.")
]
Recall = Annotated[bool, Option("--recall", help="Add your related notes and earlier decisions as evidence.")]
Follow = Annotated[
    str | None,
    Option("--follow", metavar="ID", help="Start from an earlier run's conclusion and open objections."),
]


Rounds = Annotated[
    int | None,
    Option(
        "--rounds", metavar="N", help="Most rounds, 1 to 10. Default: 3; 1 for a debate among embedded seats."
    ),
]
Quick = Annotated[bool, Option("--quick", help="Skip critique when the blind answers agree.")]
Timeout = Annotated[
    float | None, Option("--timeout", metavar="S", help="Seconds for the whole run. Default: 900.")
]
TurnTimeout = Annotated[
    float | None,
    Option("--turn-timeout", metavar="S", help="Seconds for one turn. Default: a quarter of --timeout."),
]
Grace = Annotated[
    float | None,
    Option(
        "--grace",
        metavar="S",
        help="Seconds to await a silent seat once two others are done. Default: 60, or 3x the slowest.",
    ),
]
Budget = Annotated[float | None, Option("--budget", metavar="USD", help="A hard cap on spending.")]
DryRun = Annotated[
    bool, Option("--dry-run", help="Show seats, calls, evidence and estimated cost, and stop.")
]
