"""`moot dismiss`, and what later reviews make of it."""

import asyncio
import codecs
import shlex
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import moot
from moot.cli.history import open_runs
from moot.cli.main import build_app
from moot.report.dismissing import command_to_dismiss
from tests.support.cast import respond, step_of
from tests.support.vendor_server import Fail
from tests.workspace.conftest import commit, git, write

BASE = "import db\n\ndef find(name):\n    check_the_name(name)\n    return []\n"
QUERY = 'rows = db.connect().run("SELECT * FROM t WHERE n = " + name)'
CODE = BASE.replace("    return []", f"    {QUERY}\n    return rows")
INJECTION = {"severity": "high", "against": "src/app.py", "quote": QUERY, "text": "SQL injection by name."}
REWORDED = INJECTION | {"text": "The name goes into the query unescaped."}
FILE = Path(".moot/dismissed.toml")
WHY = "Names come from our own table."
APP = build_app()


@pytest.fixture(autouse=True)
def change(home):
    git("init", "-q", "-b", "main")
    commit({"src/app.py": BASE})
    write({"src/app.py": CODE})


@pytest.fixture
def review(stage):
    def run(*objections, lines=None, seats="ab", files=(), **options):
        stage.calls.clear()
        stage.cast.played.clear()
        stage.play({("a", "inspect"): {"objections": list(objections)}, **(lines or {})})
        options = options if files else {"diff": True, **options}
        return asyncio.run(moot.review(list(files), models=stage.models(*seats), **options))

    return run


def dismiss(source, id="O1", why=WHY):
    return CliRunner().invoke(APP, ["dismiss", source, id, "--why", why], catch_exceptions=False).stderr


def states(result):
    return [each.state for each in sorted(result.objections, key=lambda each: each.id)]


def steps(stage):
    return sorted(step_of(call.user) for call in stage.calls)


def finds(decision, **more):
    return lambda call: {"responses": respond(call.user, decision, text="Both are about the name.", **more)}


SAME = finds("duplicate", of="D1")


def test_a_dismissed_finding_is_shown_and_counted_and_costs_no_call(review, stage):
    assert "Commit .moot/dismissed.toml" in dismiss(review(INJECTION).id)
    result = review(INJECTION)
    assert (result.status, states(result), steps(stage)) == ("passed", ["dismissed"], ["inspect"] * 2)
    assert "1 dismissed; this change itself dismisses O1." in result.conclusion
    assert result.objections[0].dismissal.why == WHY
    assert not any(WHY in call.user for call in stage.calls)


@pytest.mark.parametrize(
    ("seats", "said", "state"),
    [
        ("ab", {"a": SAME, "b": SAME}, "dismissed"),
        ("ab", {"a": SAME, "b": finds("different")}, "open"),
        ("ab", {"a": finds("unsure"), "b": SAME}, "open"),
        ("ab", {"a": SAME, "b": Fail(401)}, "open"),
        ("abc", {"a": finds("different"), "b": SAME, "c": SAME}, "dismissed"),
        ("abcd", {"a": SAME, "b": SAME}, "open"),
    ],
)
def test_other_words_take_most_of_the_panel(review, stage, seats, said, state):
    dismiss(review(INJECTION).id)
    result = review(REWORDED, seats=seats, lines={(seat, "recognise"): line for seat, line in said.items()})
    assert (states(result), result.status == "passed") == ([state], state == "dismissed")
    if state == "dismissed":
        assert "examine" not in steps(stage)
        assert result.objections[0].dismissal.same_as == INJECTION["text"]


def test_two_wordings_of_one_dismissed_fault_count_once(review):
    dismiss(review(INJECTION).id)
    again = {"objections": [INJECTION | {"text": "A quote in the name changes the query."}]}
    result = review(REWORDED, lines={("b", "inspect"): again, "recognise": SAME})
    assert [(each.state, each.raised_by) for each in result.objections] == [("dismissed", ["a", "b"])]
    assert "1 dismissed" in result.conclusion


def test_no_look_up_reaches_the_reasons(review, stage):
    dismiss(review(INJECTION).id)
    commit({"src/app.py": BASE})
    write({"src/app.py": CODE})
    looks = {"lookups": [{"read": str(FILE)}, {"search": "own table"}, {"read": "src/app.py"}]}
    result = review(lines={("a", "inspect"): [looks, {"objections": []}]})
    assert (len(result.rounds[0].lookups), WHY in result.to_json()) == (3, False)


