"""Masking in diffs, where a change must show, and in drafts, where it must be undone."""

import difflib
import re

import pytest

from moot import UsageError
from moot.evidence.secrets import has_mark, mask_draft, mask_secrets, mask_versions

ONE, TWO, THREE = (f"hunter{number}" * 2 for number in (1, 2, 3))


def settings(**passwords):
    return "".join(f'{name}:\n  password: "{value}"\n' for name, value in passwords.items())


def changed(old, new):
    matcher = difflib.SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False)
    return [step for step in matcher.get_opcodes() if step[0] != "equal"]


@pytest.mark.parametrize(
    "new",
    [
        settings(dev=ONE, prod=TWO),
        settings(dev=ONE, prod=THREE),
        settings(dev=TWO, prod=ONE),
        settings(dev=TWO, prod=THREE),
        settings(ci=THREE, dev=ONE, prod=TWO),
        settings(prod=TWO),
        settings(dev="[masked]", prod=TWO),
        settings(dev="[masked-2]", prod="[masked]"),
        "",
    ],
)
def test_masked_versions_differ_exactly_where_the_real_ones_do(new):
    old = settings(dev=ONE, prod=TWO)
    masked = mask_versions(old, new)
    assert changed(*masked) == changed(old, new)
    assert "hunter" not in "".join(masked)


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("low_pass: {}", "0.25", "2500"),
        ("band_pass = {}", "440.0", "88000"),
        ("HIGH_PASS={}", "1200", "16000"),
        ("hashedPassword = {}", "sha256Hash", "md5Hash"),
        ("  stored_password = {}", "argon2Digest", "sha1Digest"),
        ("this.password = {};", "bcrypt12Hash", "crc32Sum"),
        ('"showPassword": "{}"', "Anzeigen", "Einblenden"),
        ("hide_password: {}", "Masquer", "cacher"),
        ("'forgotPassword' => '{}',", "Glemt", "Unohtuiko"),
    ],
)
def test_a_change_to_a_look_alike_is_shown_as_it_is(line, old, new):
    versions = line.format(old), line.format(new)
    assert mask_versions(*versions) == versions


def test_the_marks_of_a_change_say_nothing_of_the_values():
    expected = settings(dev="[masked]"), settings(dev="[masked-2]")
    assert mask_versions(settings(dev=ONE), settings(dev=TWO)) == expected
    assert mask_versions(settings(dev=THREE * 2), settings(dev=ONE)) == expected
    assert all(map(has_mark, expected)) and not has_mark("masked")


def test_a_key_that_loses_its_header_stays_masked_and_unchanged(private_key):
    headless = private_key.split("\n", 1)[1]
    old, new = mask_versions(private_key, headless)
    assert "Qk9E" not in old + new
    assert changed(old, new) == changed(private_key, headless)


def test_a_draft_gets_a_mark_for_each_value_and_the_values_back():
    text = settings(dev=ONE, prod=TWO, ci=ONE)
    draft = mask_draft(text)
    assert (draft.text, draft.count) == (settings(dev="[masked-1]", prod="[masked-2]", ci="[masked-1]"), 3)
    assert mask_secrets(draft.text) == (draft.text, 0)
    assert mask_draft(text).restore("[masked-2], then ([masked-1])") == f"{TWO}, then ({ONE})"
    assert "hunter" not in repr(draft)


def test_a_draft_keeps_marks_of_its_own(private_key):
    text = f"[masked] and [masked-1], <MASKED_2>\r\n{private_key}\r\n" + settings(dev="a\\1\\2b" + ONE)
    draft = mask_draft(text)
    assert "Qk9E" not in draft.text and ONE not in draft.text
    assert draft.text.count("\n") == text.count("\n")
    assert draft.restore(draft.text + "We masked 3 values.") == text + "We masked 3 values."
    assert draft.dropped(draft.text) == []


@pytest.mark.parametrize(
    "mark",
    [
        "[MASKED-1]",
        "[masked 1]",
        "masked-1",
        "[masked-1",
        "<masked_1>",
        "[masked-7]",
        "[masked]",
        "[masked-N]",
    ],
)
def test_a_mangled_or_invented_mark_is_refused_by_name(mark):
    draft = mask_draft(settings(dev=ONE))
    with pytest.raises(UsageError, match=re.escape(mark)) as refusal:
        draft.restore(draft.text + settings(prod=mark))
    assert ONE not in str(refusal.value)


def test_a_mark_that_was_removed_is_reported():
    draft = mask_draft(settings(dev=ONE, prod=TWO))
    revised = settings(dev="[masked-1]")
    assert draft.dropped(revised) == ["[masked-2]"]
    assert draft.restore(revised) == settings(dev=ONE)


def test_a_draft_without_secrets_may_come_to_speak_of_marks():
    assert mask_draft("Describe masking.").restore("It writes [masked-1].") == "It writes [masked-1]."
