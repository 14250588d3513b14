"""A redraft takes the draft's place, so a part of one is refused."""

import pytest

from tests.support.replies import read, refusal

SECTIONS = [
    f"## Step {n}\n\nCheck valve {n}, note its pressure and sign the sheet before going on.\n"
    for n in range(12)
]
DRAFT = "\n".join(SECTIONS)
MEANT = "\n=== RESPONSES ===\nO1: fixed - cut\nSHORTENED: the task asks for one page"


def redraft(text, earlier=DRAFT):
    return read(text, "redraft", draft=earlier, ids=["O1"]).draft


@pytest.mark.parametrize(
    "placeholder",
    [
        *("[rest unchanged]", "[Rest of the document remains the same]", "(unchanged)", "[...]", "[…]"),
        *("# ... existing code ...", "// ... rest of the file", "<!-- remaining sections as before -->"),
        *(
            "/* unchanged */",
            "    # rest of the function unchanged",
            "... (other methods omitted for brevity)",
        ),
        *("*(Sections 3–12 unchanged)*", "All other sections remain unchanged.", "## Step 3 (no changes)"),
        *(
            "[Insert the original text here]",
            "Then sign. [The remaining steps are as before.]",
            "[same as above]",
        ),
        *("// existing imports", "[Previous content continues...]", "_The rest of the draft is unchanged._"),
    ],
)
def test_a_placeholder_is_refused_at_any_length_unless_the_draft_held_it(placeholder):
    text = f"{DRAFT}\n{placeholder}"
    for notes in ("", MEANT):
        assert "write the whole text" in str(refusal(text + notes, "redraft", draft=DRAFT))
    assert redraft(f"New.\n{text}", earlier=text) == f"New.\n{text}"


@pytest.mark.parametrize("remark", ["The others are unchanged.", "Everything else stays the same.", "..."])
def test_a_remark_in_place_of_dropped_sections_is_refused(remark):
    for kept in (1, 10):
        assert remark in str(refusal("\n".join([*SECTIONS[:kept], remark]), "redraft", draft=DRAFT))


@pytest.mark.parametrize(
    "notes",
    [
        "",
        "\n=== RESPONSES ===\nO1: fixed - the others are unchanged",
        "\n=== RESPONSES ===\nSHORTENED:",
        "\n=== RESPONSES ===\nSHORTENED: no",
        "\n=== RESPONSES ===\nSHORTENED: I show only the changed section",
    ],
)
def test_a_much_shorter_text_is_refused_and_told_how_to_mean_it(notes):
    assert "SHORTENED: <why>" in str(refusal("\n".join(SECTIONS[:7]) + notes, "redraft", draft=DRAFT))


@pytest.mark.parametrize(
    "notes", [MEANT, "\n=== RESPONSES ===\n**Shortened:** it repeated itself", "\nSHORTENED: ok"]
)
def test_a_text_may_be_shortened_on_purpose(notes):
    assert redraft(SECTIONS[0] + notes) == SECTIONS[0].strip()


@pytest.mark.parametrize(
    "line",
    [
        "The price rises to $12. Everything else stays the same.",
        "All other terms remain unchanged.",
        "| Price | $12 (unchanged) |",
        "## Existing code",
        "# keep the existing file if the write fails",
        "def close(self):\n    ...",
        "See [the rest of the guide](guide.md).",
        "Dear [customer name],",
    ],
)
def test_a_whole_text_may_use_such_words_itself(line):
    assert redraft(f"{DRAFT}\n{line}") == f"{DRAFT}\n{line}"


def test_a_tighter_text_and_a_short_rewrite_of_a_short_draft_are_whole():
    assert redraft(DRAFT.replace(" before going on", "")).endswith("sign the sheet.")
    removed = "\n=== RESPONSES ===\nO1: fixed - removed the last four steps"
    assert redraft("\n".join(SECTIONS[:8]) + removed).endswith(SECTIONS[7].strip())
    assert redraft("Closed Friday.", earlier="Please be advised that " * 20 + "we close.") == "Closed Friday."
    assert (
        redraft("Closed Friday.", earlier="Hello,\n\nPlease note that we close on Friday.")
        == "Closed Friday."
    )


@pytest.mark.parametrize(
    "ending",
    [
        *(
            "",
            "etc.",
            "[…Rest unverändert…]",
            "Would you like me to continue?",
            "(continued in next message)",
        ),
        *("*The later steps require no edits.*", "## Step 9\n\nCheck valve 9, note its"),
    ],
)
def test_a_redraft_that_stops_short_of_the_end_is_refused_in_any_words(ending):
    text = "\n".join([*SECTIONS[:9], ending])
    assert "lacks the part that began" in str(refusal(text, "redraft", draft=DRAFT))
    assert redraft(text + MEANT) == text.strip()


def test_a_cut_in_the_middle_is_an_edit_unless_an_aside_stands_for_it():
    cut = "\n".join(SECTIONS[:4] + SECTIONS[7:])
    assert redraft(cut) == cut.strip()
    owed = "\n".join([*SECTIONS[:4], "(pasos 4 a 6 sin cambios)", *SECTIONS[7:]])
    assert '"## Step 4"' in str(refusal(owed, "redraft", draft=DRAFT))
    assert '"## Step 0"' in str(refusal("\n".join(SECTIONS[3:]), "redraft", draft=DRAFT))


def test_an_ending_that_is_rewritten_or_moved_is_whole():
    tighter = "\n".join(
        [*SECTIONS[:9], "## Last steps\n\nDo the same for valves 9, 10 and 11, and sign for each."]
    )
    moved = "\n".join(SECTIONS[9:] + SECTIONS[:9])
    assert [redraft(tighter), redraft(moved)] == [tighter, moved.strip()]


@pytest.mark.parametrize(
    "talk",
    [
        "No changes needed.",
        "The draft is unchanged.",
        "O1: fixed - done",
        "I'm sorry, but I can't help with that.",
    ],
)
def test_talk_about_a_short_draft_does_not_take_its_place(talk):
    assert "holds no draft" in str(refusal(talk, "redraft", draft="Hi Bob,\n\nPlease pay by Friday."))
