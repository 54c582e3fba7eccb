"""The RFP appendix, as Markdown or as a Word document made from that Markdown."""

from pathlib import Path

from ...calculation.evaluation import Evaluation
from ..documents import document_bytes
from ..documents.seal import is_untouched_appendix
from .context import Issue, template_context
from .templates import render

__all__ = ["SUFFIXES", "Issue", "appendix_bytes", "is_untouched_appendix"]

SUFFIXES = (".md", ".docx")


def appendix_bytes(
    evaluation: Evaluation,
    suffix: str,
    *,
    internal: bool = False,
    templates: Path | None = None,
    issue: Issue | None = None,
    anonymous: bool = False,
) -> bytes:
    """The whole file. `internal` adds prices, costs, owners, sources and notes; `templates` overrides sections.

    `anonymous` leaves parameter counts out. The names are those of the evaluation: see `Anonymous`.
    """
    if suffix not in SUFFIXES:
        raise ValueError(f"an appendix is {' or '.join(SUFFIXES)}, not {suffix}")
    text = render(template_context(evaluation, internal, issue, anonymous), templates)
    inventory, footer = evaluation.inventory, "Internal: not for suppliers. " * internal
    title = f"RFP appendix: {inventory.title}"
    return document_bytes(text, suffix, title=title, footer=footer, fingerprint=inventory.fingerprint)
