"""An agent finds the id to follow."""

import json
import os
from pathlib import Path

import moot
from moot.mcp.tools import LISTED_RUNS
from tests.support.cli import moot_cli
from tests.workspace.conftest import commit, write


async def test_runs_are_listed_by_kind_and_by_repository(connect, stage, tmp_path, monkeypatch):
    ours, reviews = Path.cwd(), []
    for folder, no_repo in ((ours, False), (tmp_path / "other", False), (ours, True)):
        folder.mkdir(exist_ok=True)
        monkeypatch.chdir(folder)
        if not Path(".git").exists():
            commit({"src/a.py": "x = 1\n", "docs/a.md": "Text.\n"})
        write({"src/a.py": "x = 2\n"})
        reviews.append((await moot.review(diff=True, no_repo=no_repo, models=stage.models())).id)
    debate = await moot.debate("Which?\n\x1b[2J", quick=True, models=stage.models())

    async def ids(agent, **filters):
        return [each["id"] for each in (await agent.call("list_runs", **filters)).data["runs"]]

    async with connect() as agent:
        assert await ids(agent) == [debate.id, *reviews[::-1]]
        assert await ids(agent, kind="review") == reviews[::-1]
        assert await ids(agent, repo=".") == await ids(agent, repo="src") == [reviews[2], reviews[0]]
        assert await ids(agent, repo="docs") == [reviews[0]]
        text = (await agent.call("list_runs")).text
        assert f"{reviews[0]} review, passed" in text and "src/a.py" in text and "\x1b" not in text
        assert (await agent.call("list_runs", kind="refine")).text == "No run was found."
        assert "use one of debate" in (await agent.call("list_runs", kind="reviews")).error
        assert "is outside the folders" in (await agent.call("list_runs", repo=os.fspath(tmp_path))).error
        assert "is not a folder" in (await agent.call("list_runs", repo="src/a.py")).error
    async with connect(local=False) as agent:
        reply = await agent.call("list_runs", kind="review")
        assert len(reply.data["runs"]) == 3 and str(tmp_path) not in str(reply.raw)
        assert "over HTTP" in (await agent.call("list_runs", repo=".")).error

    listed = json.loads(moot_cli("list", "--kind", "review", "--repo", ".", "--json").stdout)
    assert [each["id"] for each in listed] == [reviews[2], reviews[0]]
    assert "No run matches" in moot_cli("list", "--kind", "refine").stderr
    refused = moot_cli("list", "--kind", "reviews")
    assert refused.returncode == 2 and "one of: debate" in refused.stderr


async def test_a_long_history_is_cut_and_says_so(connect, stage):
    commit({"a.py": "x = 1\n"})
    for _ in range(LISTED_RUNS + 1):
        last = await moot.review(diff=True, models=stage.models())
    async with connect() as agent:
        reply = await agent.call("list_runs")
    runs = reply.data["runs"]
    assert (len(runs), runs[0]["id"], reply.data["more"]) == (LISTED_RUNS, last.id, True)
    assert "Older runs are left out" in reply.text
