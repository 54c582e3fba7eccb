"""Every audit lays its plan out again to check the manifest, and most tests audit one of a few plans."""

import json
from unittest.mock import patch

from workbook.inventory.records import to_plain
from workbook.sheets.build import BuiltWorkbook


def laid_out_once():
    """Within this context, audits share the fresh build of each plan, model and layout."""
    builds = {}

    def remembered(evaluation, *, full):
        key = json.dumps([to_plain(evaluation.inventory), evaluation.model.version, full])
        if key not in builds:
            builds[key] = BuiltWorkbook(evaluation, full=full)
        return builds[key]

    return patch("workbook.auditor.baseline.BuiltWorkbook", remembered)
