import random
import struct

import pytest

from moot.records.errors import UsageError
from moot.support.decoding import DoubtfulEncoding, decode_text

WESTERN = "The café’s “menu” costs €5 – naïve.\nÜber größer\n"
JAPANESE = "このキューは再起動の後にジョブを再実行しない。\n上限は100件です。\n"


@pytest.mark.parametrize(
    "text", [WESTERN + "👨\u200d🎨\n", JAPANESE, "id,name\n"], ids=["western", "japanese", "short"]
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_unicode_with_or_without_a_mark(text, codec, bom):
    for line_end in ("\n", "\r\n", "\r"):
        assert decode_text((bom + text.replace("\n", line_end)).encode(codec), "f") == text


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        (WESTERN, "cp1252"),
        ("é", "cp1252"),
        ("José Muñoz\n", "cp1252"),
        ("© 2020\n", "cp1252"),
        ("sensor,temp\nA,25°C\nB,30°C\n", "cp1252"),
        ("# about £2 a run\nbudget = 2.5\n", "cp1252"),
        ("It’s John’s", "cp1252"),
        ("A informação não está disponível", "cp1252"),
        ("Zażółć gęślą jaźń, właśnie tak.", "cp1250"),
        ("x = 1\n" * 300 + "# Soubor nelze otevřít, protože není k dispozici.\n", "cp1250"),
        ("x = 1\n" * 300 + "# Очередь не повторяет задания\n", "cp1251"),
        ("Příliš žluťoučký kůň úpěl ódy.", "cp1250"),
        (JAPANESE, "cp932"),
        ("# ソース\nx = 1\n", "cp932"),
        ("x = 1\n" * 30_000 + JAPANESE, "cp932"),
        (JAPANESE, "euc_jp"),
        (JAPANESE, "iso2022_jp"),
        ("Очередь не повторяет задания после перезапуска сервера, и это нужно исправить.", "cp1251"),
        ("这个队列在服务器重新启动之后不会再次执行任务，我们需要在下个月之前解决这个问题。", "gb18030"),
        ("이 대기열은 서버를 다시 시작한 후에 작업을 다시 실행하지 않습니다.", "cp949"),
    ],
    ids=lambda value: value if value.isascii() and len(value) < 12 else "text",
)
def test_legacy_encodings(text, codec):
    assert decode_text(text.encode(codec), "f") == text


@pytest.mark.parametrize(
    "text",
    ["ID3 tags\n", "OTTO said so\n", "a +AGEAYgBj- b\n", '<meta charset="utf-16">\n', 's = "\x01\x02\x03"\n'],
)
def test_utf8_is_never_taken_for_something_else(text):
    assert decode_text(text.encode(), "f") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("café\nrésumé ".encode() + b"it\x92s", "it is UTF-8, but line 2 is not"),
        (("“café”\nuse ghp_" + "a1B2" * 9).encode("cp1252"), "cannot be told"),
        ("name,city\nJosé Muñoz,Málaga\nZoë Brontë,Zürich\n".encode("cp1252"), "cannot be told"),
        ("id\n".encode("utf-16-le"), "unknown encoding"),
        ("id\n".encode("utf-32-be"), "unknown encoding"),
    ],
    ids=["mixed", "one word", "names", "utf-16", "utf-32"],
)
def test_a_doubtful_encoding_is_refused_with_the_cure(data, cause):
    with pytest.raises(UsageError, match=f"{cause}.*Save or export it as UTF-8") as refused:
        decode_text(data, "f")
    assert isinstance(refused.value, DoubtfulEncoding) == (cause != "unknown encoding")


def test_a_mark_tells_the_encoding_of_the_shortest_text():
    assert decode_text("id\n".encode("utf-16"), "f") == decode_text("id\n".encode("utf-32"), "f") == "id\n"


def test_small_damage_does_not_spoil_the_rest():
    assert decode_text(b"a line from a fixed-width export\0\nnext\n", "f").endswith("export\nnext\n")
    assert decode_text(b"\x1b[32mok\x1b[0m\n" * 9, "f").count("ok") == 9
    assert decode_text(b"", "f") == ""


@pytest.mark.parametrize(
    "data",
    [
        b"\x89PNG\r\n\x1a\n",
        b"\x89PNG\r\n\x1a\n\0\0",
        bytes(64),
        b"\0\1\2\3",
        bytes(range(256)),
        struct.pack("<8i", *range(8)),
        *(random.Random(seed).randbytes(100 * seed) for seed in range(1, 9)),
    ],
    ids=lambda data: str(len(data)),
)
def test_binary_data_is_refused_by_name(data):
    with pytest.raises(UsageError, match=r"photo\.bin is not text"):
        decode_text(data, "photo.bin")