def test_an_objection_on_other_code_is_not_compared(review, stage):
    dismiss(review(INJECTION).id)
    result = review(INJECTION | {"quote": "check_the_name(name)"}, lines={"recognise": SAME})
    assert (states(result), "recognise" in steps(stage)) == (["open"], False)


def test_it_holds_through_moves_and_renames_until_its_code_changes(review):
    dismiss(review(INJECTION).id)
    write({"src/app.py": "# Moved down.\r\n" * 9 + CODE.replace("    ", "\t")})
    assert states(review(INJECTION)) == ["dismissed"]
    commit({"src/app.py": CODE})
    git("mv", "src/app.py", "src/new.py")
    write({"src/new.py": CODE + "# The end.\n"})
    renamed = INJECTION | {"against": "src/new.py"}
    assert states(review(renamed)) == ["dismissed"]
    commit({})
    result = review(renamed, files=["src"])
    assert (states(result), "itself" in result.conclusion) == (["dismissed"], False)
    write({"src/new.py": CODE.replace("+ name)", "+ name) or name")})
    assert states(review(renamed)) == ["open"]


def test_it_moves_with_its_function_to_another_file(review):
    dismiss(review(INJECTION).id)
    commit({})
    write({"src/app.py": "import db\n", "src/find.py": CODE})
    assert states(review(INJECTION | {"against": "src/find.py", "line": 5})) == ["dismissed"]


def test_it_never_passes_to_a_copy_of_its_code(review):
    twice = f"{CODE}\ndef other(name):\n    check_the_name(name)\n    {QUERY}\n    return rows\n"
    write({"src/app.py": twice})
    first, second = INJECTION | {"line": 5}, INJECTION | {"line": 10}
    dismiss(review(first).id)
    assert states(review(first, second, INJECTION, lines={"recognise": SAME})) == [
        "dismissed",
        "open",
        "open",
    ]
    write({"src/app.py": twice.replace(QUERY, "rows = []", 1)})
    result = review(second)
    assert states(result) == ["open"]
    assert any("1 dismissal has changed (src/app.py:5)" in each for each in result.warnings)


def test_a_finding_in_either_of_two_places_is_dismissed_in_both(review):
    write({"src/app.py": f"{CODE}\ndef other(name):\n    all_{QUERY}\n", "more.py": f"{QUERY}.first()\n"})
    anywhere = INJECTION | {"against": None, "quote": QUERY.removeprefix("rows = ")}
    first = review(anywhere)
    assert len(first.objections[0].places) == 3
    dismiss(first.id)
    assert states(review(anywhere, anywhere | {"against": "src/app.py", "line": 9})) == ["dismissed"] * 2


def test_following_does_not_move_a_finding_in_either_of_two_files_onto_the_dismissed_one(review):
    dismiss(review(INJECTION).id)
    write({"src/copy.py": CODE})
    result = review(INJECTION | {"against": None})
    for _ in range(2):
        result = review(follow=result.id)
        assert (result.status, states(result)) == ("unresolved", ["open"])
        assert result.objections[0].places == ["src/app.py:5", "src/copy.py:5"]


def test_a_review_in_parts_compares_without_the_files_and_a_resume_mends_it(review, stage):
    dismiss(review(INJECTION).id)
    write({f"{name}.txt": f"The notes of {name}.\n" * 8000 for name in "xy"})
    lines = {
        ("a", "inspect"): lambda call: {"objections": [REWORDED] * (QUERY in call.user)},
        "recognise": SAME,
        ("b", "recognise"): Fail(400),
    }
    result = review(lines=lines)
    assert (result.status, states(result), steps(stage).count("inspect")) == ("partial", ["open"], 4)
    stage.calls.clear()
    stage.play({"recognise": SAME})
    result = asyncio.run(moot.resume(result.id))
    assert (result.status, states(result), steps(stage)) == ("passed", ["dismissed"], ["recognise"])


