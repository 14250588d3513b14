"""The pull request that a job of GitHub Actions is about, and whether its checkout can be reviewed."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from moot.evidence.git import Repository
from moot.records.errors import UsageError

CHECKOUT = "Give actions/checkout `fetch-depth: 0` and `ref: ${{ github.event.pull_request.head.sha }}`."


@dataclass(frozen=True, kw_only=True)
class PullRequest:
    head: str
    base: str
    """The base branch's commit, as the event has it."""
    base_branch: str
    from_fork: bool
    lacks_secrets: bool


def read_pull_request() -> PullRequest:
    event_name = os.environ["GITHUB_EVENT_NAME"]
    pull = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request")
    if not pull:
        raise UsageError(
            f"This action reviews a pull request, and the event is `{event_name}`. Run it `on: pull_request`."
        )
    # A fork that has been deleted has no `repo`.
    from_fork = (pull["head"]["repo"] or {}).get("id") != pull["base"]["repo"]["id"]
    from_outside = from_fork or os.environ.get("GITHUB_ACTOR") == "dependabot[bot]"
    return PullRequest(
        head=pull["head"]["sha"],
        base=pull["base"]["sha"],
        base_branch=pull["base"]["ref"],
        from_fork=from_fork,
        lacks_secrets=from_outside and event_name != "pull_request_target",
    )


def base_of(pull: PullRequest, workspace: Path) -> str:
    """The commit to review against. It refuses a checkout that is not the pull request's head, whole."""
    if not (workspace / ".git").exists():
        raise UsageError(f"The workspace holds no repository. Check it out first. {CHECKOUT}")
    repository = Repository(workspace)
    if repository.ask("rev-parse", "--is-shallow-repository") == "true":
        raise UsageError(f"The clone is shallow, so moot cannot tell where this branch began. {CHECKOUT}")
    if repository.head != pull.head:
        # By default it is a merge with the base, whose line numbers are not those of the diff.
        raise UsageError(f"The commit that is checked out is not the pull request's head. {CHECKOUT}")
    # The event's commit may be older than what the author has since merged from the branch. But once the
    # pull request is merged, the branch holds all of it, and there would be nothing to review.
    tip = repository.commit(f"refs/remotes/origin/{pull.base_branch}")
    if tip and repository.ask("merge-base", tip, pull.head) != pull.head:
        return tip
    if not repository.commit(pull.base):
        raise UsageError(f"The clone lacks the base branch, {pull.base_branch}. {CHECKOUT}")
    return pull.base
