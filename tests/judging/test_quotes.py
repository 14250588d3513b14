import json
import random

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
    assert finder.find("user.name").places == ("a:2", "b:2")
    assert finder.find("user.name", prefer="b").location == "b:2"
    assert finder.find("user.name", prefer="gone").location is None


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


def test_of_several_places_the_changed_or_whole_line_is_only_the_best_candidate():
    code = Document(name="a.py", text="def check(user):\n    pass\ncheck(user)\n")
    diff = Document(name="b.py", kind="diff", text="@@ -1,2 +1,3 @@\n retry(job)\n wait()\n+retry(job)\n")
    finder = QuoteFinder([code, diff])
    found = [finder.find(quote) for quote in ("check(user)", "retry(job)")]
    assert [(each.name, each.line, each.location) for each in found] == [("a.py", 3, None), ("b.py", 3, None)]
    assert finder.find("+retry(job)").location == "b.py:3"


AUTH = """import os


def login(user, token):
    session = open_session(user)
    audit("login", user.name)
    if not token.expired:
        session.extend(minutes=30)
    for i in range(limit):
        assert i <= n
    path = "C:\\\\users"  # never shared
    if user.is_admin:
        return True
    else:
        conn.close()
    codes = {
        410: "gone for good",
    }
    if token.matches(user):
        return True
    total = (price
        - discount_rate)
    return
"""
PATCH = """From 0123456789abcdef0123456789abcdef01234567 Mon Sep 17 00:00:00 2001
Subject: Loosen the limit on uploads

diff --git a/src/limits.py b/src/limits.py
index 83db48f..bf269f4 100644
--- a/src/limits.py
+++ b/src/limits.py
@@ -40,6 +40,6 @@ def check(upload):
     size = upload.size
-    if size <= LIMIT:
-        log(upload)
-        accept(upload)
+    if size < LIMIT * 2:
+        accept(upload)
+        notify(owner)
     return size
diff --git "a/caf\\303\\251.py" "b/caf\\303\\251.py"
--- "a/caf\\303\\251.py"
+++ "b/caf\\303\\251.py"
@@ -7,1 +7,2 @@
     return size
+brew(strength=3)
--- old/gone.c\t2024-01-01
+++ /dev/null
@@ -1,1 +0,0 @@
-free(buffer);
"""
SHEET = "| Item | Count | Cost |\n|---|---|---|\n| Widget | 100 | 250 |\n| Gadget | 1,200 | -35.5 |\n"
POLICY = """Backups run every night at two. They are kept in Frankfurt. Restores are tested each quarter.
Staff may
not, whatever their rank or their reasons,
export customer records.
Visitors must not
enter the server room.
`timeout` - defaults to 60
数据库在重启之后不会自动恢复未完成的任务。
"""
PROJECT = QuoteFinder(
    [
        Document(name="src/auth.py", text=AUTH),
        Document(name="stdin", text=PATCH),
        Document(name="costs.md", text=SHEET),
        Document(name="stock.csv", text='part,held,sold\nSprocket,300,450\n"Nut, brass","2,500",7\n'),
        Document(name="policy.txt", text=POLICY),
    ]
)
WRAPPINGS = [
    "```python\n{}\n```",
    "```{}```",
    "~~~\n{}\n~~~",
    "`{}`",
    "“{}”",
    "<code>{}</code>",
    "> {}",
    ">>> {}",
    "auth.py:8: {}",
    "auth.py:8:{}",
    "./src/auth.py:8:5: {}",
    "`auth.py:8`: `{}`",
    "**auth.py:8** {}",
    "[auth.py:8] {}",
    "auth.py#L8 {}",
    "In auth.py, line 8: {}",
    'File "auth.py", line 8\n{}',
    "auth.py: {}",
    "auth.py:8\n```py\n{}\n```",
    "```\n# src/auth.py\n{}\n```",
    '"auth.py:8: {}"',
    "Line 8: {}",
    "Lines 8-9: {}",
    "Line 8 of auth.py: {}",
    "(line 8) {}",
    "L8 {}",
    "Code: {}",
    "8: {}",
    "8 {}",
    "  8 | {}",
    "> 8 │ {}",
    "     8→{}",
    "8. {}",
    "+8: {}",
    "8 + {}",
    "  + {}",
    "{} (line 8)",
    "{} [auth.py:8]",
    "{} — line 8",
    "`{}` at line 8",
    "{}  # <-- bug",
    "{}  // BUG: far too long",
    "{} ← here",
    "{}\n^^^^^^^ here",
    "`{}` (far too long)",
    "{} (far too long)",
    "```diff\n+{}  # <-- bug\n```\n(line 8)",
]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_a_wrapping_is_forgiven_and_hides_no_change(wrapping):
    assert PROJECT.find(wrapping.format("session.extend(minutes=30)")).location == "src/auth.py:8"
    assert PROJECT.find(wrapping.format("session.extend(minutes=31)")) is None
    assert PROJECT.find(wrapping.format("return")) is None


