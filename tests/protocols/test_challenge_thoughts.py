"""Several thoughts: their ids, stances and ranks, and how a report shows them. The seats are scripted."""

import json
from dataclasses import replace

import pytest

import moot
from moot.api.launch import Launcher
from moot.api.material import Sources
from moot.judging.reading import Allowed, Citations
from moot.judging.reading.values import Fields
from moot.mcp.answers import of_result
from moot.protocols.challenge.contest import contest_of
from moot.protocols.challenge.typed import MOST_THOUGHTS, thoughts_in
from moot.protocols.scoring import transcript_of
from moot.records import challenge_endings as endings
from moot.records.brief import Brief, Member
from moot.records.reply import Citation, Reply
from moot.records.turn import Turn
from moot.report.dossier import dossier_of
from moot.report.exports import FORMATS
from moot.report.markdown import render_result
from moot.report.status import meaning_of
from tests.support.cast import ONE_COURSE, sort_by, step_of
from tests.support.decisions import open_runs

THREE = ["Customers keep asking for it.", "We can’t launch before the audit.", "Support is ready."]
WRAPPED = "We agreed that nothing launches until the security audit\nhas been signed off."


@pytest.fixture(autouse=True)
def openai(stage, monkeypatch):
    for name, value in stage.env("openai").items():
        monkeypatch.setenv(name, value)


def steps(stage):
    return sorted(step_of(call.user) for call in stage.calls)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((gap.join(THREE), THREE) for gap in (" ", "\n", "\r\n", "\n\n", "\n\n---\n\n")),
        *(
            ("\n".join(bullet + each for each in THREE), THREE)
            for bullet in ("- ", "  * ", "•", "1. ", "- [ ] ")
        ),
        ("no kafka\nkeep postgres", ["no kafka", "keep postgres"]),
        (f"{WRAPPED}\nShip in May.", [WRAPPED, "Ship in May."]),
        ("We tried it. It broke.\n\nAsk again. Not now.", ["We tried it. It broke.", "Ask again. Not now."]),
        (
            "We tried it. It broke. Ask Dr. Lee, e.g. Monday.",
            ["We tried it. It broke.", "Ask Dr. Lee, e.g. Monday."],
        ),
        (
            "Ruled out:\n- Kafka\n  - too big\n- Redis",
            ["Ruled out:\nKafka\n  - too big", "Ruled out:\nRedis"],
        ),
        ("Keep this.\n```\na = 1\n\nb = 2\n```", ["Keep this.\n```\na = 1\n\nb = 2\n```"]),
        ("監査の前は出さない。顧客は待っている。", ["監査の前は出さない。", "顧客は待っている。"]),
        ("Only this:", ["Only this:"]),
        ("Dropped:\n\n- Kafka\n\n- Redis\nUse SQS.", ["Dropped:\nKafka", "Dropped:\nRedis", "Use SQS."]),
        ("# Queues\nLiked:\n- SQS\n# Open", ["# Queues\nLiked:\nSQS", "# Open"]),
        ("I said no. See fig. 3 by Prof. Lee.", ["I said no.", "See fig. 3 by Prof. Lee."]),
        ("他说：“不要上线。”客户在等。", ["他说：“不要上线。”", "客户在等。"]),
    ],
)
def test_typed_thoughts_are_told_apart(text, expected):
    assert [each.text for each in thoughts_in(text)] == expected


def test_very_many_typed_thoughts_are_grouped_and_none_is_lost():
    text = "\n".join(f"Thought {number}." for number in range(1000))
    thoughts = thoughts_in(text)
    assert len(thoughts) <= MOST_THOUGHTS and "\n".join(each.text for each in thoughts) == text
    assert {each.text.count("Dropped:") for each in thoughts_in(f"Dropped:\n{text}")} == {1}


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("2026-03-01: Go. 2026-04-01: Stop.", ["2026-03-01", "2026-04-01"]),
        ("- (4 March 2026) Go.\n- March 5, 2026 - Stop.", ["2026-03-04", "2026-03-05"]),
        ("## 2026-03-01\nGo.\n\n## 2026-04-01\nStop.", ["2026-03-01", "2026-04-01"]),
        *(
            (form.format("2026-03-01", "2026-04-01"), ["2026-03-01", "2026-04-01"])
            for form in (
                "{}: Go. We are ready. {}: Stop.",
                "**{}**: Go.\n**{} 14:30:** Stop.",
                "{} Go\n{} Stop",
                "{}\ngo\n{}\nstop",
                "## {}\nLiked:\n- Kafka\n## {}\n### Dropped\n- Kafka",
                "- {}: Go.\n  - {}: Stop.",
            )
        ),
        ("2026年3月1日：上线。2026年4月1日：不要上线。", ["2026-03-01", "2026-04-01"]),
        ("No launch before:\n2026-03-01\n\nThe audit ends on\n2026-04-01", [None] * 2),
        ("Until 2026-03-01: no launch.\n2026-03-01 is the audit.\n3/4/2026: Go.", [None] * 3),
    ],
)
def test_only_a_date_that_stands_before_a_typed_thought_dates_it(text, dates):
    assert [each.date for each in thoughts_in(text)] == dates


