"""The RFP appendix, as Markdown or as a Word document made from that Markdown."""

from pathlib import Path

from ...calculation.evaluation import Evaluation
from ..bids.award_terms import AwardTerms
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
    named: bool = False,
    terms: AwardTerms | None = None,
) -> bytes:
    """The whole file, by default as suppliers may see it.

    `named` gives the plan's own names and title. `internal` gives those too, with a page for the board and all that
    suppliers do not see. `templates` overrides sections, and `terms` says how bids are costed.
    """
    if suffix not in SUFFIXES:
        raise ValueError(f"an appendix is {' or '.join(SUFFIXES)}, not {suffix}")
    context = template_context(evaluation, internal, issue, named=named, terms=terms)
    title, footer = f"RFP appendix: {context['title']}", "Internal: not for suppliers. " if internal else ""
    text, fingerprint = render(context, templates), str(context["fingerprint"])
    return document_bytes(text, suffix, title=title, footer=footer, fingerprint=fingerprint)
