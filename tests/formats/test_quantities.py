from datetime import date
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbook.formats.cells import Unreadable
from workbook.formats.conventions import Conventions
from workbook.formats.dates import parse_date
from workbook.formats.kinds import Kind
from workbook.formats.quantities import parse_quantity
from workbook.model.fields import FIELDS

KINDS = sorted({f.kind for fields in FIELDS.values() for f in fields.values() if f.kind.numeric}, key=str)

SPELLINGS = {
    (Kind.SIZE, 1.2): "1.2 TB|1200GB|1,2 TB|1.2 tb|1.2e12 B|1 200 GB|1\u202f200 GB|1'200 GB|1,200,000 MB|1.200.000 MB"
    "|1,200.0 GB|1.200,0 GB|9.6 Tbit|1.2 terabytes|1,2 To|.0012 PB|+1.2 TB|\uff11.\uff12 TB",
    (Kind.SIZE, 1.099511627776): "1 TiB|1024 GiB|1Ti|1 tebibyte",
    (Kind.DURATION, 5400): "1h30m|1 h 30 min|1.5 h|90m|90 Minutes|01:30:00|PT1H30M|1 hour and 30 minutes|5400000 ms",
    (Kind.DURATION, 93_600): "1-02:00:00|1 days 02:00:00|26:00:00|1d2h",
    (Kind.RATE, 3): "3 GB/s|3GBps|24 Gb/s|24 Gbps|24 Gbit/s|24 gbit/s|3000 MB/sec|10.8 TB/h|3 GB per second",
    (Kind.LINK, 400): "400 Gb/s|400G|400GbE|50 GB/s|0.4 Tbps",
    (Kind.FRACTION, 0.75): "75%|75 %|0.75|0,75|.75|75 percent",
    (Kind.COUNT, 1200): "1200|1,200|1.2k|1200.0|1_200|1.2e3|1200 files",
    (Kind.PARAMETERS, 3e11): "300B|300 b|300 billion|0.3T|3e11|300,000,000,000",
    (Kind.OPERATIONS, 40_000): "40000 /s|40k/s|40 kops/s|40000 IOPS|2.4M per minute|40000",
    (Kind.YEARS, 1.5): "1.5|18 months|1.5 y",
    (Kind.DAILY, 24): "24|24 a day|1/h",
    (Kind.GPU_PRICE, 5): "5|$5|5 USD/GPU-hour|5 per hour",
    (Kind.TRANSFER_PRICE, 20): "0.02 /GB|$20 per TB",
    (Kind.STORAGE_PRICE, 23): "0.023 /GB-month|$23/TB/mo|23 USD per TB per month|276 /TB-year",
}


@pytest.mark.parametrize(
    ("text", "kind", "value"), [(text, *key) for key, texts in SPELLINGS.items() for text in texts.split("|")]
)
def test_every_spelling_of_a_quantity_gives_the_same_float(text, kind, value):
    assert parse_quantity(text, kind, currency="USD") == value


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("1.2", Kind.SIZE, "needs a unit"),
        ("2 Tb", Kind.SIZE, "bits or bytes"),
        ("2T", Kind.SIZE, "not a unit"),
        ("1-2 TB", Kind.SIZE, "not one size"),
        ("1 2 TB", Kind.SIZE, "not one size"),
        ("1,2,3 TB", Kind.SIZE, "not a number"),
        ("~2 TB", Kind.SIZE, "not one size"),
        ("1e999999999 TB", Kind.SIZE, "out of range"),
        ("10² TB", Kind.SIZE, "not a unit"),
        ("3 gbps", Kind.RATE, "bits or bytes"),
        ("3 GBPS", Kind.RATE, "bits or bytes"),
        ("3 Mb/S", Kind.RATE, "bits or bytes"),
        ("3 GB", Kind.RATE, "not a unit"),
        ("400 GB/S", Kind.LINK, "bits or bytes"),
        ("6M", Kind.DURATION, "minutes or months"),
        ("1h30", Kind.DURATION, "not a unit"),
        ("30m 1h", Kind.DURATION, "not a unit"),
        ("1,000", Kind.COUNT, "could be 1000 or 1"),
        ("900.000", Kind.COUNT, "could be 900000 or 900"),
        ("45", Kind.STORAGE_PRICE, "needs a unit"),
        ("45 /TB", Kind.STORAGE_PRICE, "not a unit"),
        ("0.02", Kind.TRANSFER_PRICE, "needs a unit"),
        ("€5", Kind.GPU_PRICE, "the currency is USD"),
    ],
)
def test_an_unclear_quantity_is_refused_with_its_cause(text, kind, cause):
    with pytest.raises(Unreadable, match=cause):
        parse_quantity(text, kind, currency="USD")