@pytest.mark.parametrize(
    ("quote", "location", "end"),
    [
        ("session = open_session(user)\nif not token.expired:", "src/auth.py:5", 7),
        ('audit("login", user.name)\nsession.extend(minutes=30)', "src/auth.py:6", 8),
        ("def login(user, token):\n    # ...\n    conn.close()", "src/auth.py:4", 15),
        ("def login(user, token):\n    // ... rest of the checks\n    conn.close()", "src/auth.py:4", 15),
        ("def login(user, token):\n    /* snip */\n    conn.close()", "src/auth.py:4", 15),
        ("```py\ndef login(user, token):\n```\n\n```py\nconn.close()\n```", "src/auth.py:4", 15),
        ("5 session = open_session(user)\n7 if not token.expired:", "src/auth.py:5", 7),
        ("auth.py:5: session = open_session(user)\nauth.py:7: if not token.expired:", "src/auth.py:5", 7),
        ('path = "C:\\\\users"\nif user.is_admin:', "src/auth.py:11", 12),
        ("assert i \\u003c= n", "src/auth.py:10", 10),
        ("assert i &lt;= n", "src/auth.py:10", 10),
        ('open_session(user)\\r\\n\\taudit(\\"login\\", user.name)', "src/auth.py:5", 6),
        ("i <= n", "src/auth.py:10", 10),
        ("if size < LIMIT * 2:\n    accept(upload)", "src/limits.py:41", 42),
        ("size = upload.size\n+    if size < LIMIT * 2:", "src/limits.py:40", 41),
        ("-    if size <= LIMIT:\n+    if size < LIMIT * 2:", "src/limits.py:41", 41),
        ("+    if size < LIMIT * 2:\n-    if size <= LIMIT:", "src/limits.py:41", 41),
        ("@@ -40,6 +40,6 @@\n+        notify(owner)", "src/limits.py:43", 43),
        ("- if size <= LIMIT: + if size < LIMIT * 2:", "src/limits.py:41", 41),
        ("accept(upload)", "src/limits.py:42", 42),
        ("brew(strength=3)", "café.py:8", 8),
        ("free(buffer);", "old/gone.c:1", 1),
        ("Loosen the limit on uploads", "stdin:2", 2),
        ("Widget,100,250", "costs.md:3", 3),
        ("Widget / 100 / 250", "costs.md:3", 3),
        ("Gadget\t1,200\t-35.5", "costs.md:4", 4),
        ('Gadget,"1,200",-35.5', "costs.md:4", 4),
        ("Row 4: Gadget; 1,200; -35.5", "costs.md:4", 4),
        ("Item, Count, Cost\nGadget, 1,200, -35.5", "costs.md:1", 4),
        ("| Sprocket | 300 | 450 |", "stock.csv:2", 2),
        ("Nut, brass | 2,500 | 7", "stock.csv:3", 3),
        ("Backups run every night at two. Restores are tested each quarter.", "policy.txt:1", 1),
    ],
)
def test_found_as_models_write_it(quote, location, end):
    found = PROJECT.find(quote)
    assert (found.location, found.end_line, found.places) == (location, end, (location,))


