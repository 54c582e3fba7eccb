"""A seeded share of benchmarks/mutations.py."""

import pytest

from tests.support import mutations
from tests.support.examples import EXAMPLES


@pytest.mark.parametrize("kind", mutations.KINDS)
def test_each_mutation_is_one_finding_with_its_code_and_cell(kind, tmp_path):
    turn = mutations.KINDS.index(kind)
    example = EXAMPLES[turn % 2 * -1]
    planted = mutations.batch(example, kind, turn // 2 % 2)
    assert len(planted) > 20
    assert mutations.missed_and_extra(example, planted, tmp_path / "mutant.xlsx") == ([], [])


@pytest.mark.seeds(4)
def test_an_effect_is_what_libreoffice_makes_of_the_file(seed, tmp_path, libreoffice):
    path = tmp_path / "mutant.xlsx"
    for attempt in range(seed * 100, seed * 100 + 100):  # to the first that moves a figure
        mutation = mutations.sample("cluster-512", attempt, main_figure=True)
        audit = mutations.audited_alone("cluster-512", mutation, path)
        (finding,) = audit.findings
        assert finding.area.address() == mutation.cell
        if finding.impact and finding.impact.figures:
            break
    assert finding.impact.figures
    assert mutations.disagreements("cluster-512", audit, libreoffice.save(path.read_bytes())) == {}
