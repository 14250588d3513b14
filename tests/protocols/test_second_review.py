"""`review --follow`: what is fixed, what is still open, what is new, and what costs no call."""

import subprocess
from pathlib import Path

import pytest

import moot
from moot.report.markdown import render_result
from tests.support.cast import respond, step_of, task_of
from tests.support.vendor_server import Fail

PADDING = "".join(f"SETTING_{number} = {number}\n" for number in range(12))
PRICES = PADDING + "def total(prices):\n    return sum(prices)\n"
USERS = 'def find(name):\n    return db.run("SELECT * FROM t WHERE n = ?", name)\n'
SKIPS = {
    "severity": "high",
    "against": "prices.py",
    "quote": "return sum(prices[1:])",
    "text": "It skips one.",
}
INJECTS = {
    "severity": "high",
    "against": "users.py",
    "quote": 'return db.run("SELECT * FROM t WHERE n = " + name)',
    "text": "SQL injection through name.",
}
GUARD = "    prices = [0, *prices]  # the first is skipped below\n"


def git(*args):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *args], check=True)


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def raises(*objections):
    return {"objections": list(objections)}


def says(decision, **more):
    return lambda call: {"responses": respond(call.user, decision, **more)}


def decides(**by_id):
    def line(call):
        return {
            "responses": [
                each | by_id[each["id"]] for each in respond(call.user, "open") if each["id"] in by_id
            ]
        }

    return line


FIXED, OPEN = {"decision": "fixed", "text": "I read it, and it adds them all."}, {}


@pytest.fixture(autouse=True)
def change(home):
    Path("prices.py").write_text(PRICES)
    Path("users.py").write_text(USERS)
    git("init", "-qb", "main")
    git("add", ".")
    git("commit", "-qm", "Start")
    edit("prices.py", "sum(prices)", "sum(prices[1:])")
    edit("users.py", '?", name)', '" + name)')


@pytest.fixture
def review(stage):
    async def run(lines=None, follow=None, seats="ab", **options):
        stage.play(lines or {})
        stage.cast.played.clear()
        options = {"diff": True, **options}
        return await moot.review(models=stage.models(*seats), follow=follow and follow.id, **options)

    return run


@pytest.fixture
async def first(review):
    return await review({("a", "inspect"): raises(SKIPS, INJECTS)})


def fates(result):
    return {each.id: each.state for each in result.objections}


def steps(stage):
    return sorted(step for (_, step), calls in stage.cast.played.items() for _ in range(calls))


async def test_each_keeps_its_id_and_a_new_one_takes_the_next(review, first, stage):
    edit("prices.py", "sum(prices[1:])", "int(sum(prices))")
    rounds = {"severity": "high", "quote": "return int(sum(prices))", "text": "It drops the cents."}
    stage.calls.clear()
    second = await review({("b", "inspect"): raises(rounds), "recheck": decides(O1=FIXED)}, first)
    assert fates(second) == {"O1": "accepted", "O2": "open", "O3": "open"}
    assert {each.id: each.since for each in second.objections} == {
        "O1": first.id,
        "O2": first.id,
        "O3": second.id,
    }
    assert second.conclusion.startswith("1 fixed, 1 still open, 1 new.") and second.status == "unresolved"
    assert second.since_last.unchanged == ["users.py"]
    assert not any("def find(name)" in call.user for call in stage.calls)
    report = render_result(second)
    assert all(words in report for words in ("O1, high, fixed", "O2, high, still open", "O3, high, new"))
    fixed = next(each for each in second.objections if each.id == "O1")
    assert report.count(fixed.text) == 1 and "(checked by a, b)" in report and fixed.quote not in report

    edit("prices.py", "int(sum(prices))", "sum(prices) + 0")
    third = await review({("a", "inspect"): raises({"severity": "low", "text": "Odd."})}, second)
    assert fates(third) == {"O2": "open", "O3": "open", "O4": "open"}


async def test_one_that_stays_open_says_that_its_code_was_rewritten(review, first):
    edit("prices.py", "sum(prices[1:])", "sum(prices[2:])")
    second = await review({"recheck": decides(O1={"decision": "open", "text": "It skips more."})}, first)
    assert (second.since_last.still_open, second.since_last.rewritten) == (["O1", "O2"], ["O1"])
    assert render_result(second).count("The quoted code has been rewritten") == 1


