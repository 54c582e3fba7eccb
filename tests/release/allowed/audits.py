"""Differences in audits and merges."""

from .entry import BOTH, FIRST, Allowed

_CHOOSE = "An IF that became CHOOSE gives an error, as in LibreOffice. One engine now says so, where two differed."
_FEWER = "An audit reports the figures and checks that the workbook holds, and a rebuilt one holds fewer."

ALLOWED = [
    Allowed(BOTH, "audit mutated *", "/json/findings/order", "Findings with equal effects may come in another order."),
    Allowed(
        BOTH,
        "audit mutated *",
        "/json/*/actual",
        "An actual figure or check is given where it can be worked out, though others cannot.",
        released="^null$",
    ),
    Allowed(BOTH, "audit mutated formulas of worked", "/json/findings/added", _CHOOSE, today="broken-formula"),
    Allowed(FIRST, "audit mutated formulas of worked", "*/formula-changed 'Scenario members'!D9 nodes B", _CHOOSE),
    Allowed(("0.2.0",), "audit mutated formulas of worked", "*/formula-changed Summary!B6 read_required", _CHOOSE),
    Allowed(
        BOTH,
        "audit mutated formulas of *",
        "/json/findings/broken-formula */left_out",
        "The checks that were left out are now worked out, as LibreOffice has them.",
    ),
    Allowed(("0.2.0",), "audit a rebuilt merge*", "/json/model", "A rebuild uses today's model."),
    *(
        Allowed(("0.2.0",), "audit a rebuilt merge*", key, _FEWER, today="absent")
        for key in ("/json/figures/*", "/json/checks/*")
    ),
    *(
        Allowed(("0.2.0",), "audit a rebuilt merge*", key, "A comment follows its input, whose column has moved.")
        for key in ("/json/comments/Jobs!C8", "/json/comments/added")
    ),
]
