from workbook.formats.xlsx.heights import needed_heights

WRAPPED = {"text_wrap": True, "font_size": 10}


def test_a_digest_starts_its_own_line_and_is_then_cut():
    # In a column of 30 digits: one line of words, then 30 + 30 + 11 characters. A line takes 12.5 points.
    assert needed_heights(["short", "sacct.txt, sha256:" + "0" * 64], WRAPPED, 30) == {1: 4 * 12.5 + 3}
