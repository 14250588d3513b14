"""The options that several protocols share, or that the interfaces must know by name."""

from dataclasses import replace

from moot.protocols.option_spec import Option, seat_option
from moot.records.brief import EFFORTS
from moot.records.errors import UsageError
from moot.records.severity import SEVERITIES

MAX_TEXT_CHARS = 200_000
MAX_PHRASE_CHARS = 1000
MAX_SECONDS = 86_400


def _check_choices(choices: list[str]) -> None:
    if len(choices) == 1:
        raise UsageError(
            CHOICES.named,
            " has one choice, so there is nothing to decide. Give two or more, or none for an open question.",
        )
    if len({choice.casefold() for choice in choices}) < len(choices):
        raise UsageError("Two options are the same. Give each ", CHOICES.named, " once.")


MODELS = Option(
    name="models",
    type="seat",
    repeated=True,
    flags=("-m", "--model"),
    metavar="SPEC",
    label="Seats",
    help="A model to take part (a seat); repeat for up to eight. VENDOR[:MODEL], MODEL@URL, local, "
    "cli:NAME, web:SITE, or a name from the config.",
    in_brief=False,
)
CHOICES = Option(
    name="options",
    type="phrase",
    repeated=True,
    most=20,
    check=_check_choices,
    flags=("--option",),
    help="An answer to choose from; give two or more.",
    hint="One a line; none for an open question.",
    aliases=("option", "choices"),
)
REFEREE = seat_option(
    "referee",
    "The model that says which answers mean the same; 'local' is a small one on this machine. "
    "Default: the last seat.",
    besides=("local",),
)
CONTEXT = Option(
    name="context",
    type="text",
    help="Background that every seat should know.",
    adds_up=True,
    aliases=("background",),
)
CRITERIA = Option(
    name="criteria",
    type="phrase",
    repeated=True,
    most=20,
    flags=("--criterion",),
    help="What to judge by; repeat for more.",
    hint="What to judge by, one a line.",
    adds_up=True,
    aliases=("criterion",),
)

FILES = Option(
    name="files",
    type="path",
    repeated=True,
    flags=("-f", "--file"),
    help="A file or folder as evidence; - is stdin.",
    set_by="local",
    in_brief=False,
    adds_up=True,
    aliases=("file",),
)
DIFF = Option(
    name="diff",
    type="flag",
    help="Uncommitted changes as evidence, new files included.",
    set_by="local",
    in_brief=False,
)
BASE = Option(
    name="base",
    type="phrase",
    metavar="REV",
    help="Every change since this revision as evidence. Implies --diff.",
    set_by="local",
    in_brief=False,
)
STAGED = Option(
    name="staged",
    type="flag",
    help="Review exactly what `git commit` would record.",
    set_by="local",
    in_brief=False,
)
BASE_DISMISSALS = Option(
    name="base_dismissals",
    type="flag",
    help="Ignore any `moot dismiss` entries that the change under review adds.",
    set_by="local",
    in_brief=False,
)
REFERENCE = Option(
    name="reference",
    type="path",
    repeated=True,
    help="A file or folder to consult but not to judge; repeat for more.",
    set_by="local",
    in_brief=False,
    adds_up=True,
    aliases=("references",),
)
EXCLUDE = Option(
    name="exclude",
    type="phrase",
    repeated=True,
    most=200,
    metavar="GLOB",
    help="Leave out the files that match, as in a .gitignore; repeat for more.",
    set_by="local",
    in_brief=False,
    adds_up=True,
)
REPO = Option(
    name="repo",
    type="path",
    metavar="DIR",
    help="A folder that seats may read and search.",
    set_by="local",
    in_brief=False,
)
NO_REPO = Option(
    name="no_repo",
    type="flag",
    help="Do not let seats read and search the diff's repository.",
    set_by="local",
    in_brief=False,
)
RUN = Option(
    name="run",
    type="flag",
    help="Let seats run scripts on a copy of the project, in a sandbox.",
    set_by="owner",
    in_brief=False,
)
DRAFT = Option(
    name="draft",
    type="file_or_text",
    help="Start from this draft; - is stdin.",
    hint="Leave it empty to have one written.",
)
CHECK = Option(
    name="check",
    type="phrase",
    repeated=True,
    or_one=True,
    most=10,
    metavar="CMD",
    help="A shell command that every draft must pass, in a sandbox; $MOOT_DRAFT is the draft. Repeatable.",
    set_by="owner",
    in_brief=False,
)
ALLOW_SECRETS = Option(
    name="allow_secrets",
    type="flag",
    help="Send secrets instead of withholding or masking them.",
    set_by="owner",
    in_brief=False,
)
FAIL_ON = Option(
    name="fail_on",
    type="choice",
    choices=SEVERITIES,
    default="high",
    help="high, medium or low: exit 4 if an objection of at least this severity stays open.",
    hint="It does not pass while an objection this grave, or graver, stays open.",
)
RECALL = Option(
    name="recall",
    type="flag",
    help="Add your related notes and earlier decisions as evidence.",
    in_brief=False,
)
FOLLOW = Option(
    name="follow",
    type="phrase",
    metavar="ID",
    label="Follows",
    unit="a run's id",
    help="Follow up an earlier run, carrying over its question, conclusion and objections.",
    in_brief=False,
)
EFFORT = Option(
    name="effort",
    type="choice",
    choices=EFFORTS,
    help="How hard models think: low, medium or high. Default: each seat's own setting.",
)

