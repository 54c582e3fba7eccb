import re

import pytest

from workbook.procurement.requirements import Direction, Topic, requirement_id
from workbook.procurement.requirements.requirement import safe_round


@pytest.mark.parametrize(
    ("value", "up", "down"),
    [
        (337.5, 338, 337),
        (25.000000000004, 25, 25),
        (24.999999999996, 25, 25),
        (25.00001, 25.1, 25),
        (0.1 + 0.2, 0.3, 0.3),
        (999.1, 1000, 999),
        (0.00012345, 0.000124, 0.000123),
        (1_234_567, 1_240_000, 1_230_000),
    ],
)
def test_rounding_is_safe_and_blind_to_float_noise(value, up, down):
    assert safe_round(value, Direction.AT_LEAST) == up
    assert safe_round(value, Direction.AT_MOST) == down


def test_ids_that_contracts_cite_stay_as_they_are():
    order = """READ_BURST WRITE_BURST METADATA MIXED READ_SUSTAINED WRITE_SUSTAINED CLIENT_READ CLIENT_WRITE
        NETWORK_READ NETWORK_WRITE UPLINKS SHARED_CAPACITY NEARLINE_CAPACITY ARCHIVE_CAPACITY NEARLINE_WRITE
        ARCHIVE_WRITE RESTORE_RATE RTO CHECKPOINT_PAUSE DRAIN_DEADLINE BATCH_LATENCY FILE_COUNT"""
    assert [Topic[name].number for name in order.split()] == list(range(1, 23))
    assert len({topic.number for topic in Topic}) == len(Topic)
    assert requirement_id(Topic.WRITE_BURST) == "R02"
    assert requirement_id(Topic.RTO, "Rack lost") == "R18-rack_lost"
    assert requirement_id(Topic.RTO, "a_b") == "R18-a-b.648fa9b3"  # printf a_b | sha256sum


def test_names_that_look_alike_get_ids_of_their_own_that_are_safe_as_file_names():
    names = ["a b", "a-b", "a_b", "a.b", "a  b", "a/b", "../a", "学习", "学", "x" * 40, "x" * 41, "=1", "1"]
    ids = [requirement_id(Topic.RTO, name) for name in names]
    assert len(set(ids)) == len(names)
    assert all(re.fullmatch(r"R18[a-z0-9._-]{1,36}", id) for id in ids)
