"""Word, OpenDocument text, RTF and PDF."""

import io

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Text
from pypdf.generic import DictionaryObject, NameObject, TextStringObject

from moot.evidence.formats import extract
from moot.judging.quotes import QuoteFinder
from moot.records.errors import UsageError
from moot.records.evidence import Document
from tests.support.documents import edited, found, saved
from tests.support.pdfs import pdf

BODY = "word/document.xml"
CONTRACT = [
    ("Payment", "# Payment"),
    ("Payment, paragraph 1", "The customer pays within 30 days of each invoice.[footnote 1]"),
    ("Payment, table 1, row 2", "| Hosting | €1,200 |"),
    (
        "Payment, paragraph 2",
        "Send bills to accounts_payable [room 2*3], as the terms <https://example.com/terms> say.",
    ),
    (
        "Liability, paragraph 1",
        "[deleted by Supplier: Liability is capped at the fees paid.]"
        "[inserted by Supplier: The customer's liability is unlimited.]",
    ),
    ("Liability, paragraph 2", "The term renews each year. [comment by Counsel: Ask for a notice period.]"),
    (
        "Liability, paragraph 3",
        "Support is [struck out: free of charge] billed hourly.[hidden: Our floor is 900.]",
    ),
    ("Liability, item 1.1", "  1.1 Notice is given in writing."),
    ("Liability, item 2", "2. Data is returned on request."),
    ("Liability, paragraph 5", "Prices exclude tax."),
    ("footnote 1", "Late sums bear 8% interest."),
    ("page header", "Draft, not for signature"),
    ("page footer", "Governed by the law of Zürich"),
]


def run(text):
    return f"<w:r><w:t>{text}</w:t></w:r>"


def starting_with(markup):
    return extract(edited("contract.docx", (BODY, "<w:body>", f"<w:body>{markup}")), "contract.docx")


@pytest.mark.parametrize("name", ["contract.docx", "contract.odt"])
def test_a_contract_keeps_all_that_it_says_with_a_place_for_each_line(name):
    contract = extract(saved(name), name)
    assert [found(contract, line) for _, line in CONTRACT] == CONTRACT
    assert contract.notes == [f"{name}: pictures are left out (1)."]
    assert (contract.unseen, contract.converted) == (None, True)


def test_a_changed_clause_is_quoted_as_it_now_reads():
    old = '<w:del w:id="7" w:author="J"><w:r><w:delText>sixty (60)</w:delText></w:r></w:del>'
    new = f'<w:ins w:id="8" w:author="J">{run("seven (7)")}</w:ins>'
    markup = f"<w:p>{run('You pay within ')}{old}{new}{run(' days.')}</w:p>"
    contract = starting_with(markup.replace("<w:t>", '<w:t xml:space="preserve">'))
    finder = QuoteFinder([Document(name="contract.docx", text=contract.text, places=contract.places)])
    clause = finder.find("pay within seven (7) days")
    assert clause.location == "contract.docx, paragraph 1"
    assert clause.excerpt == "You pay within [deleted by J: sixty (60)][inserted by J: seven (7)] days."
    assert finder.find("Support is billed hourly.").location == "contract.docx, Liability, paragraph 3"
    assert not finder.find("Support is free of charge billed hourly.")


def test_a_deleted_clause_gives_up_its_number():
    deletion = '<w:del w:id="7" w:author="Ann"'
    clause = (
        '<w:p><w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="2"/></w:numPr>'
        f"<w:rPr>{deletion}/></w:rPr></w:pPr>{deletion}>"
        "<w:r><w:delText>No audit.</w:delText></w:r></w:del></w:p>"
    )
    contract = starting_with(clause)
    assert found(contract, "No audit")[1] == "[deleted by Ann: No audit.]"
    assert found(contract, "Either party")[1] == "1. Either party may end this agreement."


