import pytest

from workbook.auditor.json_report import audit_json
from workbook.sources import audit_any


@pytest.fixture
def audit_pair(tmp_path):
    """The JSON of the audit of two files' bytes."""

    def audit(new, old, **options):
        (tmp_path / "new.xlsx").write_bytes(new)
        (tmp_path / "old.xlsx").write_bytes(old)
        return audit_json(audit_any(tmp_path / "new.xlsx", tmp_path / "old.xlsx", **options))

    return audit
