import gzip
import json
from itertools import permutations

import pytest

from moot.api.sheets import SEE_ALL
from moot.evaluation.grading import answer_in, says, vote
from moot.evaluation.questions import questions_and_table
from moot.records.errors import UsageError
from moot.support.tables import bad_rows
from tests.support import needs


def read_questions(path, warnings=None):
    questions, table = questions_and_table(path)
    if table.faults:
        raise bad_rows(path, table.faults, SEE_ALL)
    if warnings is not None:
        warnings += table.warnings
    return questions


@pytest.mark.parametrize(
    ("position", "number"),
    [
        ("18", "18"),
        ("She makes $18.00 a day.", "18"),
        ("The profit is $70,000.", "70000"),
        ("He has 540 left after 3 days.", "540"),
        ("It takes 3 days.", "3"),
        ("9 * 2 = 18 dollars for 1 tray", "18"),
        ("The answer is 12, or 1 dozen.", "12"),
        ("She pays 64 (8 pairs at 8 each).", "64"),
        ("It is 20, not 18.", "20"),
        ("It falls to -10 degrees.", "-10"),
        ("A loss: -$5", "-5"),
        ("The area is 40 m^2.", "40"),
        (r"\boxed{\frac{1}{2}}", "0.5"),
        ("About 1.5 million", "1500000"),
        ("25%", "25"),
        ("Seven bolts.", "7"),
        ("Twenty-one bolts.", None),
        ("123456789012345678901234567890123", "123456789012345678901234567890123"),
        ("It cannot be known.", None),
    ],
)
def test_the_number_that_a_sentence_gives(position, number):
    assert answer_in(position, "number", "How much after 3 days?") == number


@pytest.mark.parametrize(
    ("answer", "gold", "right"),
    [
        ("The capital is **PARIS**.", "Paris", True),
        ("Not Paris", "Paris", False),
        ("Paris or Lyon", "Paris", False),
        ("Parisian", "Paris", False),
        ("C++", "C", False),
        ("B is a better one", "A", False),
        ("首都は東京です。", "東京", True),
        ("(1, 2)", "[1,2]", False),
        ("[1, 2]", "[1,2]", True),
    ],
)
def test_text_answers(answer, gold, right):
    assert says(answer, gold, "text") is right


def test_a_vote_counts_the_same_answer_in_other_words_and_skips_missing_ones():
    assert vote(["Lyon", "It is Paris.", "paris", None, None, None], "text", "q") == ("paris", False)
    assert vote([None, None], "choice", "q") == (None, False)


def test_a_tie_goes_by_lot_and_never_by_seat_order():
    winners = [{vote(order, "choice", str(seed)) for order in permutations("AB")} for seed in range(400)]
    assert all(len(each) == 1 for each in winners)
    assert 160 < winners.count({("A", True)}) < 240


def test_every_format_gives_the_same_questions(tmp_path):
    rows = [
        {"question": "Is it so?", "gold": False},
        {"question": "Which, então?", "gold": "B", "options": ["A)1", "B)2"]},
        {"question": "Which city?", "gold": "b", "options": ["Lyon", "Paris"]},
        {"question": "How many?", "gold": 1200},
        {"question": "Who?", "gold": "Ada"},
    ]
    (tmp_path / "q.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    (tmp_path / "q.csv").write_text(
        'Question,Answer,Options\r\nIs it so?,FALSE,\r\n"Which, então?",B,A)1|B)2\r\n'
        'Which city?,Paris,Lyon|Paris\r\nHow many?,"$1,200.00",\r\nWho?,Ada,\r\n',
        encoding="utf-16",
        newline="",
    )
    lines, sheet = (read_questions(tmp_path / name) for name in ("q.jsonl.gz", "q.csv"))
    assert [(each.id, each.gold) for each in lines] == [(each.id, each.gold) for each in sheet]
    assert [each.gold for each in lines] == ["No", "B)2", "Paris", "1200", "Ada"]


def test_bad_rows_are_all_named(tmp_path):
    (tmp_path / "q.csv").write_text("question,gold,options\nOne?,z,x|y\nTwo?,x,x|y\nThree?,x,x\n")
    with pytest.raises(
        UsageError, match=r"line 2: The gold 'z' is none.*\n  line 4: the column options has one"
    ):
        read_questions(tmp_path / "q.csv")


@pytest.mark.parametrize(
    ("name", "form", "expected"),
    [
        ("aqua_test", "choice", lambda row: row["options"]["ABCDE".index(row["gold"])].strip()),
        ("gsm8k_test", "number", lambda row: row["gold"]),
        ("strategyqa_dev", "choice", lambda row: "Yes" if row["gold"] else "No"),
    ],
)
def test_public_question_files_load_as_they_are(name, form, expected):
    questions = read_questions(needs.shared(f"data/questions/{name}.jsonl.gz"))
    rows = needs.shared_rows(f"questions/{name}")
    assert [(each.form, each.gold) for each in questions] == [(form, expected(row)) for row in rows]