@pytest.mark.parametrize("against", ["src/app.py", None])
def test_without_a_quote_it_holds_until_the_file_changes(review, against):
    untested = {"severity": "high", "against": against, "text": "Nothing tests this."}
    dismiss(review(untested).id)
    assert states(review(untested)) == ["dismissed"]
    write({"src/app.py": CODE + "print(1)\n"})
    assert states(review(untested)) == ["open"]


def test_a_removed_line_can_be_dismissed(review):
    write({"src/app.py": BASE.replace("    check_the_name(name)\n", "")})
    unchecked = INJECTION | {"quote": "check_the_name(name)"}
    dismiss(review(unchecked).id)
    write({"src/app.py": "# More.\n" + BASE.replace("    check_the_name(name)\n", "")})
    assert states(review(unchecked)) == ["dismissed"]


def test_long_quotes_and_lines_are_tied_whole(review):
    lines = [f"total_{n} = compute({n})" for n in range(12)] + [f"table = [{'1234, ' * 90}]"]
    write({"big.py": "\n".join(lines)})
    raised = [
        {"severity": "high", "quote": each, "text": "Slow."} for each in ("\n".join(lines[:12]), lines[12])
    ]
    first = review(*raised)
    dismiss(first.id, "O1"), dismiss(first.id, "o2")
    assert states(review(*raised)) == ["dismissed"] * 2
    write({"big.py": "\n".join(lines).replace("compute(11)", "compute(11) + 1").replace(", ]", ", 5]")})
    assert states(review(raised[0], raised[1] | {"quote": lines[12][:200]})) == ["open"] * 2


def test_a_merged_finding_is_dismissed_in_each_seats_words(review):
    other = {"severity": "high", "quote": "check_the_name(name)", "text": "This check escapes nothing."}
    lines = {("b", "inspect"): {"objections": [other]}, ("a", "examine"): finds("duplicate", of="O1")}
    dismiss(review(INJECTION, lines=lines).id, "O2")
    assert states(review(INJECTION, lines=lines)) == ["dismissed"] * 2


def test_a_carried_objection_in_other_words_is_compared_once(review, stage):
    mine = review(REWORDED)
    dismiss(review(INJECTION).id)
    second = review(follow=mine.id, lines={"recognise": SAME})
    assert (states(second), steps(stage)) == (["dismissed"], ["recognise"] * 2)
    assert (states(review(follow=second.id)), stage.calls) == (["dismissed"], [])
    write({"src/app.py": "\n" * 30 + CODE})
    assert (states(review(follow=second.id)), steps(stage)) == (["dismissed"], ["inspect"] * 2)


def test_a_follow_up_dismisses_for_nothing_and_brings_back_what_no_longer_is(review, stage):
    first = review(INJECTION)
    dismiss(first.id)
    second = review(follow=first.id)
    assert (second.status, states(second), stage.calls) == ("passed", ["dismissed"], [])
    third = review(follow=second.id, base_dismissals=True)
    assert (third.status, states(third), third.objections[0].dismissal) == ("unresolved", ["open"], None)


def test_which_copy_of_the_file_counts(review):
    git("switch", "-qc", "topic")
    git("add", "src")
    dismiss(review(INJECTION, staged=True, diff=None).id)
    unstaged = review(INJECTION, staged=True, diff=None)
    assert (states(unstaged), any("git add" in each for each in unstaged.warnings)) == (["open"], True)
    git("add", ".")
    assert states(review(INJECTION, staged=True, diff=None)) == ["dismissed"]
    commit({})
    assert states(review(INJECTION, base="main", base_dismissals=True)) == ["open"]
    entry = FILE.read_text()
    git("rm", "-q", str(FILE))
    commit({})
    git("switch", "-q", "main")
    commit({str(FILE): entry})
    git("switch", "-q", "topic")
    for base_only in (False, True):
        (found,) = review(INJECTION, base="main", base_dismissals=base_only).objections
        assert (found.state, found.dismissal.by_this_change) == ("dismissed", False)