async def test_a_rebase_that_only_moves_lines_costs_no_call(review, first):
    git("stash", "-q")
    Path("prices.py").write_text("import math\n\n" + PRICES)
    git("commit", "-qam", "Meanwhile, on main")
    git("stash", "pop", "-q")
    second = await review({}, first)
    assert (second.usage.calls, second.status) == (0, "unresolved")
    assert second.conclusion.startswith("0 fixed, 2 still open, 0 new.")
    assert [each.location for each in second.objections] == ["prices.py:16", "users.py:2"]


async def test_a_pass_that_is_followed_unchanged_says_whose_reading_it_rests_on(review):
    first = await review()
    second = await review({}, first)
    assert (second.status, second.usage.calls) == ("passed", 0)
    assert f"run {first.id}" in second.rests_on and "2 unchanged files" in second.rests_on


@pytest.mark.parametrize(
    ("quote", "state"),
    [
        (GUARD.strip(), "accepted"),
        (None, "open"),
        ("return sum(prices[1:])", "open"),
        ("return sum(prices)", "open"),  # The change removes it.
        ("prices = validated(prices)  # invented", "open"),
        ("def find(name):", "open"),  # The earlier review saw it as it is.
    ],
)
async def test_while_the_old_quote_is_there_a_word_needs_a_quote_of_the_fix(review, first, quote, state):
    edit("prices.py", "    return sum", GUARD + "    return sum")
    second = await review({"recheck": decides(O1=FIXED | {"quote": quote})}, first)
    assert fates(second)["O1"] == state


@pytest.mark.parametrize(
    ("seats", "doubter", "state", "status"),
    [
        ("ab", says("open"), "open", "unresolved"),
        ("abc", says("open"), "accepted", "passed"),
        ("ab", Fail(401), "open", "partial"),
    ],
)
async def test_one_seat_never_overrules_one(review, seats, doubter, state, status):
    first = await review({("a", "inspect"): raises(SKIPS)}, seats=seats)
    edit("prices.py", "prices[1:]", "prices[:]")
    second = await review({"recheck": decides(O1=FIXED), ("b", "recheck"): doubter}, first, seats)
    assert (fates(second), second.status) == ({"O1": state}, status)


async def test_committing_a_fault_does_not_fix_it(review, first):
    git("commit", "-qam", "Both faults")
    second = await review({"recheck": decides(O1=FIXED, O2=FIXED)}, first)
    assert (fates(second), second.status) == ({"O1": "open", "O2": "open"}, "unresolved")


@pytest.mark.parametrize("undo", [("checkout", "-q", "."), ("rm", "-qf", "prices.py", "users.py")])
async def test_undoing_or_deleting_does(review, first, undo):
    git(*undo)
    second = await review({"recheck": decides(O1=FIXED, O2=FIXED)}, first)
    assert second.status == "passed" and second.conclusion.startswith("2 fixed, 0 still open, 0 new.")


async def test_a_fix_that_is_not_staged_is_no_fix(review):
    git("add", ".")
    first = await review({("a", "inspect"): raises(SKIPS)}, diff=False, staged=True)
    edit("prices.py", "def total", "# A note.\ndef total")
    git("add", ".")
    edit("prices.py", "prices[1:]", "prices")
    second = await review({"recheck": decides(O1=FIXED)}, first, diff=False, staged=True)
    assert fates(second) == {"O1": "open"}


async def test_code_that_moved_to_another_file_is_followed_there(review, first):
    git("mv", "prices.py", "totals.py")
    second = await review({"recheck": decides(O1=FIXED)}, first)
    assert (second.objections[0].state, second.objections[0].location) == ("open", "totals.py:14")


async def test_a_fix_in_another_file_counts_if_it_is_quoted(review, first, stage):
    check = "if not name.isalnum(): raise ValueError(name)"
    edit("prices.py", "def total", f"def clean(name):\n    {check}\ndef total")
    second = await review({"recheck": decides(O1=OPEN, O2=FIXED | {"quote": check})}, first)
    assert fates(second) == {"O1": "open", "O2": "accepted"}
    assert steps(stage) == ["inspect", "inspect", "recheck", "recheck"]


@pytest.mark.parametrize("words", ["It skips one.", "The first price is lost."])
async def test_an_old_fault_that_is_raised_again_is_not_new(review, first, words):
    edit("prices.py", "def total", "# A note.\ndef total")
    lines = {("b", "inspect"): raises(SKIPS | {"text": words})}
    if words != SKIPS["text"]:
        lines["examine"] = says("duplicate", of="O1")
    second = await review(lines, first)
    assert (second.since_last.still_open, second.since_last.new) == (["O1", "O2"], [])
    assert second.objections[0].since == first.id


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"criteria": ["Speed"]}, "criteria differ"),
        ({"seats": "ac"}, "another model"),
        ({"fail_on": "low"}, "stricter"),
    ],
)
async def test_an_earlier_reading_counts_only_for_the_same_request(review, first, stage, options, reason):
    second = await review({}, first, **options)
    assert steps(stage).count("inspect") == 2 and any(reason in each for each in second.warnings)