ROUNDS = Option(
    name="rounds",
    type="integer",
    least=1,
    most=10,
    help="The most rounds to run, 1 to 10. Default: 3; 1 for a debate among embedded seats.",
    in_brief=False,
)


def _seconds(name: str, label: str, help: str, *, may_be_zero: bool = False) -> Option:
    return Option(
        name=name,
        type="number",
        least=0 if may_be_zero else None,
        above=None if may_be_zero else 0,
        most=MAX_SECONDS,
        metavar="S",
        label=label,
        unit="seconds",
        help=help,
        in_brief=False,
    )


TIMEOUT = _seconds("timeout", "Time limit", "Seconds for the whole run. Default: 900.")
TURN_TIMEOUT = _seconds(
    "turn_timeout",
    "Turn limit",
    "Seconds for one model's reply. Default: a quarter of --timeout; half for one that is still at work.",
)
GRACE = _seconds(
    "grace",
    "Grace",
    "Seconds to wait for a silent seat once two others have answered. "
    "Default: 60, or three times the slowest of them if longer.",
    may_be_zero=True,
)
BUDGET = Option(
    name="budget",
    type="number",
    least=0,
    metavar="USD",
    unit="USD",
    help="A hard cap on spending.",
    in_brief=False,
)

LIMITS = (TIMEOUT, TURN_TIMEOUT, GRACE, BUDGET)
PERMISSIONS = (REPO, RUN, CHECK)
MORE_ROUNDS = replace(ROUNDS, help="Give a refinement more rounds: this many in all, up to 10.")
REPLACE = Option(
    name="replace",
    type="phrase",
    repeated=True,
    or_one=True,
    most=20,
    metavar="SEAT=SPEC",
    help="Put another model in a seat's place; repeat for more.",
    in_brief=False,
)
ON_RESUME = (REPLACE, MORE_ROUNDS, *LIMITS, *PERMISSIONS)
"""All that a resume takes. A stored run holds no permission to look or run, so that is given again."""
SHARED = (
    MODELS, CONTEXT, CRITERIA, FILES, DIFF, BASE, EXCLUDE, REPO, RUN, ALLOW_SECRETS, RECALL, FOLLOW,
    EFFORT, ROUNDS, *LIMITS,
)  # fmt: skip
DIFFS = (STAGED, BASE, DIFF)
"""Each of these asks for a diff."""