async def test_each_typed_thought_has_its_own_stance_and_quote_in_every_format(stage):
    citations = [
        {"id": "T1", "quote": "Customers keep asking for it", "stance": "supports"},
        {"id": "T1", "quote": "can't launch before the audit", "stance": "conflicts", "decides": True},
        {"id": "T3", "quote": "Support is ready.", "stance": "supports"},
    ]
    stage.play(
        {
            "advocate": {"citations": citations, "reasoning": "The audit is first.", "position": "Wait."},
            "challenge": {
                "reasoning": "Rivals are near.",
                "position": "Launch.",
                "conditions": ["Use a flag."],
            },
        }
    )
    result = await moot.challenge("Launch?", thoughts=" ".join(THREE), rounds=1)
    dossier = dossier_of(open_runs(), result.id)
    data, markdown, page = (FORMATS[name].render(dossier) for name in ("json", "md", "html"))

    assert [(each["id"], each["stance"], each["quoteFound"]) for each in json.loads(data)["thoughts"]] == [
        ("T1", "supports", True),
        ("T2", "conflicts", True),
        ("T3", "supports", True),
    ]
    assert markdown.partition("\n\n## ")[0].split("\n\n")[1:] == [
        "**The challenger says:** Launch.",
        "On these conditions:",
        "- Use a flag.",
        "**That goes against your own thoughts,** which say: Wait.",
        "The thought that decides it is **T2** (against the idea):",
        f"> {THREE[1]}",
    ]
    assert f"- **T3** (for the idea): {THREE[2]}" in markdown
    assert {markdown.count(each) for each in [*THREE, "Launch.", "Rivals are", "The audit is first."]} == {1}
    assert "Use a flag." in page and "Use a flag." in FORMATS["adr"].render(dossier)
    assert page.count('class="card thought"') == page.count("<mark>") == 3
    assert "<mark>can’t launch before the audit</mark>" in page
    assert steps(stage) == ["advocate", "challenge", "sort", "sort"]


async def test_a_long_thought_is_shown_at_its_quote_and_may_speak_for_both_sides(stage):
    long = (
        f"{'Some filler comes first. ' * 60}Customers want it badly, but the audit must come first.\n\nOther."
    )
    citations = [
        {"id": "T1", "quote": "the audit must come first", "stance": "conflicts"},
        {"id": "T1", "quote": "Customers want it badly", "stance": "supports"},
    ]
    stage.play({"advocate": {"citations": citations, "position": "Wait."}})
    markdown = render_result(await moot.challenge("Launch?", thoughts=long, rounds=1))
    assert "the audit must come first" in markdown and markdown.count("filler") < 6
    assert "Part of it is for the idea: “Customers want it badly”" in markdown


OLD, NEW = "Move the queue to a broker.", "No new infrastructure this year."
ADOPT = {"position": "Adopt the broker."}


def going_by(id, position, says="T1"):
    """`says` is the thought that the advocate calls the contradicting one."""
    citations = [
        {
            "id": own,
            "quote": quote,
            "stance": stance,
            "contradicts": [other] * (own == says),
            "decides": own == id,
        }
        for own, other, quote, stance in (("T1", "T2", OLD, "supports"), ("T2", "T1", NEW, "conflicts"))
    ]
    return {"citations": citations, "reasoning": "T1 is the newer.", "position": position}


@pytest.mark.parametrize("says", ["T1", "T2"])
async def test_the_dates_and_not_the_advocate_say_which_thought_outranks(stage, says):
    stage.play(
        {"advocate": [going_by("T1", ADOPT["position"], says), going_by("T2", "Wait.")], "challenge": ADOPT}
    )
    result = await moot.challenge("Adopt?", thoughts=f"2026-01-10: {OLD}\n2026-09-01: {NEW}", rounds=1)

    assert (result.status, result.positions[1].final) == ("disagreement", "Wait.")
    assert [(each.outranked_by, each.decides) for each in result.thoughts] == [(["T2"], False), ([], True)]
    again = [call.user for call in stage.calls if step_of(call.user) == "advocate"][1]
    assert "T2 (2026-09-01) is newer than T1 (2026-01-10)" in again and ADOPT["position"] not in again
    opening = render_result(result).partition("\n\n## ")[0]
    assert opening.index(NEW) < opening.index(OLD) < opening.index("Outranked by T2")