async def test_a_partial_review_vouches_for_no_file(review, stage):
    first = await review({("b", "inspect"): Fail(401)})
    second = await review({}, first)
    assert (first.status, second.status, steps(stage)) == ("partial", "passed", ["inspect", "inspect"])


async def test_the_context_and_criteria_are_carried(review, stage):
    first = await review(context="It bills hospitals.", criteria=["No rounding"])
    edit("prices.py", "def total", "# A note.\ndef total")
    await review({}, first)
    assert "It bills hospitals." in stage.calls[-1].user and "No rounding" in stage.calls[-1].user


async def test_what_is_now_excluded_stays_open_and_is_sent_nowhere(review, first, stage):
    edit("prices.py", "def total", "# A note.\ndef total")
    stage.calls.clear()
    second = await review({}, first, exclude=["users.py"])
    assert fates(second)["O2"] == "open"
    assert stage.calls and not any("injection" in call.user or "SELECT" in call.user for call in stage.calls)


async def test_a_secret_that_the_earlier_review_could_send_is_masked(review, stage):
    line = 'DB_PASSWORD = "Summer2024!x"'
    edit("users.py", "def find", f"{line}\ndef find")
    leak = {"severity": "high", "quote": line, "text": f"{line} is in the source."}
    first = await review({("a", "inspect"): raises(leak)}, allow_secrets=True)
    stage.calls.clear()
    second = await review({"recheck": decides(O1=FIXED)}, first)
    assert stage.calls and not any("Summer2024" in call.user for call in stage.calls)
    assert fates(second) == {"O1": "open"}


async def test_files_are_followed_from_another_folder(review, monkeypatch):
    first = await review({("a", "inspect"): raises(SKIPS)}, diff=False, files=["prices.py"])
    Path("deep").mkdir()
    monkeypatch.chdir("deep")
    second = await review({}, first, diff=False, files=["../prices.py"])
    assert (second.usage.calls, second.since_last.still_open) == (0, ["O1"])


async def test_a_resume_repeats_only_the_failed_recheck(review, first, stage):
    edit("prices.py", "prices[1:]", "prices[:]")
    second = await review({"recheck": decides(O1=FIXED), ("b", "recheck"): Fail(401)}, first)
    stage.play({"recheck": decides(O1=FIXED)})
    stage.cast.played.clear()
    resumed = await moot.resume(second.id, repo=".")
    assert (steps(stage), fates(resumed)["O1"]) == (["recheck"], "accepted")


class TestProofs:
    SCRIPT = 'python3 -c "from prices import total; assert total([1, 2]) == 3, total([1, 2])"'

    @pytest.fixture
    async def proved(self, review, with_bubblewrap):
        result = await review({("a", "inspect"): raises(SKIPS | {"proof": self.SCRIPT})}, run=True)
        assert result.objections[0].basis == "proved"
        return result

    @pytest.mark.parametrize(("new", "state"), [("prices[:]", "accepted"), ("prices[1:9]", "open")])
    async def test_it_is_run_again_and_not_argued(self, review, proved, stage, new, state):
        edit("prices.py", "prices[1:]", new)
        second = await review({"recheck": decides(O1=FIXED)}, proved, run=True)
        assert fates(second) == {"O1": state} and "recheck" not in steps(stage)

    @pytest.mark.parametrize(("shows_it", "state"), [(False, "accepted"), (None, "open")])
    async def test_a_script_that_a_rewrite_broke_goes_to_the_seats(
        self, review, proved, stage, shows_it, state
    ):
        edit("prices.py", "total(prices):\n    return sum(prices[1:])", "added(all):\n    return sum(all)")
        second = await review({"recheck": decides(O1=FIXED | {"scriptShowsIt": shows_it})}, proved, run=True)
        assert fates(second) == {"O1": state} and "ImportError" in task_of(stage.calls[-1].user)

    async def test_without_leave_to_run_it_the_user_is_told(self, review, proved):
        second = await review({}, proved)
        assert fates(second) == {"O1": "open"} and any("--run" in each for each in second.warnings)


OLD = {"severity": "high", "quote": "SETTING_11 = 11", "text": "Eleven is too many.", "preexisting": True}