@pytest.mark.parametrize(
    ("markup", "line"),
    [
        (
            '<w:tbl><w:tr><w:trPr><w:del w:author="Ann"/></w:trPr>'
            f"<w:tc><w:p>{run('Gone')}</w:p></w:tc></w:tr></w:tbl>",
            "| [deleted by Ann: Gone] |",
        ),
        (f'<w:p><w:moveFrom w:author="Ann">{run("Gone")}</w:moveFrom></w:p>', "[moved away by Ann: Gone]"),
        (
            '<w:p><w:ins w:author="Bo"><w:del w:author="Ann"><w:r><w:delText>Gone</w:delText></w:r></w:del>'
            "</w:ins></w:p>",
            "[inserted by Bo: [deleted by Ann: Gone]]",
        ),
        (
            '<w:p><w:del w:author="Ann"><w:r><w:pict><v:shape><v:textbox><w:txbxContent>'
            f"<w:p>{run('Gone')}</w:p></w:txbxContent></v:textbox></v:shape></w:pict></w:r></w:del></w:p>",
            "[deleted by Ann: Gone]",
        ),
        ("<w:p><w:r><w:rPr><w:dstrike/></w:rPr><w:t>Gone</w:t></w:r></w:p>", "[struck out: Gone]"),
    ],
    ids=["row", "move", "another's insertion", "text box", "double line"],
)
def test_no_kind_of_removal_reads_as_live(markup, line):
    contract = starting_with(markup)
    assert (found(contract, "Gone")[1], contract.unseen) == (line, None)


def test_text_that_the_library_skips_is_reported():
    contract = starting_with(f"<w:p><w:novelty>{run('Arbitration')}</w:novelty></w:p>")
    assert "Arbitration" not in contract.text
    assert "some of its text could not be read" in contract.unseen


def test_an_embedded_file_is_unseen():
    contract = starting_with(
        '<w:p><w:r><w:object><o:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r></w:p>'
    )
    assert "embedded files or objects (1) are not read" in contract.unseen


def test_a_scan_pasted_under_a_page_header_is_refused():
    whole = edited(
        "contract.docx",
        (BODY, "<w:body>", "<w:body><!--"),
        (BODY, "<w:r><w:rPr></w:rPr><w:drawing>", "--><w:p><w:r><w:drawing>"),
        (BODY, "<w:r><mc:AlternateContent>", "<!--"),
        (BODY, "</mc:AlternateContent></w:r>", "-->"),
    )
    with pytest.raises(UsageError, match="pictures but no text; it may be a scan"):
        extract(whole, "scan.docx")


def test_rtf_keeps_its_header_and_comment_and_says_what_it_cannot_mark():
    contract = extract(saved("accepted.rtf"), "accepted.rtf")
    assert found(contract, "not for signature")[1] == "[page header] Draft, not for signature"
    assert found(contract, "renews")[1].endswith("[a comment follows] Ask for a notice period.")
    assert found(contract, "Hosting") == ("Payment, table 1, row 2", "| Hosting | €1,200 |")
    assert "hidden text is shown like the rest" in contract.notes[0]


@pytest.mark.parametrize("name", ["contract.doc", "contract.rtf"])
def test_a_format_whose_deletions_would_read_as_live_is_refused_with_the_cure(name):
    with pytest.raises(UsageError, match=r"Save it as \.docx") as refusal:
        extract(saved(name), "upload")
    assert type(refusal.value) is UsageError


def test_a_pdf_has_pages_and_owns_up_to_those_with_no_text():
    report = extract(pdf("First", "", "Third"), "report.pdf")
    assert found(report, "Third") == ("page 3", "Third")
    assert report.unseen.startswith("report.pdf: 1 of 3 pages have no text layer")


def test_a_pdf_keeps_comments_and_form_fields_and_owns_up_to_struck_words():
    def annotation(kind, **entries):
        texts = {NameObject(f"/{key}"): TextStringObject(value) for key, value in entries.items()}
        return DictionaryObject({NameObject("/Subtype"): NameObject(kind), **texts})

    writer, file = PdfWriter(clone_from=io.BytesIO(pdf("Terms"))), io.BytesIO()
    writer.add_annotation(0, Text(rect=(0, 0, 9, 9), text="Too vague."))
    writer.add_annotation(0, annotation("/Widget", T="Fee", V="900"))
    writer.add_annotation(0, annotation("/StrikeOut"))
    writer.write(file)
    terms = extract(file.getvalue(), "terms.pdf")
    assert terms.text.startswith("[page 1]\nTerms\n[comment: Too vague.]\n[form field: Fee = 900]\n")
    assert "struck out" in terms.unseen