@pytest.mark.parametrize("line", [None, 40])
def test_a_quote_from_a_hunks_header_is_placed_in_its_file_but_on_no_line(line):
    found = PROJECT.find("def check(upload):", line=line)
    assert (found.location, found.places) == ("src/limits.py", ("src/limits.py",))


@pytest.mark.parametrize(
    "quote",
    [
        "x",
        ")",
        "return",
        "});",
        "i < n",
        "session = open_session(user)\nif token.expired:",
        "if not token.expired:\nsession = open_session(user)",
        "session = open_session(user)\nsession.revoke()\nif not token.expired:",
        "Staff may\nexport customer records.",
        "Staff may ... export customer records.",
        "Visitors must\nenter the server room.",
        '404: "gone for good"',
        "total = (price\n+ discount_rate)",
        "-open_session(user)",
        'path = "C:\\\\users"  # always shared',
        "`timeout` - defaults to 30",
        "30 export customer records",
        "-    if size >= LIMIT:\n+    if size < LIMIT * 2:",
        "Widget, 100, 251",
        "Gadget, 200, -35.5",
        "Gadget - 1,200 - 35.5",
        "Widget, 1,200, -35.5",
        "Sprocket | 450 | 300",
        "数据库在重启之后会自动恢复未完成的任务",
    ],
)
def test_too_short_or_changed_is_not_found(quote):
    assert PROJECT.find(quote) is None


def test_a_piped_diff_keeps_its_name_and_can_be_asked_for_by_either():
    found = PROJECT.find("return size", prefer="b/src/limits.py")
    assert (found.name, found.path, found.line) == ("stdin", "src/limits.py", 44)
    assert PROJECT.find("return size", prefer="stdin").places == ("src/limits.py:44", "café.py:7")
    assert PROJECT.find(PATCH).name == "stdin"


def test_a_diff_shown_inside_a_document_is_placed_in_that_document():
    guide = Document(name="guide.md", text="Apply this:\n--- a/x.py\n+++ b/x.py\n@@ -9 +9 @@\n+start(now)\n")
    assert QuoteFinder([guide]).find("start(now)").location == "guide.md:5"


@pytest.mark.parametrize(
    ("quote", "line", "placed"),
    [
        ("return True", None, None),
        ("return True", 20, 20),
        ("return True", 22, 20),
        ("return True", 12, 13),
        ("return True", 16, None),
        ("return True", 17, None),
        ("return True", 60, None),
        ("auth.py:20: return True", None, 20),
        ("20 | return True", None, 20),
        ("return True (line 13)", None, 13),
        ("Line 13: return True", 20, None),
        ("return True (lines 13 and 20)", None, None),
    ],
)
def test_a_line_places_a_repeated_quote_only_where_it_singles_one_out(quote, line, placed):
    found = PROJECT.find(quote, line=line)
    if placed:
        assert (found.certain, found.line, found.location) == (True, placed, f"src/auth.py:{placed}")
    else:
        assert (found.certain, found.location) == (False, None)
        assert found.places == ("src/auth.py:13", "src/auth.py:20")


@pytest.mark.parametrize(
    ("prefer", "places"),
    [
        ("./lib/util.py", ("lib/util.py:1",)),
        ("b/lib/util.py", ("lib/util.py:1",)),
        ("lib\\util.py", ("lib/util.py:1",)),
        ("/home/me/lib/util.py", ("lib/util.py:1",)),
        ("main.py", ("app/main.py:1",)),
        ("util.py", ("app/util.py:1", "lib/util.py:1")),
        ("til.py", ("app/main.py:1", "app/util.py:1", "lib/util.py:1")),
    ],
)
def test_a_file_name_narrows_the_places(prefer, places):
    names = ("app/main.py", "app/util.py", "lib/util.py")
    finder = QuoteFinder([Document(name=name, text="close(handle)") for name in names])
    assert finder.find("close(handle)", prefer).places == places
    assert finder.find(f"{prefer}:1: close(handle)").places == places


def test_a_line_given_for_one_file_places_nothing_in_another():
    assert PROJECT.find("return True", prefer="policy.txt", line=20).location is None