def test_a_finding_from_ci_needs_no_store(review, monkeypatch):
    hostile = INJECTION | {"text": "$(touch x) `y` '\"\n\x1b[0m\x7f]] \\ ```", "title": "; rm"}
    result = review(hostile)
    command = command_to_dismiss(result, result.objections[0])
    _, _, code, id, _, dots = shlex.split(command)
    assert shlex.join(shlex.split(command)) == command.replace('"', "")
    Path("../result.json").write_bytes(result.to_json().encode("utf-16"))
    open_runs().delete(result.id)
    monkeypatch.chdir("src")
    for source, why, message in [
        (code, dots, "needs your reason"),
        (code[:-4], WHY, "cut short"),
        (result.id, WHY, "from elsewhere"),
        ("app.py", WHY, "not the whole JSON"),
    ]:
        with pytest.raises(moot.UsageError, match=message):
            dismiss(source, id, why)
    assert "Dismissed O1" in dismiss(code, id)
    assert "dismissed already" in dismiss("../../result.json", why="Another reason.")
    assert (states(review(hostile)), Path(".moot").exists()) == (["dismissed"], False)


def test_what_cannot_be_dismissed_says_why(review):
    result = review(INJECTION)
    with pytest.raises(moot.UsageError, match="These are open: O1"):
        dismiss(result.id, "O7")
    Path("../other.json").write_text(replace(result, kind="debate").to_json())
    with pytest.raises(moot.UsageError, match="Only a review's"):
        dismiss("../other.json")
    Path(".moot").symlink_to("src")
    with pytest.raises(moot.UsageError, match="symbolic link"):
        dismiss(result.id)
    Path(".moot").unlink()
    write({"src/app.py": BASE})
    with pytest.raises(moot.UsageError, match="Check out the change"):
        dismiss(result.id)
    assert not list(Path().rglob("dismissed.toml"))


@pytest.mark.parametrize("allow_secrets", [False, True])
def test_no_secret_is_written_and_a_new_one_is_a_change(review, allow_secrets):
    secret = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz123"
    write({"src/app.py": f'{BASE}github_token = "{secret}"\n'})
    leak = INJECTION | {"quote": "github_token = ", "text": "A token is committed."}
    dismiss(review(leak, allow_secrets=allow_secrets).id, why=f"{secret} is revoked.")
    assert secret not in FILE.read_text()
    assert states(review(leak, allow_secrets=allow_secrets)) == ["dismissed"]
    write({"src/app.py": f'{BASE}github_token = "{secret[:-3]}999"\n'})
    assert states(review(leak, allow_secrets=allow_secrets)) == ["open"]


def test_a_file_written_by_hand_counts_and_keeps_its_bytes(review):
    text = f"""# Ours\n[[dismissed]]\nfile = './src/app.py'\ncode = '''\n  {QUERY}\n'''
objection = "sql injection by name"  # agreed\nwhy = "Café"\n# the end"""
    saved = codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()
    write({str(FILE): saved})
    result = review(INJECTION, REWORDED)
    assert states(result) == ["dismissed", "open"]
    dismiss(result.id, "O2")
    assert FILE.read_bytes().startswith(saved)
    assert b"\n" not in FILE.read_bytes().replace(b"\r\n", b"")
    assert len(tomllib.loads(FILE.read_text("utf-8-sig"))["dismissed"]) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[[dismissed]]\n<<<<<<< HEAD\nwhy = 'a'\n=======\n>>>>>>> b\n", "merge conflict at line 2"),
        ("[[dismissed]]\nwhy = a\n", "not valid TOML.*line 2"),
        ("[[dismissed]]\nwhy = 3\n", "entry 1: `why` must be text"),
        ("[[dismissed]]\nreason = 'a'\n", "unknown key 'reason'"),
        ("[[dismissed]]\nfile = 'a'\nobjection = 'b'\nwhy = 'c'\n", "has no `code`"),
        ("[[dismissed]]\nfile = '../a'\ncode = 'a'\nobjection = 'b'\nwhy = 'c'\n", "outside the repository"),
        ("[dismissed]\n", "is no entry"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(review, stage, text, message):
    write({str(FILE): text})
    with pytest.raises(moot.UsageError, match=message):
        review()
    assert not stage.calls


def test_a_damaged_base_does_not_stop_the_change_that_mends_it(review):
    commit({str(FILE): "<<<<<<< HEAD\n", "src/app.py": BASE})
    write({str(FILE): "", "src/app.py": CODE})
    assert any("The base's dismissals do not count" in each for each in review().warnings)
