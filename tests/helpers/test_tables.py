import gzip
import json
from pathlib import Path

import pytest

from moot.records.errors import UsageError
from moot.support import tables
from moot.support.tables import as_list, read_table

COLUMNS = {"question": ["prompt"], "gold_answer": ["gold"]}
ROWS = [{"question": "Café, or tea?", "gold_answer": "tea"}, {"question": "Why;\nnot?"}]
CSV = 'question,gold_answer\n"Café, or tea?",tea\n"Why;\nnot?",\n'


def read(content, name="rows.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(Path(name), COLUMNS, ["question"])


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.encode("cp1252"),
        CSV.encode("utf-16"),
        gzip.compress(CSV.encode(), mtime=0),
        f"```csv\n{CSV}```\n",
        'sep=;\n Prompt ;Gold Answer;;\nCafé, or tea?;tea;;\n;;;\n"Why;\nnot?"\n',
        "Question\nOur list, 2026;\n\nid;QUESTION;gold\n1;Café, or tea? ; tea\n"
        'id;QUESTION;gold\n2;"Why;\nnot?";',
        'gold\tquestion\ntea\tCafé, or tea?\n\t"Why;\nnot?"\n',
        "\n\n".join(map(json.dumps, ROWS)),
        json.dumps(ROWS, indent=2),
        '{\n "Prompt": "Café, or tea?",\n "goldAnswer": "tea"\n}\n// next\n'
        '{"question": "Why;\\nnot?", "gold": null}',
    ],
    ids=lambda content: str(len(content)),
)
def test_every_way_of_saving_gives_the_same_rows(content):
    assert [row.values for row in read(content)] == ROWS


def test_one_column_keeps_its_commas_and_quotes():
    rows = read('Questions for May\n\nquestion\nA, or B; or C?\n\n"Two\n""lines"""\n"Fast" or cheap?\n')
    assert [(row.line, row.values["question"]) for row in rows] == [
        (4, "A, or B; or C?"),
        (6, 'Two\n"lines"'),
        (8, '"Fast" or cheap?'),
    ]


def test_json_values_keep_their_types_and_long_cells_are_read():
    assert read('{"question": "q", "gold": false}')[0].values["gold_answer"] is False
    assert len(read(f"question,gold\n{'x' * 200_000},a")[0].values["question"]) == 200_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('question,gold\n"a\nb",c\n,x\nA, or B?,A\n', "line 4: no question\n  line 5: more cells"),
        ('question,gold\na,b\n"open,c\nd,e\n', "line 3: a quotation mark"),
        (
            '{"question": "a"}\n{"question": \n{"gold": 1}\n7\n',
            r"(?s)line 2: not valid.*3: no q.*4: not a JSON",
        ),
        ('[{"question": "a"},\n{"question": "b"}', "line 2: the JSON array is cut off"),
        ("question,gold\n" + ",x\n" * 25, "and 15 more"),
        ("question,Question\na,b\n", "two columns are called question"),
        ("title,gold\na,b\n", "a column called question or prompt"),
        ("question\n", "no rows"),
        ("", "no rows"),
        (b"PK\x03\x04\0\0", "Save the sheet as CSV"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "damaged gzip"),
    ],
    ids=lambda value: str(len(value)),
)
def test_faults_are_named(content, message):
    with pytest.raises(UsageError, match=message):
        read(content)


def test_limits_and_missing_files():
    with pytest.raises(UsageError, match="over 50 MB"):
        read(gzip.compress(bytes(1_000_000), 1) * 51)
    with pytest.raises(UsageError, match="over 100,000 rows"):
        read("question\n" + "a\n" * (tables.MAX_ROWS + 1))
    with pytest.raises(UsageError, match=r"Cannot read gone\.csv"):
        read_table(Path("gone.csv"), COLUMNS, [])


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ('["a|b", 2, true]', ["a|b", "2", "true"]),
        (["a", " ", None], ["a"]),
        ("a; b | c|", ["a; b", "c"]),
        ("a\nb", ["a", "b"]),
        ("a; b", ["a", "b"]),
        ("[draft] a, b", ["[draft] a, b"]),
        (None, []),
    ],
)
def test_list_cells(cell, items):
    assert as_list(cell) == items


BATCH = {"question": ["task"], "context": ["background"], "options": [], "files": ["file"]}


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("question,options\nWhich tab?,Details|Background|Options|Files\n", "Which tab?"),
        ("question,options\nWhich tab?,Details;Question;Options;Files\n", "Which tab?"),
        ('question,options\nWhich tab?,"A\nQuestion|Options|Files\nB"\n', "Which tab?"),
        ("question,notes\nWhich tab?,Details|Question|Options\n", "Which tab?"),
        ("question,a,b\nWhich tab?,Background,Options\n", "Which tab?"),
        ("question\nTabs: Details|Options|Files\n", "Tabs: Details|Options|Files"),
        ("File,export.csv\nid,question,options\n1,Which tab?,a|b\n", "Which tab?"),
        ("Task, March\nid;question;options\n1;Which tab?;a|b\n", "Which tab?"),
    ],
)
def test_a_row_that_holds_the_names_of_columns_is_not_the_header(content, first):
    Path("rows.csv").write_text(content)
    assert [row.values["question"] for row in read_table(Path("rows.csv"), BATCH, ())] == [first]


def test_columns_whose_cells_were_not_used_are_named_as_written():
    assert not read(CSV).unused
    assert list(read(",Question,Prompt,My Notes,Empty\n1,a,b,,\n2,c,,d,\n").unused) == [
        "column 1",
        "Prompt",
        "My Notes",
    ]
    assert read('{"prompt": "a", "extra": null}\n{"question": "b", "Draft": ["c"]}').unused.keys() == {
        "Draft"
    }


@pytest.mark.parametrize("gap", [", ", " ", "\n "])
def test_a_list_that_pandas_saved_is_read(gap):
    items = ["Wait; then retry", "It's a|b", 'Say "no"', "C:\\temp"]
    assert as_list(f"[{gap.join(map(repr, items))}]") == items
