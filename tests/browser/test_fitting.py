"""What a chat site is sent of a prompt that is too long. No browser is needed."""

from dataclasses import replace

import pytest

import moot
from moot.engine.fitting import Block, Prompt, fit, never_fits, output_limit
from moot.engine.ports import Request
from moot.records.errors import SeatError
from moot.records.text import fence
from moot.seats.browser import describe
from moot.seats.browser.messages import blocks_of, compose
from moot.seats.browser.sites import load_site
from moot.settings import SeatConfig, Settings


def traits_of(**config):
    return describe(SeatConfig(model="web:chatgpt", **config), Settings.load())


def prompt_with(evidence):
    return Prompt(system="The rules.", question="Which?", evidence=(Block("big.txt", fence(evidence)),))


def fitted(prompt):
    traits = traits_of()
    context = traits.context_tokens
    return fit(prompt.for_seat(traits), context - output_limit(traits.output_tokens, context))


@pytest.mark.parametrize("line", ["A line of evidence.\n", "一行证据。\n", "😀 and no line's end "])
def test_evidence_is_cut_once_and_sent_once(line):
    site, known, counts = load_site("chatgpt", Settings.load()), set(), []
    opening = prompt_with(line * (105_000 // len(line)))
    for task, history in [
        ("Answer.", ()),
        ("Critique. " * 500, ()),
        ("Conclude. " * 300, ("Round. " * 300,)),
    ]:
        prompt = fitted(replace(opening, task=task, history=history))
        assert (prompt.unseen, prompt.history) == (("big.txt",), history)
        request = Request(system=prompt.system, stable=prompt.stable, rest=(*history, task))
        counts.append(len(compose(request, known, site)))
        known.update(blocks_of(request))
    assert counts == [11, 1, 1]


@pytest.mark.parametrize(
    ("evidence", "config", "fits"),
    [
        ("证" * 100_000, {}, True),
        ("я" * 100_000, {}, True),
        ("😀" * 50_000, {}, True),
        ("😀" * 53_000, {}, False),
        ("证" * 39_000, {"context_tokens": 32_000}, False),
    ],
    ids=["chinese", "russian", "emoji", "more emoji", "a model's limit"],
)
def test_characters_are_counted_as_the_site_counts_them(evidence, config, fits):
    assert never_fits(prompt_with(evidence), traits_of(**config)) == (() if fits else ("big.txt",))


def test_long_replies_lose_their_middles_and_cost_no_evidence():
    long = [f"Position: {n}\n```\ncode\n```\n{'Because. ' * 7000}\nCondition: {n}" for n in range(2)]
    task = "\n\n".join(["# Your turn", *map(fence, [*long, "A short one."]), "Reply with JSON."])
    prompt = fitted(replace(prompt_with("证" * 100_000), task=task))
    assert prompt.task_cut and not prompt.unseen and "partial" in prompt.warnings[0]
    assert 104_000 < len(prompt.task) < 104_220 and prompt.task.count("was cut to fit") == 2
    for kept in (
        "````\nPosition: 0",
        "Condition: 0\n````",
        "Condition: 1\n````",
        "A short one.",
        "with JSON.",
    ):
        assert kept in prompt.task


async def test_a_context_that_is_too_long_is_cut_once_and_that_is_foreseen():
    context = "".join(f"Line {n} of the context.\n" for n in range(4100))
    opening = replace(prompt_with("More. " * 500), question=f"Which?\n\n{fence(context)}")
    first, later = (fitted(replace(opening, task=task)) for task in ("Answer.", "Critique. " * 5000))
    assert first.stable == later.stable and (later.task_cut, later.unseen) == (True, ("big.txt",))
    assert "Line 0 " in first.question and "Line 4099 " in first.question and "big.txt" in first.stable[-1]
    request = Request(system=first.system, stable=first.stable, rest=(first.task,))
    assert len(compose(request, (), load_site("chatgpt", Settings.load()))) == 11

    plan = await moot.debate("Which?", context=context, models=["web:chatgpt", "web:gemini"], dry_run=True)
    assert any("the context is too long for chatgpt, and" in warning for warning in plan.warnings)


def test_a_draft_is_refused_rather_than_cut():
    draft = "A line of the draft.\n" * 6000
    with pytest.raises(SeatError, match="task alone"):
        fitted(replace(prompt_with(""), task=fence(draft.removesuffix("\n")), draft=draft))


async def test_a_dry_run_counts_a_drafts_characters_and_not_its_bytes():
    """Each of the two revisions is sent the draft of 12,000 characters, in two messages of 9,800."""
    for draft in ("数据库容易运行啊。\n" * 1200, "A line of text\n" * 800):
        plan = await moot.refine("Fix it", draft=draft, models=["web:chatgpt", "web:gemini"], dry_run=True)
        assert [each.messages for each in plan.seats] == [4, 3]
