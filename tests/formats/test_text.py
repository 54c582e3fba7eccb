import pytest

from workbook.errors import WorkbookError
from workbook.formats.text import decode

# Short tables, and text that reads like no language, are where a guess goes wrong.
LATIN = ["name\nA\n", "name,n\nÀÉÎÕÜàéîõü,1\n", "name;notes\nA;€€€ ±±± ×× ½\n", "# coding: cp1252\njobs: [{name: é}]"]


@pytest.mark.parametrize("text", LATIN)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_comes_back_as_it_was(text, encoding):
    notes = []
    assert decode(text.encode(encoding), "f", notes) == text
    assert bool(notes) == (encoding == "cp1252" and not text.isascii())


@pytest.mark.parametrize("text", ["名前", "name|nodes\n训练|4\n😀 run|8\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_any_script(text, encoding):
    assert decode(text.encode(encoding), "f") == text


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ("name\nab\n".encode("utf-16")[:-1], "cut short"),
        ("name\nab\n".encode("utf-16-le"), "UTF-16 with no byte order mark"),
        (b"\x1f\x8b\x08\0", "not text"),
    ],
)
def test_what_is_no_known_text_is_refused(data, says):
    with pytest.raises(WorkbookError, match=says):
        decode(data, "f")
