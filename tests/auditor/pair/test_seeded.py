"""Drifts hidden among structural edits, all made in LibreOffice, in workbooks that we did not build."""

import random

import pytest

from tests.support.cells import Cells
from tests.support.foreign import FOREIGN, drift_edits, drifted_cells, seeded_drifts


@pytest.mark.seeds(1)
@pytest.mark.parametrize("name", FOREIGN)
def test_drifts_are_found_among_structural_edits_and_priced_as_libreoffice_does(name, seed, libreoffice, audit_pair):
    written, harmless = FOREIGN[name].build(), FOREIGN[name].harmless
    saved, rearranged = libreoffice.save(written), libreoffice.save(written, harmless)
    for earlier in (written, saved):
        report = audit_pair(rearranged, earlier)
        assert (report["findings"], report["input_changes"], report["verdict"]) == ([], [], "clean")

    drifts = seeded_drifts(name, saved, seed)
    drifted = libreoffice.save(written, [*drift_edits(drifts), *harmless])
    report, cells = audit_pair(drifted, saved), [area.address() for area in drifted_cells(drifted, drifts)]
    findings = {finding["cell"]: finding for finding in report["findings"]}
    assert {cell: each["code"] for cell, each in findings.items()} == {
        cell: drift.code for cell, drift in zip(cells, drifts, strict=True)
    }
    assert (len(report["findings"]), report["input_changes"]) == (len(drifts), [])

    sound = Cells(rearranged)
    assert {cell: each["intended"] for cell, each in report["figures"].items()} == pytest.approx(
        {cell: sound[cell] for cell in report["figures"]}, abs=1e-6
    )
    priced = [(cell, drift) for cell, drift in zip(cells, drifts, strict=True) if drift.kind != "formula broken"]
    assert "unverified" not in [findings[cell]["impact"] for cell, _ in priced]
    for cell, drift in random.Random(seed).sample(priced, 1):
        alone, impact = Cells(libreoffice.save(written, [drift.edit, *harmless])), findings[cell]["impact"]
        for output in report["figures"].keys() - findings[cell].get("left_out", ()):
            ours = impact[output]["to"] if output in impact else sound[output]
            theirs = alone[output] if isinstance(alone[output], float | int) else None
            assert ours == pytest.approx(theirs, abs=1e-6), (drift, output)
        for output in report["checks"]:
            assert findings[cell]["checks"].get(output, {"to": sound[output]})["to"] == alone[output]
