"""A finished run from 0.1.0 is worded as that release worded it."""

import json
import shutil

from moot.report.dossier import dossier_of
from moot.report.exports import FORMATS
from tests.release.make_store import STORES
from tests.support.decisions import open_runs


def test_a_review_gains_no_title_basis_or_decision(home):
    home.mkdir()
    shutil.copy(STORES / "0.1.0.db", home / "moot.db")
    listed = json.loads((STORES / "0.1.0.json").read_text())["list"]
    record = dossier_of(open_runs(), next(run["id"] for run in listed if run["kind"] == "review"))
    markdown, adr, page, sarif = (FORMATS[name].render(record) for name in ("md", "adr", "html", "sarif"))

    assert "**O1, high, open** at mean.py:2 (a): It divides by zero.\n" in markdown
    assert "\n- b agrees: I confirm it.\n" in markdown
    assert "* Bad, because: O1 (high): It divides by zero.\n" in adr
    assert all(words in page for words in ("0 of 1 refuted", "O1 holds:", 'class="gutter">2<'))
    [finding] = json.loads(sarif)["runs"][0]["results"]
    assert finding["message"] == {"text": "It divides by zero."}
    assert finding["locations"][0]["physicalLocation"]["region"] == {"startLine": 2}
    assert finding["partialFingerprints"] == {
        "primaryLocationLineHash": "30d9128bc2562348:1",
        "mootQuote/v1": "30d9128bc25623484ca793f0db7c2e78e761c3b8e1c6c6ef46425f0083105d76",
    }
    assert not any("unverified" in text or "Basis" in text for text in (markdown, adr, page, sarif))


def test_a_refinement_gains_no_section_or_label(home):
    home.mkdir()
    shutil.copy(STORES / "0.1.0.db", home / "moot.db")
    listed = json.loads((STORES / "0.1.0.json").read_text())["list"]
    record = dossier_of(open_runs(), next(run["id"] for run in listed if run["kind"] == "refine"))
    markdown, adr, page = (FORMATS[name].render(record) for name in ("md", "adr", "html"))

    assert all(f"```markdown\n{record.result.conclusion}\n```" in text for text in (markdown, adr))
    assert not any("Change from your" in text for text in (markdown, adr, page))
