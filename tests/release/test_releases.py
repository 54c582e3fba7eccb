"""On the files that each release wrote, today's code gives its verdicts, codes and figures. Wording may change.

record.py keeps a new release.
"""

import json
import lzma
import math
import re
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

import pytest

from tests.release.allowed import ALLOWED, Allowed
from tests.release.replay import replay

HERE = Path(__file__).parent
CASES = {path.parent.name: json.loads(path.read_bytes()) for path in sorted(HERE.glob("*/cases.json"))}
# Recorded cases that only repeat others on the same files and through the same code, by release. They are not replayed.
REPEATS = {
    "0.1.0": (
        r"(build|show) (blackwell-300b|minimal|overloaded|retention-cost)(\.xlsx)?|show cluster-512\.xlsx|build worked",
        r"explain (?!rto_met).*|(sensitivity|python) cluster-512|show (a what-if|failed checks strictly)",
        r"audit (cluster-512 against its inventory|against the copy as sent|manual calculation)",
        r"audit an? (unused|needed|input|number|latent|pasted) .*",
        r"audit (mutation .|mutated (names of .*|formulas of (minimal|cluster-512))|an annotated copy|input changes)",
        r"show (input changes|refuses drift)|diff (a repair|extracted today|reviewed in LibreOffice|after a trace)",
        r"python reviewed in LibreOffice|compare by .*|accept by a harder plan",
    ),
    "0.2.0": (
        r"show (?!worked|five-years)[\w-]+\.xlsx|show (merged|approved), full|show merged",
        r"(?!audit (as built|approved),).*, full",
        r"audit (mutation [^3]|mutated .* of (minimal|cluster-512)|.* against its inventory)",
        r"audit (an input out of range|a latent paste|manual calculation|an annotated copy)",
        r"audit (input changes|input changes and stale values|a pasted value|ops|comparison)|diff extracted today",
    ),
}
REPLAYED = [
    (release, case)
    for release, cases in CASES.items()
    for case in cases
    if not re.fullmatch("|".join(REPEATS.get(release, ())), case)
]
ABSENT = "(absent)"
NAMING_KEYS = ("id", "code", "cell", "path", "name", "subject")
# The keys whose text is a fact. Any other text is wording.
FACTS = {*NAMING_KEYS, "verdict", "severity", "result", "status", "kind", "unit", "fingerprint", "currency", "supplier"}
FACTS |= {"value", "from", "to", "issued", "intended", "actual", "overlap", "scenario", "cell holds", "winner"}


@cache
def recorded(release):
    return json.loads(lzma.decompress((HERE / release / "results.json.xz").read_bytes()))


def without_wording(result, key=""):
    if isinstance(result, dict):
        facts = {name: part for name, part in result.items() if not is_wording(part, name, key)}
        return {name: without_wording(part, name) for name, part in facts.items()}
    if isinstance(result, list):
        return [without_wording(part, key) for part in result if not is_wording(part, key, "")]
    return result


def is_wording(part, key, parent):
    is_result = parent == "checks" and key != "message"
    return isinstance(part, str) and key not in FACTS and not is_result


def differences(old, new, key=""):
    """Each as its key, the release's value and today's."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            yield from differences(value, new.get(name, ABSENT), f"{key}/{name}")
    elif isinstance(old, list) and isinstance(new, list):
        before, now = by_name(old), by_name(new)
        yield from differences(before, now, key)
        yield from ((f"{key}/added", ABSENT, item) for name, item in now.items() if name not in before)
        orders = [name for name in before if name in now], [name for name in now if name in before]
        if orders[0] != orders[1]:
            yield f"{key}/order", *orders
    elif type(old) in (int, float) and type(new) in (int, float):
        if not math.isclose(old, new, rel_tol=1e-9):
            yield key, old, new
    elif (type(old), old) != (type(new), new):
        yield key, old, new


def by_name(items):
    """A list's items by what names them, so that one more item is one difference. Those without a name are counted."""
    named, seen = {}, {}
    for item in items:
        words = [item.get(key) for key in NAMING_KEYS] if isinstance(item, dict) else [item]
        name = " ".join(word for word in words if isinstance(word, str))
        seen[name] = seen.get(name, 0) + 1
        named[name if name and seen[name] == 1 else f"{name}#{seen[name]}"] = item
    return named


def allows(entry, release, case, key, today, released):
    matches = release in entry.releases and fnmatchcase(case, entry.cases) and fnmatchcase(key, entry.key)
    values = (entry.today, today), (entry.released, released)
    return matches and all(re.search(pattern, json.dumps(value, ensure_ascii=False)) for pattern, value in values)


@pytest.mark.parametrize(("release", "case"), REPLAYED)
def test_today_gives_what_the_release_gave(release, case):
    result = replay(CASES[release][case], HERE / release / "files")
    unexplained = [
        f"{key}: {old!r:.200} is now {new!r:.200}"
        for key, old, new in differences(without_wording(recorded(release)[case]), without_wording(result))
        if not any(allows(entry, release, case, key, new, old) for entry in ALLOWED)
    ]
    assert not unexplained, "\n".join([f"{len(unexplained)} not in tests/release/allowed/:", *unexplained[:40]])


def test_each_allowed_difference_names_a_kept_case():
    for entry in ALLOWED:
        assert any(fnmatchcase(case, entry.cases) for release in entry.releases for case in CASES[release]), entry


@pytest.mark.parametrize(
    ("old", "new", "keys"),
    [
        ({"a": 33}, {"a": 33.00000000001, "b": 1}, []),
        ({"a": 33}, {"a": 33.000001}, ["/a"]),
        ({"a": None}, {}, ["/a"]),
        ({"a": 0, "b": True}, {"a": None, "b": 1}, ["/a", "/b"]),
        ([1, 2], [1, 3], ["/#2"]),
        (["x", "x"], ["x"], ["/x#2"]),
        (["x", "y"], ["y", "x"], ["/order"]),
        ([{"code": "b", "to": 1}], [{"code": "a", "to": 1}, {"code": "b", "to": 2}], ["/b/to", "/added"]),
    ],
)
def test_what_counts_as_a_difference(old, new, keys):
    assert [key for key, _, _ in differences(old, new)] == keys


def test_wording_is_left_out():
    result = {"verdict": "drift", "notes": ["A note"], "findings": [{"code": "bad-input", "message": "Oh", "to": 2}]}
    assert without_wording(result) == {"verdict": "drift", "notes": [], "findings": [{"code": "bad-input", "to": 2}]}


def test_an_entry_allows_only_what_it_names():
    entry = Allowed(("1",), "audit *", "*/notes/added", "A reason", today="earlier", released="null")
    difference = {
        "release": "1",
        "case": "audit a",
        "key": "/json/notes/added",
        "today": "An earlier model",
        "released": None,
    }
    assert allows(entry, **difference)
    assert [name for name in difference if allows(entry, **difference | {name: "other"})] == []
