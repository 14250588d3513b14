"""Which documents share a part, where a large one is cut, and what the map and the groups show."""

import difflib
from dataclasses import replace
from random import Random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from moot.engine.outline import outline_of
from moot.engine.ports import Traits
from moot.engine.prompts import Prompts
from moot.engine.related import bundles_of
from moot.engine.splitting import MOST_BYTES, split_of
from moot.judging.pieces import pieces_of, size_of
from moot.judging.quotes.sources import Source
from moot.protocols.grouping import by_file
from moot.protocols.review.across_parts import Likeness
from moot.protocols.review.asks import inspections
from moot.protocols.scoring import transcript_of
from moot.records.brief import Brief, Member
from moot.records.errors import UsageError
from moot.records.evidence import Document, Evidence, RuleScope
from moot.records.objections import Objection
from moot.records.places import named_place

SEAT = Traits(name="a", provider="p", model="a", family="a")


def split(documents, seat=SEAT, **fields):
    members, evidence = [Member(name="a", spec="a")], Evidence(documents=documents)
    brief = Brief(id="1", kind="review", question="Review", members=members, evidence=evidence, **fields)
    return replace(brief, split=split_of(brief, {"a": seat}, Prompts(brief)))


def files(number, lines):
    text = "".join(f"value_{at:04} = 12345\n" for at in range(1, lines + 1))
    return [Document(name=f"pkg{at // 50}/sub{at // 10}/m{at}.py", text=text) for at in range(number)]


def objection(id, **fields):
    return Objection(**{"id": id, "by": "a", "against": None, "severity": "high", "text": "Wrong."} | fields)


@pytest.mark.parametrize(
    ("name", "text", "other"),
    [
        ("tests/test_cart.py", "", "src/cart.py"),
        ("tests/cart.spec.ts", "", "src/cart.ts"),
        ("test/CartTest.java", "", "src/Cart.java"),
        ("web/view.py", "+from shop.cart import total\n", "shop/cart.py"),
        ("web/view.py", "import shop\n", "shop/__init__.py"),
        ("web/view.ts", "import { total } from '../shop/cart';\n", "shop/cart.ts"),
        ("web/view.js", "const total = require('../shop/cart');\n", "shop/cart/index.js"),
        ("web/view.c", '#include "cart.h"\n', "shop/cart.h"),
        ("web/view.rs", "use crate::shop::cart::Total;\n", "shop/cart.rs"),
        ("web/view.py", "", "web/zebra.py"),
    ],
)
def test_related_files_share_a_part(name, text, other):
    texts = {"aaa/first.py": "", name: text, "tools/between.py": "", other: ""}
    documents = [Document(name=name, text=text) for name, text in texts.items()]
    assert {name, other} in map(set, bundles_of(documents, dict.fromkeys(texts, 1), 2))


def numbered(text):
    source = Source.of(Document(name="x", text=text.removesuffix("\n"), kind="diff"))
    return [
        (row.line, line) for row, line in zip(source.diff, source.lines, strict=True) if row.marker != "@"
    ]


@settings(max_examples=25)
@example(Random(13817), 900)  # Its last piece only removes lines.
@given(st.randoms(use_true_random=True), st.integers(900, 4000))
def test_the_pieces_of_a_diff_hold_every_line_under_its_own_number(random, room):
    old = [f"証 line {at}\n" if at % 9 else "\n" for at in range(200)]
    rate = random.random()
    new = [
        each
        for line in old
        for each in ([line], [], [line, "++ new\n"])[(random.random() < rate) * random.randint(1, 2)]
    ]
    text = "diff --git a/x b/x\n" + "".join(difflib.unified_diff(old, new, "a/x", "b/x"))
    document = Document(name="x", text=text, kind="diff")
    pieces = pieces_of(document, room)
    assert "".join(text[each.start : each.end] for each in pieces) == text
    assert [row for each in pieces for row in numbered(each.of(text))] == numbered(text)
    assert max(size_of(each, document) for each in pieces) <= room


@pytest.mark.parametrize("text", ["😀" * 3000, "a\n" + "b" * 9000 + "\nc", "\n" * 9000])
def test_any_text_is_cut_to_fit_and_nothing_is_lost(text):
    document = Document(name="x.txt", text=text)
    pieces = pieces_of(document, 2000)
    assert "".join(each.of(text) for each in pieces) == text
    assert max(size_of(each, document) for each in pieces) <= 2000


