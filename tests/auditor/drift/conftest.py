import pytest

from tests.support.examples import example_bytes
from tests.support.xml_edit import edited
from workbook.sources import audit_file


@pytest.fixture
def saved(tmp_path):
    """The worked example, or `data`, on disk after edits to its XML."""

    def save(*edits, data=None, name="reviewed.xlsx"):
        (tmp_path / name).write_bytes(edited(data or example_bytes("worked"), *edits))
        return tmp_path / name

    return save


@pytest.fixture
def audited(saved):
    return lambda *edits, data=None, against=None: audit_file(saved(*edits, data=data), against)


@pytest.fixture
def reviewed(audited, libreoffice):
    """The audit of the worked example after edits in LibreOffice."""
    return lambda *edits: audited(data=libreoffice.save(example_bytes("worked"), [("unprotect",), *edits]))
