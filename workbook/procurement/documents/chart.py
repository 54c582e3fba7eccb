"""A chart of horizontal bars. In Markdown it is a comment that holds its data, which Word's writer draws."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

CHART = re.compile(r"<!-- chart (\{.*\}) -->")


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str
    categories: Sequence[str]
    series: Mapping[str, Sequence[float]]  # stacked in this order; one without a name is blank, and drops the legend

    def __str__(self) -> str:
        data = json.dumps(asdict(self)).replace(">", "\\u003e")  # or a name could end the comment
        return f"<!-- chart {data} -->"


def chart_in(text: str) -> Chart | None:
    found = CHART.fullmatch(text.strip())
    return Chart(**json.loads(found[1])) if found else None
