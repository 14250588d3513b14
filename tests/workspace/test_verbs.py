"""What read, search and list give."""

import pytest

from tests.workspace.conftest import Opened

LONG = "".join(f"line {number}\n" for number in range(1, 1201))
FILES = {
    "README.md": "Uses PostgreSQL.\n",
    "src/store.py": "def save(order):\n    return db.put(order)\n",
    "src/web/views.js": "save(cart)\n",
    "long.txt": LONG,
    "empty.txt": "",
    "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR save(" + bytes(range(256)),
}


@pytest.fixture
def look(project):
    project(FILES)
    return Opened()


@pytest.mark.parametrize(
    "path", ["src/store.py", "./src/store.py", "/src/store.py", "b/src/store.py", "src\\store.py"]
)
def test_read_gives_numbered_lines(look, path):
    assert look("read", path).text == "1: def save(order):\n2:     return db.put(order)"


@pytest.mark.parametrize(
    ("path", "lines", "scope"),
    [
        ("long.txt", "10-12", "10-12"),
        ("long.txt", "L10 to L12", "10-12"),
        ("long.txt:10-12", None, "10-12"),
        ("long.txt", "7", "7-7"),
        ("long.txt", "12-10", "10-12"),
        ("long.txt", "1199-", "1199-1200"),
        ("long.txt", "1199-5000", "1199-1200"),
        ("long.txt", None, "1-500"),
    ],
)
def test_a_range_as_models_write_it(look, path, lines, scope):
    read = look("read", path, lines)
    first, last = scope.split("-")
    assert (read.scope, "of 1200" in read.note) == (scope, True)
    assert (read.text.split("\n")[0], read.text.split("\n")[-1]) == (
        f"{first}: line {first}",
        f"{last}: line {last}",
    )


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        (("read", "store.py"), "Did you mean src/store.py?"),
        (("read", "nothing.py"), "no such file"),
        (("read", "src"), "folder: list it"),
        (("read", "logo.png"), "binary (png)"),
        (("read", "empty.txt"), "empty"),
        (("read", "long.txt", "2000-2010"), "only 1,200 lines"),
        (("read", "long.txt", "the top"), "one range"),
        (("list", "README.md"), "file: read it"),
        (("list", "lib"), "no such folder"),
        (("search", "s"), "two characters"),
        (("search", "a\nb"), "one line"),
        (("search", "save", "*.rs"), "No file that may be read matches"),
        (("search", "save", "*a" * 30), "cannot be used"),
    ],
)
def test_a_refusal_says_what_to_do(look, asked, told):
    refused = look(*asked)
    assert (refused.state, told in refused.note, refused.text) == ("refused", True, "")


@pytest.mark.parametrize(
    ("text", "glob", "hits"),
    [
        ("save(", None, ["src/store.py:1: def save(order):", "src/web/views.js:1: save(cart)"]),
        ("save(", "*.js", ["src/web/views.js:1: save(cart)"]),
        ("save(", "src/web", ["src/web/views.js:1: save(cart)"]),
        ("def save", "src/**/*.{py,rs}", ["src/store.py:1: def save(order):"]),
        ("postgres", None, ["README.md:1: Uses PostgreSQL."]),
        ("POSTGRES", None, []),
        ("sa.e", None, []),
        ("--version", None, []),
    ],
)
def test_search_is_for_plain_text(look, text, glob, hits):
    found = look("search", text, glob)
    assert (found.state, found.text.splitlines()) == ("done", hits)


def test_list_goes_as_deep_as_there_is_room_for(look):
    assert look("list", "src").entries == ["src/store.py", "src/web/views.js"]
    assert look("list", ".", room=70).entries == [
        "README.md",
        "empty.txt",
        "logo.png",
        "long.txt",
        "src/ (2 files)",
    ]


def test_a_glob_finds_a_file_by_its_name(project):
    project(FILES | {"src/views/.env": "hidden\n", ".env": "hidden\n"})
    assert Opened()("list", "**/view*").entries == ["src/web/views.js"]
    assert Opened()("list", "*.env").state == "refused"


@pytest.mark.parametrize("asked", [("read", "long.txt"), ("search", "line 1")])
def test_a_result_keeps_to_its_room_and_says_that_there_is_more(look, asked):
    result = look(*asked, room=150)
    assert (0 < len(result.text) <= 150, "rest" in result.note or "more" in result.note) == (True, True)


def test_a_folder_inside_the_working_one_has_the_evidences_names(project):
    project(FILES)
    look = Opened("src")
    assert [look("read", path).target for path in ("store.py", "src/store.py")] == ["src/store.py"] * 2
    assert [look("read", path).state for path in ("README.md", "../README.md")] == ["refused"] * 2
    assert look("search", "PostgreSQL").excerpts == []