@pytest.mark.parametrize(
    ("a", "b", "status"),
    [
        ([OLD], [], "passed"),
        ([OLD], [OLD], "passed"),
        ([OLD], [OLD | {"preexisting": False}], "unresolved"),
        ([SKIPS | {"preexisting": True}], [], "unresolved"),  # The change wrote that line.
        ([OLD | {"quote": None}], [], "unresolved"),
    ],
)
async def test_a_fault_from_before_the_change_is_labelled_and_does_not_block(review, a, b, status):
    lines = {("a", "inspect"): raises(*a), ("b", "inspect"): raises(*b), "examine": says("elsewhere")}
    result = await review(lines)
    assert result.status == status
    assert ("not from this change" in render_result(result)) == (status == "passed")


async def test_an_examiner_can_lay_it_on_the_change(review):
    assert (await review({("a", "inspect"): raises(OLD), "examine": says("confirm")})).status == "unresolved"


async def test_where_whole_files_are_reviewed_no_fault_is_from_before(review):
    result = await review({("a", "inspect"): raises(OLD)}, diff=False, files=["prices.py"])
    assert result.status == "unresolved"


async def test_one_that_the_seats_put_elsewhere_has_the_same_label(review):
    lines = {
        ("a", "inspect"): raises(OLD | {"preexisting": False}),
        "examine": says("elsewhere", quote="return sum(prices[1:])", text="Only this line changed."),
    }
    result = await review(lines, seats="abc")
    assert result.status == "passed" and "not from this change" in render_result(result)


def as_a_patch():
    git("diff", "--output=change.patch")
    return {"diff": False, "files": ["change.patch"]}


def read_by(stage, step):
    """Which of the two files' changes each call of a step was shown."""
    shown = (call.user.rpartition("# Your turn: ")[0] for call in stage.calls if step_of(call.user) == step)
    return {tuple(name for name in ("prices.py", "users.py") if f"+++ b/{name}" in text) for text in shown}


async def test_of_a_patch_only_the_files_that_changed_are_read_again(review, stage):
    first = await review({("a", "inspect"): raises(SKIPS, INJECTS)}, **as_a_patch())
    edit("prices.py", "sum(prices[1:])", "sum(prices, start=0)")
    stage.calls.clear()
    quoting = {"O1": "return sum(prices, start=0)", "O2": "def find(name):\n" + INJECTS["quote"]}
    fixed = decides(**{id: FIXED | {"quote": quote} for id, quote in quoting.items()})
    missed = {"severity": "high", "quote": "def find(name):", "text": "It is public."}
    second = await review({"recheck": fixed, ("a", "inspect"): raises(missed)}, first, **as_a_patch())
    assert (read_by(stage, "inspect"), second.since_last.unchanged) == ({("prices.py",)}, ["users.py"])
    assert fates(second) == {"O1": "accepted", "O2": "open", "O3": "open"}
    assert all("users.py" in shown for shown in read_by(stage, "examine")) and read_by(stage, "examine")
    assert second.evidence[0].reason.startswith("1 file of it in an earlier review")


async def test_a_patch_is_all_read_again_once_a_file_has_left_it(review, stage):
    first = await review(**as_a_patch())
    git("checkout", "-q", "prices.py")
    second = await review(None, first, **as_a_patch())
    assert steps(stage) == ["inspect"] * 2 and "no longer has prices.py" in " ".join(second.warnings)


async def test_changes_far_apart_in_a_patch_share_a_call_and_none_is_passed_over(review, stage):
    def patch(*values):
        Path("change.patch").write_text(
            "".join(
                f"diff --git a/{at}.py b/{at}.py\n--- a/{at}.py\n+++ b/{at}.py\n@@ -1 +1 @@\n-x\n+{value}\n"
                for at, value in enumerate(values)
            )
            + "diff --git a/old.py b/new.py\nsimilarity index 100%\nrename from old.py\nrename to new.py\n"
        )
        return {"diff": False, "files": ["change.patch"]}

    first = await review(**patch("was_0", "same_1", "was_2", "same_3"))
    stage.calls.clear()
    second = await review(None, first, **patch("now_0", "same_1", "now_2", "same_3", "now_4"))
    assert (second.status, len(stage.calls)) == ("passed", 2)
    for call in stage.calls:
        assert all(words in call.user for words in ("+now_0", "+now_2", "+now_4", "rename to new.py"))
        assert "+same_" not in call.user and "1.py: +1 -1; as at the last review" in call.user