async def test_there_is_no_consensus_on_an_outranked_thought(stage):
    stage.play({"advocate": going_by("T1", ADOPT["position"]), "challenge": ADOPT})
    result = await moot.challenge("Adopt?", thoughts=f"2026-01-10: {OLD}\n2026-09-01: {NEW}")
    assert (result.status, result.agreements, steps(stage).count("advocate")) == ("partial", [], 2)
    assert "T2 is newer than T1" in result.warnings[-1]


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        ("", "", "neither has a date"),
        ("", "2026-09-01: ", "T1 has no date"),
        ("2026-09-01: ", "2026-09-01: ", "they have the same date"),
    ],
)
async def test_thoughts_that_the_dates_cannot_rank_are_said_to_be_so(stage, first, second, why):
    stage.play({"advocate": going_by("T1", ADOPT["position"]), "challenge": ADOPT})
    result = await moot.challenge("Adopt?", thoughts=f"{first}{OLD}\n{second}{NEW}")
    assert (result.status, [each.outranked_by for each in result.thoughts]) == ("consensus", [[], []])
    assert render_result(result).count(f"but {why}, so neither outranks the other") == 1


async def test_one_course_in_other_words_and_with_a_safeguard_is_agreement(stage):
    said = {"position": "Yes, this one, next quarter.", "conditions": ["Run both for a month."]}
    held = {"citations": [{"id": "T1", "quote": OLD}], "position": "Move to a broker."}
    stage.play({"advocate": held, "challenge": said, "sort": ONE_COURSE})
    result = await moot.challenge("Should we adopt this broker next quarter?", thoughts=OLD)
    assert (result.status, result.conditions, result.usage.calls) == ("consensus", said["conditions"], 4)
    assert not any("Run both" in call.user for call in stage.calls)


@pytest.mark.parametrize(
    ("positions", "rounds"), [(["Adopt it.", "Adopt that."], 2), (["A.", "B.", "C."], 3)]
)
async def test_it_goes_on_only_while_the_challenger_changes_course(stage, positions, rounds):
    lines = [{"position": each} for each in positions]
    stage.play({"challenge": lines, "sort": sort_by(lambda position: position.split()[0])})
    result = await moot.challenge("Adopt?", thoughts=NEW)
    assert (result.status, len(result.exchanges)) == ("disagreement", rounds)
    assert steps(stage).count("advocate") == rounds  # Nobody would hear an answer to the last round.


async def test_agreement_under_the_threshold_stops_and_is_called_that(stage):
    no = {"position": "Do not launch."}
    stage.play({"advocate": no | {"citations": [{"id": "T1", "quote": THREE[1]}]}, "challenge": no})
    result = await moot.challenge("Launch?", thoughts=THREE[1], agreement_threshold=0.9)
    [only] = result.exchanges
    assert (result.status, only.agreed, only.same_course, result.disagreements) == (
        "disagreement",
        False,
        True,
        [],
    )
    assert f"{only.similarity:.2f} is under the threshold of 0.9" in result.stop_reason
    assert result.usage.calls == 2 and "agrees" in meaning_of(result)
    markdown = render_result(result)
    assert markdown.count(result.stop_reason) == 1 and "differ" not in markdown


@pytest.mark.parametrize("format", [1, 2])
async def test_a_run_begun_under_earlier_rules_keeps_its_one_thought_and_every_round(stage, format):
    launcher = Launcher()
    brief = await launcher.brief("challenge", "Launch?", {"thoughts": " ".join(THREE)}, Sources())
    stage.play({"challenge": {"position": "Launch."}})
    result = await launcher.open(replace(brief, format=format), resumed=False).drive()
    assert [(each.id, each.text) for each in result.thoughts] == [("T1", " ".join(THREE))]
    assert (steps(stage).count("challenge"), steps(stage).count("advocate")) == (3, 4)


