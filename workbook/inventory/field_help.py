"""What someone who fills in a field needs to know."""

from ..model.fields import Field


def help_text(field: Field, *, with_choices: bool = False) -> str:
    sentences = [field.about]
    if with_choices and field.choices:
        sentences.append(f"One of {', '.join(field.choices)}")
    if default := field.default_words:
        unit = f" {field.kind.unit}" if field.default and field.kind.unit in ("s", "bytes") else ""
        sentences.append(f"Default: {default}{unit}")
    return ". ".join(sentences) + "."
