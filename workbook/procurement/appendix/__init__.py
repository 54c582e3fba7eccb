"""The RFP appendix, as Markdown or as a Word document made from that Markdown."""

from pathlib import Path

from ...calculation.evaluation import Evaluation
from .context import template_context
from ..documents.seal import is_untouched_appendix, sealed_markdown
from .templates import render

__all__ = ["SUFFIXES", "appendix_bytes", "is_untouched_appendix"]

SUFFIXES = (".md", ".docx")


def appendix_bytes(
    evaluation: Evaluation, suffix: str, *, internal: bool = False, templates: Path | None = None
) -> bytes:
    """The whole file. `internal` adds prices, costs, owners, sources and notes; `templates` overrides sections."""
    if suffix not in SUFFIXES:
        raise ValueError(f"an appendix is {' or '.join(SUFFIXES)}, not {suffix}")
    text = render(template_context(evaluation, internal), templates)
    if suffix == ".md":
        return sealed_markdown(text)
    from ..documents.word import word_bytes

    inventory = evaluation.inventory
    return word_bytes(text, title=inventory.title, fingerprint=inventory.fingerprint, internal=internal)
