"""`review --follow` over several pushes: nothing passes unearned, and nothing is paid for twice."""

import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import moot
from moot.api import dismissing
from moot.report.dismissing import finding_of
from tests.protocols.test_second_review import (  # noqa: F401 - fixtures
    FIXED,
    GUARD,
    INJECTS,
    OLD,
    OPEN,
    SKIPS,
    change,
    decides,
    edit,
    fates,
    first,
    git,
    raises,
    review,
    steps,
)
from tests.support.cli import moot_cli
from tests.support.needs import ROOT
from tests.support.vendor_server import Fail

# ruff: noqa: F811

CHECK = "if not name.isalnum(): raise ValueError(name)"
SCRIPT = 'python3 -c "from prices import total; assert total([1, 2]) == 3, total([1, 2])"'


def touch(note):
    edit("prices.py", "def total", f"# {note}\ndef total")


def dismiss(result, id):
    (objection,) = (each for each in result.objections if each.id == id)
    dismissing.dismiss(finding_of(result, objection), "It is meant.", result, Path.cwd())


async def test_one_seat_cannot_fix_what_the_other_passes_over(review, first):
    touch("Adds up the prices of an order.")
    lie = decides(O1=OPEN, O2=FIXED | {"quote": "# Adds up the prices of an order."})
    second = await review({("a", "recheck"): lie, ("b", "recheck"): decides(O1=OPEN)}, first)
    assert fates(second)["O2"] == "open"


async def test_another_panel_cannot_fix_what_has_not_changed(review, first, stage):
    second = await review({"recheck": decides(O1=FIXED | {"quote": "def total(prices):"})}, first, "cd")
    assert (fates(second)["O1"], steps(stage)) == ("open", ["inspect", "inspect"])


async def test_a_fix_that_was_found_wanting_is_not_put_to_the_seats_again(review, first):
    edit("prices.py", "prices[1:]", "prices[2:]")
    second = await review({}, first)
    third = await review({"recheck": decides(O1=FIXED)}, second)
    assert (fates(third)["O1"], third.usage.calls) == ("open", 0)


async def test_a_fix_that_a_partial_review_did_not_settle_is_checked_by_the_next(review, first):
    edit("prices.py", "    return sum", GUARD + "    return sum")
    lines = {"recheck": decides(O1=FIXED | {"quote": GUARD.strip()})}
    second = await review(lines | {("b", "recheck"): Fail(401)}, first)
    third = await review(lines, second)
    assert (fates(second)["O1"], fates(third).get("O1")) == ("open", "accepted")


async def test_a_fault_that_comes_back_is_open_again_under_its_id(review):
    first = await review({("a", "inspect"): raises(SKIPS)})
    edit("prices.py", "prices[1:]", "prices[:]")
    second = await review({"recheck": decides(O1=FIXED)}, first)
    touch("A note.")
    third = await review({}, second)
    edit("prices.py", "prices[:]", "prices[1:]")
    fourth = await review({}, third)
    assert (second.status, third.status, third.objections) == ("passed", "passed", [])
    assert (fourth.status, fates(fourth)) == ("unresolved", {"O1": "open"})
    assert fourth.objections[0].since == first.id and any("O1" in each for each in fourth.warnings)


async def test_so_is_one_whose_fix_in_another_file_is_taken_out(review):
    first = await review({("a", "inspect"): raises(INJECTS)})
    Path("name_checks.py").write_text(f"def clean(name):\n    {CHECK}\n")
    git("add", "name_checks.py")
    second = await review({"recheck": decides(O1=FIXED | {"quote": CHECK})}, first)
    third = await review({}, second)
    git("rm", "-qf", "name_checks.py")
    fourth = await review({}, third)
    assert (second.status, third.status, third.usage.calls) == ("passed", "passed", 0)
    assert (fourth.status, fates(fourth)) == ("unresolved", {"O1": "open"})


async def test_what_is_left_of_a_change_is_read_again(review, stage):
    first = await review()
    git("checkout", "-q", "users.py")
    second = await review({}, first)
    assert steps(stage) == ["inspect", "inspect"] and any("users.py" in each for each in second.warnings)


async def test_an_omission_ends_with_its_file(review):
    first = await review({("a", "inspect"): raises(SKIPS | {"quote": None})})
    git("rm", "-qf", "prices.py")
    assert (await review({"recheck": decides(O1=FIXED)}, first)).status == "passed"


@pytest.mark.parametrize("options", [{"base": "HEAD~"}, {"diff": False, "files": ["prices.py"]}])
async def test_an_old_fault_blocks_once_it_is_under_review(review, options):
    git("stash", "-q")
    edit("prices.py", "SETTING_11 = 11", "SETTING_11 = 111")
    git("commit", "-qam", "Earlier on the branch")
    edit("prices.py", "sum(prices)", "sum(prices[:])")
    old = OLD | {"quote": "SETTING_11 = 111"}
    first = await review({"inspect": raises(old)})
    second = await review({}, first, **options)
    assert (first.status, second.status) == ("passed", "unresolved")


