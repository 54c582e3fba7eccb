"""A damaged file gives readings that can be printed, or a message; never a traceback."""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.evidence import read_evidence
from workbook.errors import WorkbookError
from workbook.evidence.report import evidence_blocks, evidence_json
from workbook.formats.report.render import as_text

OUTPUT = Path(__file__).parent / "output"
SAMPLES = [
    (OUTPUT / "fio-status-interval.json").read_text(),
    (OUTPUT / "iperf3-reverse.json").read_text(),
    "time,job,node,read_bytes,open_rate\n0,A,x,0,1\n10,A,x,50,2\n20,A,x,70,3\n3,A,y,0,1\n13,A,y,9,1\n",
    "time;job;read_rate (GB/s)\n13.03.2026 10:00:00;A;1,5\n13.03.2026 10:00:10;A;2\n13.03.2026 10:01:00;A;2\n",
    "job,scenario,event,start,end,size (TB)\nA,,checkpoint,0,5,1\nA,,checkpoint,60,66,1\n,R,restore,90,99,1\n",
]
DAMAGE = ["", "0", "-1", "1e999", "1e-320", "1e300", "nan", "null", '"', "\n", ",", "x", "[]", "2026-03-03T10:00Z"]


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.floats(0, 0.999), st.sampled_from(DAMAGE)), max_size=3))
def test_damage(tmp_path_factory, sample, damage):
    parts = re.split(r"([\w.]+)", sample)
    for where, text in damage:
        parts[int(where * len(parts))] = text
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_text("".join(parts))
    with suppress(*([WorkbookError] if damage else [])):
        readings = read_evidence(path)
        assert all(0 <= reading.lowest <= reading.highest * (1 + 1e-6) for reading in readings)
        assert json.dumps(evidence_json(readings), allow_nan=False)
        assert as_text(evidence_blocks(readings))


def test_output_saved_by_powershell(tmp_path):
    (tmp_path / "out.txt").write_bytes(SAMPLES[1].replace("\n", "\r\n").encode("utf-16"))
    assert read_evidence(tmp_path / "out.txt")[0].mean == pytest.approx(0.1, rel=0.01)


def test_two_tools_in_one_file_are_refused_rather_than_one_dropped(tmp_path):
    (tmp_path / "out").write_text(SAMPLES[0] + SAMPLES[1])
    with pytest.raises(WorkbookError, match="fio and iperf3"):
        read_evidence(tmp_path / "out")