def test_a_piece_of_a_converted_file_goes_by_its_places():
    places = [named_place(1 + 10 * at, f"slide {at + 1}") for at in range(9)]
    document = Document(name="x.pptx", text="Twenty letters here\n" * 90, places=places)
    assert [each.span for each in pieces_of(document, 1400)] == ["slide 1 to slide 5", "slide 5 to slide 9"]


@pytest.mark.parametrize("context", [None, 2_000_000])
def test_a_context_that_is_unknown_or_huge_has_a_limit_too(context):
    seat = replace(SEAT, context_tokens=context)
    assert split(files(10, 1000), seat).split is None
    assert (len((parts := split(files(20, 1000), seat).split).parts), parts.room) == (2, MOST_BYTES)


@pytest.mark.parametrize(
    "seat",
    [
        replace(SEAT, context_tokens=4096, output_tokens=400, embedded=True, looks_up=False),
        replace(SEAT, context_tokens=12_000),
        replace(SEAT, context_tokens=20_000, chats=True),
    ],
)
def test_every_part_fits_with_its_map_and_its_task(seat):
    brief = split([*files(300, 10), replace(files(1, 3000)[0], name="big.py")], seat)
    prompts, asks = Prompts(brief), list(inspections(transcript_of(brief)))
    tokens = seat.context_tokens - min(seat.output_tokens, seat.context_tokens // 2)
    assert len(asks) > 3
    assert not any(prompts.build(ask, compact=seat.embedded).for_seat(seat).exceeds(tokens) for ask in asks)
    assert len(outline_of(brief)) <= brief.split.room // 10


def test_a_part_keeps_room_only_for_the_house_rules_of_its_own_files():
    documents, seat = files(80, 100), replace(SEAT, context_tokens=32_000)
    rules = [
        Document(
            name=f"{folder}AGENTS.md",
            text="Never charge twice.\n" * 500,
            role="reference",
            rules=RuleScope(
                path=f"{folder}AGENTS.md",
                folders=[folder],
                files=[each.name for each in documents if each.name.startswith(folder)],
            ),
        )
        for folder in sorted({each.name.rpartition("/")[0] + "/" for each in documents})
    ]
    brief = split([*documents, *rules], seat)
    assert len(brief.split.parts) == len(rules) == 8

    spread = [objection(f"O{at}", against=each.name) for at, each in enumerate(documents[::10])]
    for shows in (*brief.split.parts, *(group.shows for group in by_file(brief, spread))):
        evidence = Prompts(brief).opening(compact=False, shows=shows).evidence
        assert sum(len(block.text) for block in evidence) < brief.split.room + 10_500


def test_too_many_parts_are_refused_with_the_cure():
    with pytest.raises(UsageError, match=r"limit of 500 parts.*--exclude"):
        split(files(600, 200), replace(SEAT, context_tokens=12_000))


def test_unchanged_files_are_only_on_the_map():
    documents = files(3, 5)
    brief = split(documents, unchanged=[each.name for each in documents[1:]])
    (ask,) = inspections(transcript_of(brief))
    prompt = Prompts(brief).build(ask, compact=False)
    assert [each.name for each in prompt.evidence] == ["pkg0/sub0/m0.py"]
    assert "pkg0/sub0/m2.py: 5 lines; as at the last review" in prompt.question
    assert not list(inspections(transcript_of(split(documents, unchanged=[each.name for each in documents]))))


def test_objections_are_grouped_with_only_their_own_files():
    big, *small = replace(files(1, 3000)[0], name="big.py"), *files(30, 50)
    brief = split([big, *small], replace(SEAT, context_tokens=16_000))
    objections = [
        objection("O1", against=small[20].name),
        objection("O2", against="big.py", line=2900, excerpt="value_2900 = 12345"),
        objection("O3", against=small[1].name),
        objection("O4", against="gone.py"),
    ]
    groups = by_file(brief, objections)
    shown = [piece for group in groups for piece in group.shows]
    assert sorted(each.id for group in groups for each in group.objections) == ["O1", "O2", "O3", "O4"]
    assert [each.name for each in shown] == ["big.py", small[1].name, small[20].name]
    assert "value_2900" in shown[0].of(big.text) and len(shown[0].of(big.text)) < brief.split.room
    assert len({each.tag for each in groups}) == len(groups)


def test_of_many_objections_an_examiner_is_told_of_the_likest():
    others = [objection(f"O{at}", text=f"The handler number{at} leaks a socket.") for at in range(3, 300)]
    one, twin = (
        objection(id, text=f"The refund is {how} twice.") for id, how in (("O1", "paid"), ("O2", "sent"))
    )
    assert Likeness([one, *others, twin], 4000).others([one]) == [twin]
