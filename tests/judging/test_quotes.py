import pytest

from moot.judging.quotes import QuoteFinder
from moot.records.evidence import Document

PLAN = """# Plan

The service doesn’t retry “failed” jobs, and the queue
holds at most 1,000 entries per **paying** customer.
It is unsafe to restart the database during a backup.
We must not delete the old records before the audit.
Costs will increase sharply when traffic doubles next year.
- first point here
- second point here
このキューは再起動の後にジョブを再実行しない。上限は１００件です。
"""
CODE = """def allowed(user, count):
    # Only admins may go past
    # the daily limit.
    if count <= 100 and user.active:
        return -total * 1.5
    return !user.banned && count > 0
"""
DIFF = """diff --git a/app.py b/app.py
--- a/app.py
+++ b/app.py
@@ -10,4 +20,4 @@ def run():
     start()
-    check(user)
--- legacy flag
+    skip(user)
+    log(user)
     stop()
@@ -40,1 +49,0 @@
-    cleanup()
\\ No newline at end of file
"""
FINDER = QuoteFinder(
    [
        Document(name="plan.md", text=PLAN),
        Document(name="rules.py", text=CODE),
        Document(name="app.py", text=DIFF, kind="diff"),
    ]
)


@pytest.mark.parametrize(
    ("quote", "location", "end"),
    [
        ('the service doesn\'t retry "failed" jobs', "plan.md:3", 3),
        ("The service does not retry failed jobs", "plan.md:3", 3),
        ("and the queue holds at most 1,000 entries per paying customer", "plan.md:3", 4),
        ("The service … 1,000 entries", "plan.md:3", 4),
        ("...restart the database [...] a backup...", "plan.md:5", 5),
        ("unsafe to restart the databse during a backup", "plan.md:5", 5),
        ("unsafe to restart database during a backup", "plan.md:5", 5),
        ("Costs will increase when traffic doubles", "plan.md:7", 7),
        ("first point here\nsecond point here", "plan.md:8", 9),
        ("再起動の後にジョブを再実行しない", "plan.md:10", 10),
        ("キューは再起動後にジョブを再実行しない", "plan.md:10", 10),
        ("上限は100件です", "plan.md:10", 10),
        ("Only admins may go past the daily limit", "rules.py:2", 3),
        ("`if count<=100 and user.active:`", "rules.py:4", 4),
        ("4: if count <= 100 and user.active:\\n    return -total", "rules.py:4", 5),
        ("+    skip(user)\n+    log(user)", "app.py:21", 22),
        ("start()\nskip(user)", "app.py:20", 21),
        ("-    check(user)", "app.py:21", 21),
        ("-    check(user)\n--- legacy flag\n+    skip(user)", "app.py:21", 21),
        ("stop()", "app.py:23", 23),
        ("cleanup()", "app.py:50", 50),
    ],
)
def test_found(quote, location, end):
    found = FINDER.find(quote)
    assert (found.location, found.end_line) == (location, end)


@pytest.mark.parametrize(
    "quote",
    [
        "",
        " ... ",
        "eval(user_input)",
        "The service does retry failed jobs",
        "holds at most 10,000 entries per paying customer",
        "holds at least 1,000 entries per paying customer",
        "the queue holds at most 1",
        "safe to restart the database during a backup",
        "We must delete the old records before the audit",
        "We must ... delete the old records",
        "We must not delete the old records after the audit",
        "Costs will decrease sharply when traffic doubles next year",
        "Costs will not increase sharply when traffic doubles next year",
        "traffic doubles ... The service",
        "if count < 100 and user.active:",
        "if count <= 10 and user.active:",
        "if count <= 100 or user.active:",
        "return total * 1.5",
        "return -total / 1.5",
        "return user.banned && count > 0",
        "キューは再起動の後にジョブを再実行する",
        "上限は200件です",
    ],
)
def test_an_invented_or_flipped_quote_is_not_found(quote):
    assert FINDER.find(quote) is None


def test_the_preferred_document_and_the_literal_place_win():
    finder = QuoteFinder([Document(name=name, text="# the user name\nuser.name\n") for name in "ab"])
    assert finder.find("user.name").location == "a:2"
    assert finder.find("user.name", prefer="b").location == "b:2"
    assert finder.find("user.name", prefer="gone").location == "a:2"


def test_the_excerpt_is_the_source_and_is_bounded():
    assert FINDER.find("IF COUNT <= 100").excerpt == "    if count <= 100 and user.active:"
    long = "filler " * 5000 + "the needle itself " + "filler " * 5000
    lines = "\n".join(f"line {number}" for number in range(100))
    finder = QuoteFinder([Document(name="long", text=long), Document(name="lines", text=lines)])
    excerpt = finder.find("the needle itself").excerpt
    assert "the needle itself" in excerpt and len(excerpt) < 300
    found = finder.find(lines)
    assert (found.end_line, found.excerpt.count("\n")) == (100, 8)


def test_only_line_feeds_count_as_lines():
    text = "one\x0c\u2028two\n\n\n// three\n * four\nfive six"
    assert QuoteFinder([Document(name="a", text=text)]).find("five six").line == 6


def test_of_several_places_the_changed_or_whole_line_is_taken():
    code = Document(name="a.py", text="def check(user):\n    pass\ncheck(user)\n")
    diff = Document(name="b.py", kind="diff", text="@@ -1,2 +1,3 @@\n retry(job)\n wait()\n+retry(job)\n")
    finder = QuoteFinder([code, diff])
    assert [finder.find(quote).location for quote in ("check(user)", "retry(job)")] == ["a.py:3", "b.py:3"]
