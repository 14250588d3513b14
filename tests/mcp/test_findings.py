"""However many findings a review has, an agent gets them whole, with what blocks first."""

from dataclasses import replace

import pytest

from moot.mcp.answers import of_result
from moot.mcp.findings import SCRIPT_LEFT_OUT
from moot.mcp.pages import paginate
from moot.mcp.reviews import of_objection
from moot.records.errors import UsageError
from moot.records.objections import Dismissal, HouseRule, Objection, Remark
from moot.records.result import Result, SinceLast
from moot.records.scripts import Execution, Proof
from tests.mcp.test_answers import TEXTS, large, tokens  # noqa: F401

SCRIPT = "python - <<'E'\nfrom shop import total\nprint(total([]))\nassert total([]) == 0\nE"


def proof(script=SCRIPT, output="ZeroDivisionError: division by zero"):
    failed = Execution(exit_code=1, output=output)
    return Proof(script=script, before=Execution(exit_code=0, output="0"), after=failed, again=failed)


def finding(number, **fields):
    usual = {
        "id": f"O{number}", "by": "a", "against": "shop.py", "severity": "low", "basis": "confirmed",
        "title": f"Total {number} divides by zero", "text": f"An empty cart reaches line {number}. " * 5,
        "quote": "return sum(prices) / len(prices)", "quote_found": True, "location": f"shop.py:{number}",
        "fix": f"Return 0 for an empty cart, in case {number}.",
        "remarks": [Remark(by="b", stands=True, decision="confirm", text="No caller checks for it. " * 3)],
    }  # fmt: skip
    return Objection(**usual | fields)


def reviewed(objections, **fields):
    return Result(id="0a", kind="review", question="Q", status="unresolved", objections=objections, **fields)


def test_of_sixty_findings_those_that_block_are_first_and_whole_and_the_rest_follow(tokens):  # noqa: F811
    gating = [finding(n, severity="high", proof=proof(), basis="proved") for n in (58, 59, 60)]
    old = finding(1, severity="high", predates=True)
    result = reviewed([old, *map(finding, range(2, 58)), *gating])
    answer = of_result(result, gate="high")
    assert answer.data["blocking"] == 3 and "Blocking: O58, O59, O60." in answer.text
    assert answer.data["objections"][:3] == [each.to_dict() for each in gating]
    for each in gating:
        assert f"- {each.id}, high, proved, {each.location}: {each.title}" in answer.text
        assert each.fix in answer.text and each.text.strip() in answer.text
    assert answer.text.count(f"\n```bash\n{SCRIPT}\n```\n") == answer.text.count("ZeroDivisionError") == 3

    got = []
    while True:
        assert tokens(answer) < 6000 and all(each["fix"] in answer.text for each in answer.data["objections"])
        got += answer.data["objections"]
        if not (following := answer.data["nextObjection"]):
            break
        assert f'get_run(id="0a", objection="{following}")' in answer.text
        answer = of_objection(result, following, "high")
    assert got == [each.to_dict() for each in [*gating, *result.objections[1:57], old]]
    assert "- O1, high, not from this change" in answer.text


def test_it_says_how_many_that_block_did_not_fit():
    answer = of_result(reviewed([finding(n, severity="medium") for n in range(1, 61)]), gate="medium")
    rest = 60 - len(answer.data["objections"])
    assert 0 < rest < 57 and answer.data["blocking"] == 60
    assert f"{rest} more objections ({rest} open, {rest} blocking)" in answer.data["note"]


def test_a_long_output_gives_way_before_the_script_and_hides_no_other_finding():
    noisy = finding(1, severity="high", proof=proof(output="collecting tests\n" * 500 + "1 failed"))
    result = reviewed([noisy, finding(2, severity="high")])
    answer = of_result(result, gate="high")
    first, second = answer.data["objections"]
    assert (first["proof"]["script"], second) == (SCRIPT, result.objections[1].to_dict())
    assert first["proof"]["after"]["output"].startswith("…") and "collecting tests\n1 failed" in answer.text
    assert "objections" in answer.data["shortened"] and "It is whole from page 1" in answer.text
    assert "objections[0]" in [entry["key"] for entry in paginate(result.to_dict())[0]]


def test_code_in_a_quote_or_a_remedy_keeps_its_layout():
    fix = "    if not prices:\n        return 0"
    text = of_result(reviewed([finding(1, quote="x = 1  # one", fix=fix)])).text
    assert f"  Quote: x = 1  # one\n  Fix:\n```text\n{fix}\n```" in text


def test_a_script_is_never_cut():
    script = "\n".join(f"test -f part{number}" for number in range(1000))
    answer = of_result(reviewed([finding(1, proof=proof(script))]))
    assert answer.data["objections"][0]["proof"]["script"] == SCRIPT_LEFT_OUT and "part1" not in answer.text


@pytest.mark.parametrize("kind", ["prose", "japanese", "controls"])
def test_a_review_of_any_texts_fits(kind, tokens):  # noqa: F811
    text = TEXTS[kind]
    huge = finding(
        1, severity="high", title=text, text=text, fix=text, quote=text, location=text,
        proof=proof(text, text), rule=HouseRule(path=text, quote=text),
        remarks=[Remark(by="b", stands=False, text=text)] * 3,
    )  # fmt: skip
    dismissal = Dismissal(why=text, by_this_change=True)
    dismissed = [finding(n, state="dismissed", dismissal=dismissal) for n in range(100, 115)]
    many = [finding(n, severity="high") for n in range(2, 70)]
    ids = [f"O{n}" for n in range(200, 300)]
    result = replace(
        large(text, ["a", "b"], turns=2),
        kind="review",
        objections=[huge, *many, *dismissed],
        since_last=SinceLast(fixed=ids, still_open=ids, new=ids, unchanged=[text] * 9),
    )
    for answer in (of_result(result, gate="high"), of_objection(result, "o1", "high")):
        assert tokens(answer) < 6000 and "\x1b" not in answer.text
        assert answer.data["objections"][0]["id"] == "O1"


def test_a_merged_id_finds_its_objection_and_an_unknown_one_is_refused():
    result = reviewed([finding(1), finding(2, duplicates=["O3"])])
    assert [each["id"] for each in of_objection(result, "O3", None).data["objections"]] == ["O2"]
    with pytest.raises(UsageError, match=r"no objection 'O9'\. It has O1, O2\."):
        of_objection(result, "O9", None)
