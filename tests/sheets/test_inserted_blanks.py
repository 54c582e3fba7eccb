"""Blank rows and columns, inserted anywhere, change no value in a workbook."""

import random

import pytest

from tests.support.examples import built, example_evaluation
from tests.support.spreading import moved_by_blanks
from tests.support.subsets import subset_evaluation


@pytest.mark.parametrize(("name", "full"), [("worked", True), ("five-years", False), ("cluster-1024", False)])
def test_in_an_example(name, full):
    assert moved_by_blanks(built(example_evaluation(name), full), random.Random(0)) == {}


@pytest.mark.seeds(1)
def test_in_a_plan_that_uses_a_part_of_the_fields(seed):
    assert moved_by_blanks(built(subset_evaluation(seed)), random.Random(seed)) == {}
