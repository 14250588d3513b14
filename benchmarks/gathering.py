"""Gathering 2,000 files and a workbook of 50,000 rows, and a tenth and a half of each to show the growth.

Each is gathered in a new process, whose start and imports count. The files are cut from Python's standard
library; the workbook has text, numbers, money, percentages, dates and a formula in each row.
"""

import datetime
import json
import sys
import sysconfig
import tempfile
from pathlib import Path

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from benchmarks.harness import clean_home, measured, report

TARGET_S, TARGET_MB = 5, 500
TARGET_GROWTH = 12
"""In CPU time, for ten times the input."""
FILE_CHARS = 4000

GATHER = """
import json, sys, time
from moot.evidence.gathering import gather
documents = gather(files=[sys.argv[1]]).documents
lines = sum(document.text.count("\\n") for document in documents)
print(json.dumps([time.process_time(), len(documents), lines]))
"""


def folder(place, files):
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text = "".join(path.read_text("utf-8", "replace") for path in sources)
    for number in range(files):
        path = place / f"{files}" / f"package{number // 50}" / f"module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        start = number * FILE_CHARS % (len(text) - FILE_CHARS)
        path.write_text(text[start : start + FILE_CHARS], "utf-8")
    return place / f"{files}"


def workbook(place, rows):
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Orders")

    def formatted(value, code):
        cell = WriteOnlyCell(sheet, value)
        cell.number_format = code
        return cell

    for row in range(1, rows + 1):
        day = datetime.date(2024, 1, 1) + datetime.timedelta(row % 900)
        price, share = formatted(row * 1.37, "$#,##0.00"), formatted(row % 100 / 300, "0.0%")
        sheet.append([row, f"Customer {row}", "North", row % 17, price, share, day, f"=D{row}*E{row}"])
    book.save(place / f"{rows}.xlsx")
    return place / f"{rows}.xlsx"


def main():
    with clean_home(), tempfile.TemporaryDirectory() as place:
        for make, full, unit in ((folder, 2000, "files"), (workbook, 50_000, "rows")):
            cpu = {}
            for size in (full // 10, full // 2, full):
                command = [sys.executable, "-c", GATHER, make(Path(place), size)]
                seconds, megabytes, output = sorted(measured(command) for _ in range(3))[1]
                cpu[size], documents, lines = json.loads(output)
                assert lines >= full // 10, f"only {lines} lines were gathered"
                note = f"{cpu[size]:.2f} s of CPU; {lines:,} lines kept, in {documents:,} documents"
                report(f"{size:,} {unit}", seconds, " s", TARGET_S, note=note)
                report(f"{size:,} {unit}, memory", megabytes, " MB", TARGET_MB)
            report(f"CPU time for ten times the {unit}", cpu[full] / cpu[full // 10], "x", TARGET_GROWTH)


if __name__ == "__main__":
    main()
