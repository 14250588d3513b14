"""Which files are documents, and how bad ones are refused."""

import subprocess
import sys

import pytest

from moot.evidence.formats import Extracted, extract, is_document
from moot.records.errors import UsageError
from moot.support.decoding import NotText
from tests.support.documents import edited, saved, zipped

READABLE = [
    "contract.docx",
    "contract.odt",
    "accepted.rtf",
    "budget.xlsx",
    "budget.xls",
    "budget.ods",
    "pitch.pptx",
    "pitch.odp",
]


def refusal(data, name):
    with pytest.raises(UsageError) as raised:
        extract(data, name)
    assert not isinstance(raised.value, NotText), "it would be set aside as a mere binary"
    return str(raised.value)


@pytest.mark.parametrize("name", READABLE)
@pytest.mark.parametrize("called", ["stdin", "wrong.pdf", "wrong.txt"])
def test_content_decides_where_the_name_is_missing_or_wrong(name, called):
    assert extract(saved(name), called, as_source=True).text == extract(saved(name), name).text != ""


@pytest.mark.parametrize("name", READABLE)
def test_half_a_document_is_damaged(name):
    assert refusal(saved(name)[: len(saved(name)) // 2], name).startswith(f"{name} is damaged")


def test_a_sheet_that_ends_early_is_damaged():
    cut = edited("budget.xlsx", ("xl/worksheets/sheet1.xml", "</worksheet>", ""))
    assert refusal(cut, "budget.xlsx").startswith("budget.xlsx is damaged")


def test_half_a_document_is_damaged_without_its_name_too():
    assert refusal(saved("contract.docx")[:6000], "stdin").startswith("stdin is damaged")


@pytest.mark.parametrize("name", ["locked.xlsx", "locked.xls", "locked.ods"])
def test_an_encrypted_document_asks_for_a_copy_with_no_password(name):
    assert refusal(saved(name), "upload").startswith("upload is encrypted. Save a copy with no password")


def test_known_formats_that_are_not_read_name_one_that_is():
    stream = "__substg1.0_0037001F".encode("utf-16-le")
    assert "Save it as .eml" in refusal(saved("budget.xls")[:512] + stream, "upload")
    assert "Save it as .docx, .xlsx or .pptx" in refusal(zipped({"Index/Document.iwa": "x"}), "talk.key")
    assert "Save it as PDF" in refusal(zipped({"visio/document.xml": "<a/>"}), "plan.vsdx")


def test_a_pointer_to_a_document_does_not_pass_for_it():
    pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"
    assert "git lfs pull" in refusal(pointer, "contract.docx")


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (zipped({"a.txt": "a"}), "sources.zip"),
        (b"\x89PNG\r\n\x1a\n\0\0", "logo.png"),
        (b"\x03Ann\0\0\0\x01\x02\0\x03\xff" * 9, "docs/~$contract.docx"),
    ],
    ids=["archive", "picture", "lock file"],
)
def test_other_binaries_are_not_text(data, name):
    assert not is_document(data, name)
    with pytest.raises(NotText):
        extract(data, name)


@pytest.mark.parametrize("name", ["plan.md", "export.xls", "Point.msg", "readme.doc"])
def test_plain_text_is_its_own_text_whatever_it_is_called(name):
    assert extract(b"a\tb\r\n", name) == Extracted("a\tb\n", [], None, [], converted=False)


@pytest.mark.parametrize(
    ("name", "part", "size", "limit"),
    [
        ("budget.xlsx", "xl/worksheets/sheet1.xml", 200_000_001, "over 200 MB"),
        ("contract.docx", "word/document.xml", 30_000_001, "over 30 MB of text and markup"),
        ("contract.docx", "_rels/.rels", 30_000_001, "over 30 MB of text and markup"),
        ("budget.xlsx", "xl/worksheets/sheet1.xml", 30_000_001, "over 30 MB of text and markup"),
    ],
)
def test_a_file_that_unpacks_past_a_limit_is_refused(name, part, size, limit):
    assert limit in refusal(edited(name, added={part: b" " * size}), name)


def test_a_document_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "private.txt").write_text("opensesame")
    doctype = f'?><!DOCTYPE a [<!ENTITY x SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    strings = "xl/sharedStrings.xml"
    budget = extract(edited("budget.xlsx", (strings, "?>", doctype), (strings, "Acme", "Acme&x;")), "b.xlsx")
    assert "Acme" in budget.text and "opensesame" not in budget.text


def test_plain_text_loads_no_library_for_documents():
    code = "import sys, moot.evidence.formats as f; f.extract(b'a', 'a.md'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "moot.evidence.formats" in loaded
    assert not loaded & {"anydoc", "bs4", "lxml", "markdownify", "openpyxl", "pypdf", "xlrd"}
