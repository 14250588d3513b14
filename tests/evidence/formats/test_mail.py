from email.message import EmailMessage

import pytest

from moot.evidence.formats import Extracted, extract
from moot.records.errors import UsageError
from tests.support.documents import found, saved


def message(body="Please sign today.", **options):
    mail = EmailMessage()
    mail["From"], mail["To"], mail["Subject"] = "Zoë <zoe@example.com>", "al@example.com", "Vertrag für Sie"
    mail["Received"] = "by relay.example.com"
    mail.set_content(body, **options)
    return mail


def attach(mail, data, filename):
    mail.add_attachment(data, "application", "octet-stream", filename=filename)
    return mail


def read(mail):
    return extract(mail.as_bytes(), "offer.eml")


@pytest.mark.parametrize("name", ["offer.eml", "stdin", "offer.txt"])
@pytest.mark.parametrize(
    "saving",
    [
        bytes,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"\xef\xbb\xbf" + data,
    ],
    ids=["LF", "CRLF", "UTF-16", "BOM"],
)
def test_headers_and_body_are_decoded(name, saving):
    mail = extract(saving(message("Grüße, 5 €", charset="cp1252", cte="base64").as_bytes()), name)
    assert mail.text == (
        "[headers]\nFrom: Zoë <zoe@example.com>\nTo: al@example.com\nSubject: Vertrag für Sie\n"
        "[body]\nGrüße, 5 €\n"
    )
    assert (mail.converted, mail.unseen) == (True, None)


def test_the_html_body_is_preferred_unless_it_has_no_words():
    rich, bare = message("Fee 90 120"), message("Fee 90 120")
    rich.add_alternative('<p>Fee <s>90</s> 120<img src="cid:logo">', subtype="html")
    rich.get_payload(1).add_related(b"\x89PNG", "image", "png", cid="<logo>")
    bare.add_alternative('<img src="cid:logo">', subtype="html")
    assert found(read(rich), "Fee") == ("body", "Fee [struck out: 90] 120[picture]")
    assert read(rich).unseen is None
    assert found(read(bare), "Fee") == ("body", "Fee 90 120")


def test_attachments_are_read_with_their_own_places():
    mail = attach(attach(message(), saved("budget.xlsx"), "budget.xlsx"), saved("contract.docx"), "c.docx")
    mail.add_attachment(message("The first offer."))
    mail = read(mail)
    assert found(mail, "Rebate")[0] == "attachment budget.xlsx, sheet Costs, row 5"
    assert found(mail, "renews")[0] == "attachment c.docx, Liability, paragraph 2"
    assert found(mail, "first offer")[0] == "attached message, body"
    assert (mail.unseen, mail.notes) == (None, ["offer.eml > c.docx: pictures are left out (1)."])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (saved("locked.xlsx"), "is encrypted"),
        (saved("contract.doc"), "Save it as"),
        (b"\x89PNG\0", "no text"),
    ],
    ids=["encrypted", "old", "picture"],
)
def test_an_attachment_that_cannot_be_read_is_unseen(data, cause):
    mail = read(attach(message(), data, "terms"))
    assert "Please sign today." in mail.text and "[attachment terms, not read]" in mail.text
    assert "its attachment terms is not read" in mail.unseen and cause in mail.unseen


def test_an_attached_file_of_secrets_is_withheld():
    mail = read(attach(message(), b"PLAIN=opensesame", ".env"))
    assert "opensesame" not in mail.text and "file of secrets" in mail.notes[0]


def test_a_message_that_is_cut_short_says_so():
    whole = attach(message(), b"line\n" * 99, "log.txt").as_bytes()
    assert "cut short" in extract(whole[:-200], "offer.eml").unseen


def test_attachments_are_limited_in_number_and_depth():
    many, nested = message(), message("The core.")
    for number in range(51):
        attach(many, b"text", f"{number}.txt")
    for _ in range(4):
        nested = attach(message(), nested.as_bytes(), "inner.eml")
    assert "only its first 50 attachments" in read(many).unseen
    assert "inside over 3 e-mails" in read(nested).unseen


def test_an_encrypted_message_is_refused():
    with pytest.raises(UsageError, match="is encrypted"):
        read(message(b"0\x80", maintype="application", subtype="pkcs7-mime"))


@pytest.mark.parametrize(
    "text",
    [
        "From: me\nTo: you\nSubject: A draft\n\nHello.\n",
        "From 1a2b Mon Sep 17 00:00:00 2001\nFrom: me\nMIME-Version: 1.0\n\n--- a/x\n+++ b/x\n",
    ],
    ids=["draft", "patch"],
)
def test_text_that_only_resembles_mail_stays_text(text):
    assert extract(text.encode(), "stdin") == Extracted(text)


def test_spaces_after_a_header_leave_no_attachment_encoded():
    data = attach(message(), saved("budget.xlsx"), "budget.xlsx").as_bytes().replace(b"\n", b" \n")
    assert "Hosting | $1,200.50" in extract(data.replace(b"\n \n", b"\n\n"), "offer.eml").text