def test_a_headings_unit_serves_only_bare_numbers():
    assert parse_quantity("500", Kind.SIZE, unit="GB") == 0.5
    assert parse_quantity("2 TB", Kind.SIZE, unit="GB") == 2
    assert parse_quantity("1:30", Kind.DURATION, unit="mm:ss") == 90
    assert parse_quantity("1:30", Kind.DURATION, unit="h:mm") == 5400
    with pytest.raises(Unreadable, match=r"could be 0\.75% or 75%"):
        parse_quantity("0.75", Kind.FRACTION, unit="%")


def knowing(*numbers, point_by_default=True):
    conventions = Conventions(point_by_default)
    for number in numbers:
        conventions.learn_number(number)
    return conventions


@pytest.mark.parametrize(
    ("text", "others", "terabytes"),
    [("1,200 TB", ["2.5"], 1200), ("1,200 TB", ["2,5"], 1.2), ("1.200 TB", ["2,5"], 1200), ("1.200 TB", [], 1.2)],
)
def test_the_rest_of_the_file_settles_a_separator(text, others, terabytes):
    assert parse_quantity(text, Kind.SIZE, conventions=knowing(*others)) == terabytes


@pytest.mark.parametrize(
    ("text", "conventions"),
    [
        ("1,200", knowing("3,400")),
        ("1,200", knowing("2,5", "2.5")),
        ("1.200", knowing(point_by_default=False)),
        ("1.125", knowing("2,5")),
    ],
)
def test_a_separator_that_nothing_settles_is_refused(text, conventions):
    with pytest.raises(Unreadable, match="could be"):
        parse_quantity(text, Kind.RATIO, conventions=conventions)


@settings(max_examples=300)
@given(
    st.integers(0, 10**13),
    st.integers(0, 4),
    st.sampled_from([(".", ","), (".", ""), (".", "'"), (",", "."), (",", " "), (",", "\u00a0"), (",", "")]),
    st.sampled_from([("kB", 10**3), ("GB", 10**9), ("MiB", 2**20), ("TiB", 2**40), ("Gbit", 10**9 // 8)]),
    st.booleans(),
)
def test_a_number_in_any_locale_is_read_right_or_refused(digits, places, locale, unit, settled):
    mark, group = locale
    whole, part = divmod(digits, 10**places)
    text = f"{whole:,}".replace(",", group) + (f"{mark}{part:0{places}}" if places else "")
    conventions = knowing(*[f"2{mark}5"] * settled, point_by_default=False)
    try:
        value = parse_quantity(f"{text} {unit[0]}", Kind.SIZE, conventions=conventions)
    except Unreadable:
        assert not settled
    else:
        assert value == float(Fraction(digits, 10**places) * unit[1] / 10**12)


PIECES = [*"0123456789.,:-+/%$ eEhmsdPT'", "GB", "Gb", "per", "000", "٣", "²", "Oct", "2026", "\n"]


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join) | st.text(max_size=12))
def test_any_text_gives_a_value_or_a_reason_with_a_mend(text):
    for parse in (parse_date, *(lambda text, kind=kind: parse_quantity(text, kind) for kind in KINDS)):
        try:
            assert isinstance(parse(text), float | date)
        except Unreadable as error:
            assert error.message and error.mend


@pytest.mark.parametrize(
    "text",
    [
        *("2026-10-29", "2026/10/29", "20261029", "2026-10-29T08:00:00Z", "2026-10-29 08:00", "2026年10月29日"),
        *("29.10.2026", "29/10/2026", "10/29/2026", "10/29/26", "29-10-2026", "10/29/2026 8:00 AM"),
        *("29 Oct 2026", "29-Oct-26", "October 29th, 2026", "Thu, 29 Oct 2026", "29th of October 2026", "29OCT2026"),
    ],
)
def test_usual_spellings_of_a_date(text):
    assert parse_date(text) == date(2026, 10, 29)


@pytest.mark.parametrize("text", ["03/04/2026", "26-10-29", "2026-02-30", "Oct 2026", "46324", "soon", "1 jui 2026"])
def test_an_unclear_date_is_refused(text):
    with pytest.raises(Unreadable):
        parse_date(text)


def test_other_dates_or_the_heading_settle_day_and_month():
    conventions = Conventions()
    conventions.learn_date("10/29/2026")
    assert parse_date("03/04/2026", conventions) == date(2026, 3, 4)
    assert parse_date("03/04/2026", pattern="DD/MM/YYYY") == date(2026, 4, 3)
    assert parse_date("03.04.2026", conventions) == date(2026, 4, 3)
    conventions.learn_date("29/10/2026")
    with pytest.raises(Unreadable):
        parse_date("03/04/2026", conventions)


@pytest.mark.parametrize("typed", ["1y6m", "2 years 3m"])
def test_m_after_years_may_be_months(typed):
    with pytest.raises(Unreadable, match="minutes or months"):
        parse_quantity(typed, Kind.DURATION)
