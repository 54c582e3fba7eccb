import io

import docx
import pytest

from tests.support.examples import example_bytes, example_evaluation
from workbook.procurement.appendix import appendix_bytes, is_untouched_appendix


def untouched(folder, data):
    (folder / "file").write_bytes(data)
    return is_untouched_appendix(folder / "file")


def made(suffix):
    return appendix_bytes(example_evaluation("minimal"), suffix)


def test_markdown_is_untouched_whatever_its_line_ends(tmp_path):
    data = made(".md")
    for same in (data, data.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + data, data.rstrip()):
        assert untouched(tmp_path, same)


def test_any_edit_of_the_markdown_shows(tmp_path):
    data = made(".md")
    for edited in (data.replace(b"16.7", b"17.7"), data + b"P.S.\n", b"Draft\n" + data, data[: len(data) // 2]):
        assert not untouched(tmp_path, edited)


@pytest.mark.parametrize("part", ["text", "author"])
def test_any_edit_of_the_docx_shows(tmp_path, part):
    data = made(".docx")
    assert untouched(tmp_path, data)
    document, saved = docx.Document(io.BytesIO(data)), io.BytesIO()
    if part == "text":
        document.add_paragraph("P.S.")
    else:
        document.core_properties.author = "A reviewer"
    document.save(saved)
    assert not untouched(tmp_path, saved.getvalue())


def test_other_files_are_never_taken_for_ours(tmp_path):
    for other in (b"", b"\n", b"\xff\xfe\x00", b"# Mine\n", made(".docx")[:5000], example_bytes("minimal")):
        assert not untouched(tmp_path, other)
    assert not is_untouched_appendix(tmp_path / "absent")
    assert not is_untouched_appendix(tmp_path)
