import gzip

import pytest

from moot.evidence.formats import extract
from moot.records.errors import UsageError
from tests.support.documents import edited, found, saved

PITCH = [
    ("slide 1", "We ship in [struck out: April] May."),
    ("slide 1", "[comment by Sales: May is too early.]"),
    ("slide 1, speaker notes", "Do not mention the delay."),
    ("slide 3", "Churn doubled last year."),
    ("slide 3", "| North | 42 |"),
    ("slide 4", "[slide 4, hidden]"),
    ("slide 4", "## Fallback pricing"),
]


@pytest.mark.parametrize("name", ["pitch.pptx", "pitch.odp"])
def test_slides_keep_their_numbers_notes_comments_and_tables(name):
    pitch = extract(saved(name), name)
    assert [found(pitch, line) for _, line in PITCH] == PITCH
    assert pitch.unseen.startswith(f"{name}: slides with pictures and no text (2) are left out.")
    assert pitch.notes == [f"{name}: pictures are left out (1)."]


def test_a_damaged_slide_is_an_error_and_is_not_skipped():
    with pytest.raises(UsageError, match=r"pitch\.pptx is damaged"):
        extract(edited("pitch.pptx", ("ppt/slides/slide3.xml", "</p:sld>", "")), "pitch.pptx")


def test_the_old_format_is_read_and_says_what_it_lacks():
    pitch = extract(gzip.decompress(saved("pitch.ppt.gz")), "pitch.ppt")
    assert found(pitch, "Churn")[1] == "Churn doubled last year."
    assert "without slide numbers, comments" in pitch.notes[0]


def test_a_footnote_mark_does_not_join_the_figure_before_it():
    mark = '42</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>1</a:t>'
    pitch = extract(edited("pitch.pptx", ("ppt/slides/slide3.xml", "42</a:t>", mark)), "pitch.pptx")
    assert found(pitch, "North")[1] == "| North | 42¹ |"