def test_places_are_bounded_and_a_line_reaches_past_the_bound():
    finder = QuoteFinder([Document(name=name, text="return None\n" * 500) for name in "abcde"])
    found = finder.find("return None")
    assert (len(found.places), found.certain) == (20, False)
    assert finder.find("return None", "e", 444).location == "e:444"
    assert finder.find("return None", line=444).location is None


def test_a_place_in_a_converted_document_is_its_label():
    places = [(1, "sheet Costs, row 1"), (3, "sheet Costs, row 14"), (4, "sheet Costs, row 15")]
    found = QuoteFinder([Document(name="costs.xlsx", text=SHEET, places=places)]).find("Widget, 100, 250")
    assert (found.location, found.line) == ("costs.xlsx, sheet Costs, row 14", 3)


@pytest.mark.parametrize(
    ("quote", "distinctive"),
    [
        ("session.extend(minutes=30)", True),
        ("if not token.expired:\n    session.extend(minutes=30)", True),
        ("conn.close()", True),
        ("```python\nif user.is_admin:\n    return True\n```", True),
        ("Restores are tested each quarter.", True),
        ("Backups run every night at two", True),
        ("数据库在重启之后不会自动恢复未完成的任务", True),
        ("Gadget, 1,200, -35.5", True),
        ("return True", False),
        ("src/auth.py:13: return True  # <-- the administrator bypasses every check", False),
        ("else:", False),
        ("import os", False),
        ("open_session", False),
        ("They are kept in", False),
        ("Backups run ... night ... Frankfurt ... tested ... quarter", False),
        ("数据库", False),
        ("diff --git a/src/limits.py b/src/limits.py", False),
        ("--- a/src/limits.py\n+++ b/src/limits.py", False),
    ],
)
def test_distinctive(quote, distinctive):
    assert PROJECT.find(quote).distinctive is distinctive


def test_the_plain_search_takes_no_wrapping_off_and_guesses_as_old_reviews_did():
    def plainly(quote, prefer=None):
        found = PROJECT.find_plainly(quote, prefer)
        return found and (found.name, found.line, found.end_line)

    assert plainly("return True") == ("src/auth.py", 13, 13)
    assert plainly("return", "stdin") == ("stdin", 16, 16)
    assert plainly("brew(strength=3)") == ("stdin", 22, 22)
    assert plainly("auth.py:8: session.extend(minutes=30)") is None


def test_a_hostile_quote_is_given_up_on_and_costs_the_next_one_nothing():
    finder = QuoteFinder(
        [Document(name=str(number), text="go on\n" * 3000 + "halt(now)") for number in range(9)]
    )
    for quote in ("go on ... " * 1990 + "go off", "go on\n" * 3300 + "go off", "go on " * 4000):
        assert finder.find(quote) is None
    assert finder.find("```py\nhalt(now)\n```", "8").location == "8:3001"


def _program(chance):
    names = ["order", "basket", "coupon", "ledger", "parcel", "refund"]
    return [
        f"    if not {chance.choice(names)}.ready and {chance.choice(names)}.count <= {1000 + 7 * row}:"
        for row in range(40)
    ]


@pytest.mark.parametrize("seed", range(10))
def test_any_lines_in_any_wrapping_are_placed_and_any_change_of_meaning_is_not(seed):
    chance = random.Random(seed)
    lines = _program(chance)
    patch = "\n".join(["--- a/auth.py", "+++ b/auth.py", "@@ -0,0 +1,40 @@", *("+" + line for line in lines)])
    documents = [
        Document(name="auth.py", text="\n".join(lines)),
        Document(name="auth.py", text=patch, kind="diff"),
        Document(name="change.patch", text=patch),
    ]
    wrappings = [wrapping for wrapping in WRAPPINGS if "8" not in wrapping] + ["auth.py:1: {}", "{} (line 1)"]
    for finder in (QuoteFinder([document]) for document in documents):
        for _ in range(15):
            first = chance.randrange(30)
            rows = [first, *sorted(chance.sample(range(first + 1, first + 7), chance.randrange(3)))]
            wrapping, joint = chance.choice(wrappings), chance.choice(["\n", "\n...\n", "\n    # ...\n"])
            quoted = [lines[row].strip() for row in rows]
            changed, at = list(quoted), chance.randrange(len(rows))
            changed[at] = changed[at].replace(
                *chance.choice([("not ", ""), ("<=", "<"), (" 1", " 2"), (" and", " or")])
            )
            true, false = (wrapping.format(joint.join(each)) for each in (quoted, changed))
            if chance.random() < 0.3:
                true, false = json.dumps(true), json.dumps(false)
            found = finder.find(true)
            assert found and (found.location, found.end_line) == (f"auth.py:{first + 1}", rows[-1] + 1), true
            assert finder.find(false) is None, false


