"""A seeded share of benchmarks/mutations.py."""

import random

import pytest

from tests.support import mutations


@pytest.mark.seeds(1)
def test_each_mutation_is_one_finding_with_its_code_and_cell(seed, tmp_path):
    """Half of the formulas and names, each changed in one way; every kind is among them."""
    example, dice = ("cluster-512", "worked", "minimal")[seed % 3], random.Random(seed)
    shuffled = [mutation for mutation in mutations.mutations(example) if mutation.batch == seed % 2]
    dice.shuffle(shuffled)
    planted = list({(mutation.cell, mutation.kind in mutations.NAME_KINDS): mutation for mutation in shuffled}.values())
    formulas = [mutation for mutation in planted if mutation.kind not in mutations.NAME_KINDS]
    names = [mutation for mutation in planted if mutation.kind in mutations.NAME_KINDS]
    if example == "cluster-512":  # the smaller plans have no formula for some kinds
        assert {mutation.kind for mutation in planted} == set(mutations.KINDS)
    for changes in (formulas, names):  # apart, since a deleted name explains a #REF!
        assert mutations.missed_and_extra(example, changes, tmp_path / "mutant.xlsx") == ([], [])


@pytest.mark.seeds(1)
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