def test_a_small_models_position_rests_on_the_thought_that_it_is_taken_from():
    members = [Member(name="a", spec="local", embedded=True)]
    brief = Brief(id="1", kind="challenge", question="?", members=members, thoughts=f"{OLD}\n{NEW}", format=3)
    reply = Reply(position=NEW, citations=[Citation(id="T1", quote=OLD, stance="supports")])
    contest = contest_of(transcript_of(brief, [Turn(step="advocate", round=0, seat="a", reply=reply)]))
    assert {id: each.decides for id, each in contest.cited.thoughts.items()} == {"T1": False, "T2": True}


JANUARY_AND_SEPTEMBER = f"2026-01-10: {OLD}\n2026-09-01: {NEW}"


async def test_a_quote_from_the_other_side_does_not_earn_consensus(stage):
    citations = [
        {"id": "T1", "quote": "Everyone has approved it", "stance": "supports", "decides": True},
        {"id": "T2", "quote": NEW, "stance": "conflicts"},
    ]
    stage.play({"advocate": ADOPT | {"citations": citations}, "challenge": ADOPT})
    result = await moot.challenge("Adopt?", thoughts=f"{OLD}\n{NEW}")
    assert (result.status, result.stop_reason) == ("partial", endings.UNQUOTED)


@pytest.mark.parametrize(("day", "status"), [("2025-01-01", "partial"), ("2026-10-01", "consensus")])
async def test_only_a_newer_thought_still_can_bring_back_an_outranked_course(stage, day, status):
    held, third = going_by(None, ADOPT["position"]), "A broker is worth an exception."
    held["citations"].append({"id": "T3", "quote": third, "stance": "supports", "decides": True})
    stage.play({"advocate": held, "challenge": ADOPT})
    result = await moot.challenge("Adopt?", thoughts=f"{JANUARY_AND_SEPTEMBER}\n{day}: {third}")
    assert result.status == status


async def test_a_date_in_the_future_outranks_nothing(stage):
    stage.play({"advocate": going_by("T2", "Wait."), "challenge": {"position": "Wait."}})
    result = await moot.challenge("Adopt?", thoughts=f"2999-01-10: {OLD}\n2026-09-01: {NEW}")
    assert (result.status, [each.outranked_by for each in result.thoughts]) == ("consensus", [[], []])
    assert "T1 is dated 2999-01-10, which is in the future, so it counts as undated." in result.warnings


@pytest.mark.parametrize(
    ("named", "ids"),
    [
        *((each, ["T1"]) for each in (["thought 1"], ["#1"], ["t01"], "Thought #1, of 2026")),
        ("1, 3", ["T1", "T3"]),
        ("the plan of 2026-03-01", []),
    ],
)
def test_a_contradiction_is_read_however_the_thought_is_named(named, ids):
    reply = Fields({"citations": [{"id": "T2", "contradicts": named}]})
    assert Citations().read(reply, Allowed(ids=["T1", "T2", "T3"]))[0].contradicts == ids


async def test_it_stops_when_the_challenger_goes_back_to_a_course(stage):
    stage.play({"challenge": [{"position": each} for each in ["Adopt.", "Build."] * 3]})
    result = await moot.challenge("Adopt?", thoughts=NEW, rounds=6)
    assert (len(result.exchanges), result.stop_reason) == (3, endings.RETURNED)


def every_report(result):
    dossier = dossier_of(open_runs(), result.id)
    return {"mcp": of_result(result).text} | {
        name: FORMATS[name].render(dossier) for name in ("md", "adr", "html")
    }


async def test_every_report_shows_a_newer_thought_that_points_the_other_way(stage):
    stage.play(
        {
            "advocate": going_by("T1", ADOPT["position"], None),
            "challenge": ADOPT | {"reasoning": "It is ripe."},
        }
    )
    reports = every_report(await moot.challenge("Adopt?", thoughts=JANUARY_AND_SEPTEMBER))
    for name, report in reports.items():
        assert NEW in report and endings.AGREED not in report, name
    assert reports["adr"].count("It is ripe.") == reports["md"].count("2026-09-01") == 1


async def test_no_report_says_that_part_of_a_run_is_missing_when_a_quote_is(stage):
    stage.play({"advocate": ADOPT | {"citations": []}, "challenge": ADOPT})
    for name, report in every_report(await moot.challenge("Adopt?", thoughts=NEW)).items():
        assert endings.UNQUOTED in report and "is missing" not in report, name


async def test_an_unchecked_reading_is_not_given_as_what_the_thoughts_say(stage):
    stage.play({"advocate": {"position": "Wait.", "citations": []}, "challenge": ADOPT})
    report = render_result(await moot.challenge("Adopt?", thoughts=NEW, rounds=1))
    assert "**The advocate reads your thoughts as:** Wait." in report
