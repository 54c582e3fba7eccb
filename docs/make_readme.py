"""Make the README's picture of the summary and its audit report: uv run python -m docs.make_readme

The picture needs LibreOffice and poppler's pdftoppm.
"""

import contextlib
import re
import subprocess
import tempfile
from pathlib import Path

from click.testing import CliRunner

import workbook
from tests.support.xml_edit import edited
from workbook.cli import main

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
REPORT = re.compile(r"(?<=\$ workbook audit reviewed\.xlsx\n).*?(?=```)", re.DOTALL)


def audit_report() -> str:
    """Of the worked example, after someone has typed 5 over job B's cold reads."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        book, _ = workbook.build(ROOT / "inventories/example-worked.yaml")
        cell = workbook.evaluate(book).to_dict()["jobs"]["B"]["read_cold"]["cell"]
        Path("reviewed.xlsx").write_bytes(edited(book.read_bytes(), ("set_value", cell, 5), ("drop_stored_values",)))
        return CliRunner().invoke(main, ["audit", "reviewed.xlsx"], catch_exceptions=False).stdout


def draw_summary(picture: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        book, _ = workbook.build(ROOT / "inventories/example-five-years.yaml", folder)
        profile = f"-env:UserInstallation={Path(folder, 'profile').as_uri()}"
        subprocess.run(["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, book], check=True)
        within_margins = ["-r", "110", "-x", "45", "-y", "70", "-W", "825", "-H", "1110"]
        pdf, stem = book.with_suffix(".pdf"), picture.with_suffix("")
        subprocess.run(["pdftoppm", "-png", "-singlefile", *within_margins, pdf, stem], check=True)


if __name__ == "__main__":
    README.write_text(REPORT.sub(lambda _: audit_report(), README.read_text(encoding="utf-8")), encoding="utf-8")
    draw_summary(ROOT / "docs/summary.png")
