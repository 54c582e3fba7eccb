"""Blank rows and columns, inserted anywhere, change no value in a workbook."""

import random

import pytest

from tests.support.examples import EXAMPLES, example_evaluation
from tests.support.spreading import moved_by_blanks
from tests.support.subsets import subset_evaluation
from workbook.sheets.build import BuiltWorkbook


@pytest.mark.parametrize("full", [False, True], ids=["fitted", "full"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_in_an_example(name, full):
    assert moved_by_blanks(BuiltWorkbook(example_evaluation(name), full=full), random.Random(0)) == {}


@pytest.mark.seeds(2)
def test_in_a_plan_that_uses_a_part_of_the_fields(seed):
    assert moved_by_blanks(BuiltWorkbook(subset_evaluation(seed)), random.Random(seed)) == {}