async def test_the_same_words_at_another_place_are_a_new_fault(review, first):
    edit("prices.py", "def total", "def mean(all):\n    return sum(all[1:]) / len(all)\ndef total")
    again = SKIPS | {"quote": "return sum(all[1:]) / len(all)"}
    assert (await review({("a", "inspect"): raises(again)}, first)).since_last.new == ["O3"]


@pytest.mark.parametrize("options", [{"effort": "high"}, {"context": "It must work on Windows."}])
async def test_what_is_newly_asked_is_not_passed_over_in_silence(review, options):
    second = await review({}, await review(), **options)
    assert any("read again" in each for each in second.warnings)


async def test_a_dismissed_fault_is_counted_once_and_its_file_is_not_missed(review):
    lines = {("a", "inspect"): raises(SKIPS)}
    result = await review(lines)
    dismiss(result, "O1")
    git("add", ".")
    for note, words in enumerate([SKIPS["text"], "The first price is lost."]):
        touch(note)
        same = {"responses": [{"id": "O3", "decision": "duplicate", "of": "D1", "text": "One slice."}]}
        result = await review({("a", "inspect"): raises(SKIPS | {"text": words}), "recognise": same}, result)
        assert fates(result) == {"O1": "dismissed"} and "No seat saw" not in result.conclusion


async def test_a_fault_beside_a_dismissed_one_is_compared_with_it_once(review, stage):
    first = await review({("a", "inspect"): raises(SKIPS, SKIPS | {"text": "It copies the list."})})
    dismiss(first, "O2")
    second = await review({}, first)
    assert steps(stage) == ["recognise", "recognise"]
    third = await review({}, await review({}, second))
    assert (fates(third), third.usage.calls) == ({"O1": "open", "O2": "dismissed"}, 0)


async def test_a_dismissal_follows_a_rename_that_git_does_not_recognise(review):
    first = await review({("a", "inspect"): raises(INJECTS)})
    dismiss(first, "O1")
    git("mv", "users.py", "people.py")
    assert fates(await review({}, first)) == {"O1": "dismissed"}


async def test_a_review_by_the_first_release_is_followed(review, home):
    home.mkdir()
    shutil.copy(ROOT / "tests/release/stores/0.1.0.db", home / "moot.db")
    Path("mean.py").write_text("def mean(values):\n    return statistics.fmean(values)\n")
    earlier = SimpleNamespace(id="0a9c3274c0e9")
    second = await review({"recheck": decides(O1=FIXED)}, earlier, diff=False, files=["mean.py"])
    assert second.conclusion.startswith("1 fixed, 0 still open, 0 new.")


async def test_an_earlier_run_is_no_file_of_the_review(review, stage):
    first = await review({}, await moot.debate("Which?", models=stage.models()))
    assert "reading of 2 files" in first.conclusion
    touch("A note.")
    second = await review({}, first)
    assert "to be consulted" not in stage.calls[-1].user
    assert [each.name for each in second.evidence if "unchanged" in (each.reason or "")] == ["users.py"]


@pytest.mark.usefixtures("with_bubblewrap")
class TestProofs:
    async def test_a_script_does_not_pass_by_having_its_file_excluded(self, review):
        script = "! grep -qs '1:' prices.py"
        first = await review({("a", "inspect"): raises(SKIPS | {"proof": script})}, run=True)
        second = await review({}, first, run=True, exclude=["prices.py"])
        assert first.objections[0].basis == "proved" and fates(second) == {"O1": "open"}

    async def test_a_script_that_broke_a_push_ago_can_still_be_doubted(self, review):
        first = await review({("a", "inspect"): raises(SKIPS | {"proof": SCRIPT})}, run=True)
        edit("prices.py", "def total", "def added")
        second = await review({}, first, run=True)
        edit("prices.py", "    return sum", GUARD + "    return sum")
        fixed = FIXED | {"scriptShowsIt": False, "quote": GUARD.strip()}
        third = await review({"recheck": decides(O1=fixed)}, second, run=True)
        assert (fates(second), fates(third)) == ({"O1": "open"}, {"O1": "accepted"})


def test_the_terminal_gives_the_command_that_follows_an_unresolved_review(stage):
    stage.play({("a", "inspect"): raises(SKIPS)})
    words = ["review", "--diff", "--context", "It bills hospitals.", *stage.flags()]
    for _ in range(2):
        done = moot_cli(*words)
        words = shlex.split(done.stderr.splitlines()[-1].partition(": moot ")[2])
        assert words.count("--follow") == 1 and f"Run `{words[-1]}`" in done.stdout
    assert "0 fixed, 1 still open, 0 new." in done.stdout