@pytest.mark.parametrize("seed", range(10))
def test_a_stated_place_is_never_a_guess(seed):
    chance = random.Random(seed)
    at = sorted(chance.sample(range(1, 60), 3))
    text = "\n".join("release(lock)" if line in at else f"step({line})" for line in range(1, 60))
    finder = QuoteFinder([Document(name="a", text=text)])
    for line in range(1, 70):
        found = finder.find("release(lock)", line=line)
        nearest, second, _ = sorted(abs(each - line) for each in at)
        assert found.certain or line not in at
        if found.certain:
            assert abs(found.line - line) == nearest <= 4 and second > 2 * nearest
        else:
            assert found.places == tuple(f"a:{each}" for each in at)


@pytest.mark.parametrize("seed", range(5))
def test_any_jumble_of_wrappings_gives_a_coherent_answer(seed):
    chance = random.Random(seed)
    scraps = [
        *'\n\n\n`"|>+-#?(),:^',
        "```",
        "...",
        "> ",
        "- ",
        "12",
        "L3 ",
        "auth.py:",
        "\\n",
        "\\ud83d",
        "@@",
    ]
    lines = (AUTH + PATCH + SHEET + POLICY).split("\n")
    for _ in range(150):
        first = chance.randrange(len(lines))
        pieces = [*(line + "\n" for line in lines[first : first + chance.randrange(4)])]
        for scrap in chance.choices(scraps, k=chance.randrange(6)):
            pieces.insert(chance.randint(0, len(pieces)), scrap)
        if found := PROJECT.find(
            "".join(pieces), chance.choice([None, "stdin"]), chance.choice([None, -1, 13])
        ):
            place = found.path if found.markers == {"@"} else f"{found.path}:{found.line}"
            assert place in found.places and found.line <= found.end_line
            assert found.certain == (len(found.places) == 1)


REDLINE = """You pay within [deleted by J: sixty (60)][inserted by J: seven (7)] days.
The seller is [inserted by J: not ]liable for any delay in delivery.
The buyer may [deleted by J: not ]assign this agreement.
Notice goes to [deleted by J: [name]][inserted by Bo: the [registered] office[deleted by J: s]] by post.
The term[comment by Counsel: Too long.] renews[footnote 2] each year[moved here by J: , unless ended].
Fees are re[deleted by J: fund][inserted by J: view]able on request.
"""


@pytest.mark.parametrize(
    ("quote", "line"),
    [
        ("pay within seven (7) days", 1),
        ('terms.docx:1: "You pay within seven (7) days."', 1),
        ("within [deleted by J: sixty (60)][inserted by J: seven (7)] days", 1),
        ("pay within sixty (60) days", None),
        ("pay within seventy (70) days", None),
        ("The seller is not liable for any delay", 2),
        ("The seller is liable for any delay", None),
        ("The buyer may assign this agreement", 3),
        ("The buyer may not assign this agreement", None),
        ("Notice goes to the [registered] office by post", 4),
        ("The term renews each year, unless ended", 5),
        ("Fees are reviewable on request", 6),
    ],
)
def test_tracked_changes_are_quoted_as_shown_or_as_accepted(quote, line):
    found = QuoteFinder([Document(name="terms.docx", text=REDLINE)]).find(quote)
    assert (found and (found.line, found.excerpt)) == (line and (line, REDLINE.split("\n")[line - 1]))


def test_code_that_looks_like_a_tracked_change_is_not_one():
    finder = QuoteFinder([Document(name="users.ex", text="Repo.all(User, [deleted: false]) |> notify()")])
    assert not finder.find("Repo.all(User) |> notify()")
