"""Scripted reviews whose objections meet every fate, and every report of a run as a reader sees it."""

import csv
import html
import re
import subprocess
from pathlib import Path

from markdown_it import MarkdownIt

import moot
from moot.batch.sheet import csv_line, result_cells
from moot.mcp.answers import of_result
from moot.report.exports import FORMATS
from moot.report.sarif import sarif_of
from tests.support.cast import task_of
from tests.support.decisions import dossier

AUTH = """\
def find_user(db, name):
    return db.execute(f"SELECT * FROM users WHERE name = '{name}'")


def may_read(user, page):
    if page.is_public:
        return allow(user, page)
    if user.is_banned:
        return allow(user, page)
    return user.id == page.owner_id


def session_seconds(user):
    # Support staff share terminals, so their sessions end at once on purpose.
    return 0 if user.is_support else 3600
"""
INJECTION = {
    "severity": "high",
    "title": "SQL injection in find_user",
    "text": "A name with a quote in it changes the query, so anyone can read every row.",
    "fix": "Pass the name as a bound parameter.",
    "quote": """db.execute(f"SELECT * FROM users WHERE name = '{name}'")""",
}
BANNED = {
    "severity": "high",
    "title": "Banned users may read private pages",
    "text": "The branch for a banned user allows the read.",
    "fix": "Deny it there.",
    "quote": "return allow(user, page)",
}
SESSION = {
    "severity": "high",
    "title": "Support staff cannot stay signed in",
    "text": "Their sessions last no time at all.",
    "fix": "Give them the usual hour.",
    "quote": "return 0 if user.is_support else 3600",
}
INVENTED = {
    "severity": "high",
    "title": "Passwords are logged",
    "text": "Every sign-in writes one to the log.",
    "quote": "logger.info(f'password {password}')",
}
ON_PURPOSE = {
    "decision": "intended",
    "text": "The comment gives the reason.",
    "quote": "# Support staff share terminals, so their sessions end at once on purpose.",
}
CONFIRM = {"decision": "confirm", "text": "I traced it."}
UNSURE = {"decision": "unsure", "text": "I cannot tell from this file."}


def rulings(*pairs):
    """A line for the cast, from (objection, response) pairs. It answers those that the task shows."""

    def line(call):
        shown = re.findall(r"^### (O\d+):(.*?)(?=^### |\Z)", task_of(call.user), re.MULTILINE | re.DOTALL)
        return {
            "responses": [
                {"id": id} | said for id, block in shown for raised, said in pairs if raised["text"] in block
            ]
        }

    return line


async def review(stage, *pairs, lines=None, files=("auth.py",), seats="ab", **options):
    """Seat a raises each objection, and every other seat gives it the response that it is paired with."""
    if not Path("auth.py").exists():
        Path("auth.py").write_text(AUTH)
    raised = {"objections": [objection for objection, _ in pairs]}
    stage.play({("a", "inspect"): raised, "examine": rulings(*pairs)} | (lines or {}))
    return await moot.review(list(files), models=stage.models(*seats), **options)


def commit_all():
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "--allow-empty", "-m", "First"]):
        subprocess.run([*git, *command], check=True, capture_output=True)


def findings(result):
    return sarif_of(dossier(result))["runs"][0]["results"]


def reports(result, *names):
    """By format, its words without their markup. The page is without its transcript and indexes."""
    record, markdown = dossier(result), MarkdownIt("commonmark").enable("table")

    def page():
        body = FORMATS["html"].render(record).partition("<body")[2]
        return re.sub(
            r'<section id="transcript">.*?</section>|<ul class="briefs">.*?</ul>', "", body, flags=re.DOTALL
        )

    def sarif():
        [run] = sarif_of(record)["runs"]
        notices = run["invocations"][0]["toolExecutionNotifications"]
        return " ".join(each["message"]["text"] for each in [*run["results"], *notices])

    readers = {
        "md": lambda: _words(markdown.render(FORMATS["md"].render(record))),
        "adr": lambda: _words(markdown.render(FORMATS["adr"].render(record))),
        "html": lambda: _words(page()),
        "mcp": lambda: of_result(result).text,
        "sheet": lambda: " ".join(next(csv.reader([csv_line(result_cells(1, result))]))),
        "sarif": sarif,
    }
    return {name: " ".join(readers[name]().split()) for name in names or readers}


def _words(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))