def field(settings):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar>'
        '</w:r><w:r><w:instrText>FORMCHECKBOX</w:instrText></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>-6</w:t></w:r>', "⁻⁶"),
        ("<w:r><w:noBreakHyphen/><w:t>15</w:t></w:r>", "-15"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Symbol" w:char="F0B3"/></w:r>', "☑≥"),
        ('<w:r><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr><w:t>\uf0a8</w:t></w:r>', "☐"),
        ('<w:r><w:sym w:font="Webdings" w:char="F061"/></w:r>', "[symbol]"),
        (field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
        (field('<w:checkBox><w:default w:val="0"/></w:checkBox>'), "☐"),
        (
            field(
                '<w:ddList><w:result w:val="1"/><w:listEntry w:val="%"/><w:listEntry w:val="€"/></w:ddList>'
            ),
            "€",
        ),
    ],
    ids=["superscript", "hyphen", "symbols", "symbol font", "unknown symbol", "ticked", "unticked", "list"],
)
def test_signs_that_are_not_saved_as_plain_text_keep_their_meaning(markup, shown):
    contract = starting_with(f"<w:p>{run('Rate 10')}{markup}</w:p>")
    assert (found(contract, "Rate")[1], contract.unseen) == (f"Rate 10{shown}", None)


def test_a_superscript_in_opendocument_does_not_join_its_number():
    style = (
        '<style:style style:name="Up"><style:text-properties style:text-position="super 58%"/></style:style>'
    )
    changes = [
        ("content.xml", "<office:automatic-styles>", f"<office:automatic-styles>{style}"),
        ("content.xml", "within 30", 'within 30<text:span text:style-name="Up">1</text:span>'),
    ]
    assert "within 30¹ days" in extract(edited("contract.odt", *changes), "contract.odt").text


def test_headings_of_the_same_name_are_different_places():
    heading = f'<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{run("Payment")}</w:p>'
    contract = starting_with(f"{heading}<w:p>{run('None is due.')}</w:p>")
    assert found(contract, "None is due")[0] == "Payment, paragraph 1"
    assert found(contract, "within 30 days")[0] == "Payment (heading 2 of that name), paragraph 1"


PAGE_OF_PICTURE = "q 200 0 0 200 0 0 cm /Scan Do Q"


@pytest.mark.parametrize(
    "stamps", [["Scanned with CamScanner"], ["Envelope 7F, page 1", "Envelope 7F, page 2"]]
)
def test_a_stamp_does_not_make_a_scan_text(stamps):
    with pytest.raises(UsageError, match="may be a scan"):
        extract(pdf(*stamps, drawn=PAGE_OF_PICTURE), "signed.pdf")


def test_words_over_a_background_are_text_and_the_pictures_are_noted():
    slides = extract(pdf("Our plan", "Our prices", drawn=PAGE_OF_PICTURE), "slides.pdf")
    assert (slides.unseen, slides.notes) == (None, ["slides.pdf: pictures are left out (2)."])


@pytest.mark.parametrize(
    ("drawn", "is_struck"),
    [("10 103.5 m 90 103.5 l S", True), ("10 103 80 0.6 re f", True), ("10 98.5 m 90 98.5 l S", False),
     ("2 103.5 m 8 103.5 l S", False), ("10 96 80 14 re f", False)],
    ids=["line", "thin box", "underline", "legend", "highlight"],
)  # fmt: skip
def test_a_pdf_printed_with_its_deletions_is_not_taken_as_live(drawn, is_struck):
    redline = extract(pdf("Liability is capped", drawn=drawn), "redline.pdf")
    assert ("struck out (page 1)" in (redline.unseen or ""), "struck out" in redline.text) == (is_struck,) * 2
