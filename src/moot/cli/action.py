"""What `action.yml` runs: the review of a pull request, in a job of GitHub Actions.

The process runs outside the checkout, so that no `.env` or module of the pull request's is read. The
action's inputs come as variables named `MOOT_INPUT_*`.
"""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from moot.api.history import open_runs, result_of
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.cli.output import print_exactly, tell
from moot.cli.progress import progress_display
from moot.cli.pull_request import PullRequest, base_of, read_pull_request
from moot.cli.signals import run_until_stopped
from moot.records.errors import MootError, OptionName, UsageError
from moot.records.result import EXIT_CODES, VERDICTS, Result
from moot.report.dossier import Dossier, dossier_of
from moot.report.exports import FORMATS
from moot.report.findings import findings_of
from moot.report.github import annotation, append_to_summary, render_annotations, write_summary
from moot.report.github_summary import failure_summary
from moot.seats.vendors import keyed_vendors
from moot.settings import Settings
from moot.support.files import write_file

LAST_VERDICT = "last-verdict"
"""The file, beside the store, that holds the id of the run to follow."""
NO_SECRETS = (
    "GitHub gives no secrets to a pull request from a fork or from Dependabot. Push its commits to a branch "
    "of this repository, or see docs/ci.md in moot's repository."
)


def main() -> int:
    try:
        dossier = _review(Path(os.environ["GITHUB_WORKSPACE"]), Path(os.environ["MOOT_ACTION_STORE"]))
        return _report(dossier)
    except MootError as error:
        message = error.worded(_as_input) if isinstance(error, UsageError) else str(error)
        message = message.replace(str(_config_file()), "the input `config`")
        print_exactly(annotation("error", "moot did not review this change", message) + "\n")
        append_to_summary(failure_summary(message))
        _set_outputs({"status": "failed"})
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return EXIT_CODES["interrupted"]


def _review(workspace: Path, store: Path) -> Dossier:
    pull = read_pull_request()
    # The index holds the pull request's commit and nothing that an earlier step built or downloaded.
    options = _options(pull) | {"staged": True, "base": base_of(pull, workspace)}
    settings = _settings(store)
    if not (options["models"] or settings.config.panel or keyed_vendors(settings.env)):
        raise UsageError(
            "No model's key is set, and the embedded model is too weak to judge a pull request. ",
            NO_SECRETS if pull.lacks_secrets else "Give the step a key under `env`, such as OPENAI_API_KEY.",
        )
    options["follow"] = _earlier_run(settings, store)
    try:
        result = run_until_stopped(_drive(settings, options, workspace))
    except UsageError as error:
        if pull.lacks_secrets and "needs a key" in str(error):
            raise UsageError(f"{error} {NO_SECRETS}") from None
        raise
    if result.status in VERDICTS:
        write_file(store / LAST_VERDICT, result.id, "Check the runner's disk.")
    return dossier_of(open_runs(settings), result.id)


async def _drive(settings: Settings, options: dict[str, Any], workspace: Path) -> Result:
    sources = Sources(cwd=workspace)
    with progress_display() as show:
        try:
            run = await Launcher(show, settings=settings).start("review", "", options, sources)
        except UsageError as error:
            if error.field != "follow":
                raise
            tell(f"This is a first review, since the earlier one cannot be followed: {error}")
            run = await Launcher(show, settings=settings).start(
                "review", "", options | {"follow": None}, sources
            )
        return await run.drive()


def _options(pull: PullRequest) -> dict[str, Any]:
    if _flag("run") and pull.from_fork:
        tell("The input `run` is ignored: this job holds keys, and the code is from a fork.")
    return {
        "models": _input("models").replace(",", " ").split() or None,
        "exclude": [line.strip() for line in _input("exclude").splitlines() if line.strip()],
        "context": _input("context") or None,
        "fail_on": _input("fail-on") or None,
        "effort": _input("effort") or None,
        "budget": _number("budget"),
        "timeout": _number("timeout"),
        "run": False if pull.from_fork else _flag("run"),
        "base_dismissals": _flag("base-dismissals") or pull.from_fork,
    }


def _settings(store: Path) -> Settings:
    """The config is the workflow's input. The folder that is cached holds the store and no setting."""
    _config_file().parent.mkdir(exist_ok=True)
    write_file(_config_file(), _input("config"), "Check the runner's disk.")
    return replace(Settings.load(), data_dir=store)


def _config_file() -> Path:
    return Path(os.environ["MOOT_HOME"], "config.toml")


def _earlier_run(settings: Settings, store: Path) -> str | None:
    """The last review of this pull request that had a verdict, if the cache brought it back whole."""
    earlier = None
    try:
        if (store / LAST_VERDICT).exists():
            runs = open_runs(settings)
            earlier = runs.brief(result_of(runs, (store / LAST_VERDICT).read_text()).id).id
    except Exception as error:  # However a cache is damaged, a review needs none.
        tell(f"This is a first review, since the earlier one cannot be read ({type(error).__name__}).")
    if not earlier:
        shutil.rmtree(store, ignore_errors=True)
    store.mkdir(parents=True, exist_ok=True)
    return earlier


def _report(dossier: Dossier) -> int:
    result, findings = dossier.result, findings_of(dossier)
    print_exactly(render_annotations(dossier))
    write_summary(dossier)
    files = {name: Path(os.environ["MOOT_HOME"], f"{result.id}.{name}") for name in ("json", "sarif")}
    for name, file in files.items():
        write_file(file, FORMATS[name].render(dossier), "Check the runner's disk.")
    _set_outputs(
        {
            "status": result.status,
            "run-id": result.id,
            "findings": len(findings),
            "blocking": sum(each.level == "error" for each in findings),
            "json-file": files["json"],
            # Code scanning would refuse a review with no verdict.
            "sarif-file": files["sarif"] if result.status in VERDICTS else "",
        }
    )
    return EXIT_CODES[result.status]


def _set_outputs(outputs: dict[str, object]) -> None:
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in outputs.items())


def _input(name: str) -> str:
    return os.environ.get(f"MOOT_INPUT_{name.upper().replace('-', '_')}", "").strip()


def _flag(name: str) -> bool | None:
    """None if it is not given."""
    if _input(name).lower() not in ("true", "false", ""):
        raise UsageError(f"The input `{name}` is {_input(name)[:40]!r}. Give true or false.")
    return _input(name).lower() == "true" if _input(name) else None


def _number(name: str) -> float | None:
    try:
        return float(_input(name)) if _input(name) else None
    except ValueError:
        raise UsageError(f"The input `{name}` is {_input(name)[:40]!r}. Give a number, such as 2.") from None


def _as_input(option: OptionName) -> str:
    return f"`{option.keyword.replace('_', '-')}`"


if __name__ == "__main__":
    sys.exit(main())