def questions_in(tmp_path, content, warnings=None):
    (tmp_path / "q.txt").write_text(content if isinstance(content, str) else json.dumps(content))
    return read_questions(tmp_path / "q.txt", warnings)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            {"question": "Q?", "choices": ["1", "2", "3", "4"], "answer": 1},
            r"'1' \(by its text\) or '2' \(counting from 0\)\. Give the option's letter",
        ),
        ({"question": "Q?", "choices": ["x", "y", "z"], "answer": 1}, "'y' .*from 0.* or 'x' .*from 1"),
        ("question,choices,answer\nQ?,4|3|2|1,1\n", "'1' .*text.* or '3' .* or '4'"),
        ("question,A,B,C,answer\nQ?,1,2,3,2\n", "'B. 2' .*text.* or 'C. 3'"),
        ("question,choices,answer\nQ?,Python|C|Go,C\n", "'C' .*text.* or 'Go' .*letter"),
        ("question;gold\nQ?;1,125\n", "semicolons.*Write 1125 or 1.1250"),
        ("question;gold\nQ?;-1.125\n", "Write -1125 or -1.1250"),
        ("question\tgold\nQ?\t1,125\nR?\t2,5\n", "decimal commas"),
    ],
)
def test_a_gold_that_can_be_read_two_ways_is_named(tmp_path, content, message):
    with pytest.raises(UsageError, match=f"line [12]: The gold .* is ambiguous: .*{message}"):
        questions_in(tmp_path, content)


@pytest.mark.parametrize(
    ("content", "golds"),
    [
        ({"question": "Q?", "choices": ["1", "2", "3", "4"], "answer": "B"}, ["2"]),
        ({"question": "Q?", "choices": [10, 20], "answer": 20}, ["20"]),
        ("question,choices,answer\nQ?,2|3|4,2\nR?,7|8|9,8\n", ["2", "8"]),
        ("question,choices,answer\nQ?,A) Python|B) C|C) Go,B) C\n", ["B) C"]),
        ("question,A,B,C,answer\nQ?,Python,C,Go,C\n", ["C) Go"]),
        ("question;gold\nQ?;1125\nR?;1.1250\nS?;0,125\nT?;1.125,5\n", ["1125", "1.125", "0.125", "1125.5"]),
        ('question,gold\nQ?,"1,125"\n', ["1125"]),
    ],
)
def test_a_gold_with_one_reading_is_read(tmp_path, content, golds):
    assert [each.gold for each in questions_in(tmp_path, content)] == golds


def test_a_letter_never_slides_past_an_empty_column(tmp_path):
    with pytest.raises(UsageError, match="'C' is none of the options"):
        questions_in(tmp_path, "question,A,B,C,D,answer\nQ?,w,x,,z,C\n")


def test_letter_columns_beside_options_are_named_as_unused(tmp_path):
    warnings = []
    questions_in(tmp_path, "question,options,A,B,answer\nQ?,x|y,1,2,x\n", warnings)
    assert "not used: 'A', 'B'" in warnings[0]


def test_the_context_is_part_of_what_a_question_is(tmp_path):
    one, two = (questions_in(tmp_path, {"question": "Q?", "gold": 1, "context": text})[0] for text in "ab")
    assert one.id != two.id


@pytest.mark.parametrize(
    ("written", "gold"), [("1\xa0250", "1250"), ("1'250.5", "1250.5"), ("-1.250,50 €", "-1250.5")]
)
def test_a_number_as_a_spreadsheet_shows_it(tmp_path, written, gold):
    (tmp_path / "q.csv").write_text(f"question;answer\nHow much?;{written}", encoding="utf-8")
    [question] = read_questions(tmp_path / "q.csv")
    assert (question.form, question.gold) == ("number", gold)


@pytest.mark.parametrize("written", ["(12.5)", "12.5-", "2,5", "1 250"])
def test_a_gold_that_is_nearly_a_number_is_named(tmp_path, written):
    warnings = []
    questions_in(tmp_path, f"question\tanswer\nHow much?\t{written}", warnings)
    assert f"graded as text: {written!r} (line 2)" in warnings[0]


@pytest.mark.parametrize(("row", "cause"), [("Total,19", "spreadsheet's total"), ("Q?,#DIV/0!", "'s error")])
def test_what_a_spreadsheet_adds_is_no_question(tmp_path, row, cause):
    with pytest.raises(UsageError, match=f"line 3: .*{cause}"):
        questions_in(tmp_path, f"question,answer\nHow many?,19\n{row}")


def test_choices_as_labels_and_texts(tmp_path):
    row, warnings = (
        {"question": "Q?", "choices": {"text": ["x", "y"], "label": ["A", "B"]}, "answerKey": "B"},
        [],
    )
    [question] = questions_in(tmp_path, row, warnings)
    assert (question.options, question.gold, warnings) == (["A) x", "B) y"], "B) y", [])


def test_a_stray_word_among_numbers_is_named_and_a_fraction_of_one_is_never_thousands(tmp_path):
    warnings = []
    questions = questions_in(tmp_path, 'question,gold\nA?,"0,125"\nB?,2\nC?,3\nD?,n/a', warnings)
    assert questions[0].gold == "0.125" and "graded as text: 'n/a' (line 5)" in warnings[0]
