"""A released model is kept as data, and never changes."""

import pytest

from tests.support.examples import EXAMPLES, example_evaluation
from tests.support.figures import figure_values
from workbook.calculation.evaluation import Evaluation
from workbook.model.versions import MODEL_VERSION, RELEASED, as_stored, current_model, from_stored


def test_todays_declarations_are_those_kept_for_their_version():
    assert (RELEASED / f"{MODEL_VERSION}.json").read_text(encoding="utf-8") == as_stored(current_model()), (
        "If this version was released, raise MODEL_VERSION and add to REASONS. "
        "Then run python -m workbook.model.versions."
    )


def test_every_version_is_kept():
    kept = [from_stored((RELEASED / f"{version}.json").read_bytes()) for version in range(1, MODEL_VERSION + 1)]
    assert [model.version for model in kept] == list(range(1, MODEL_VERSION + 1))


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_kept_model_gives_the_figures_of_its_declarations(name):
    evaluation = example_evaluation(name)
    kept = from_stored(as_stored(current_model()))
    assert figure_values(Evaluation(evaluation.inventory, kept)) == figure_values(evaluation)
