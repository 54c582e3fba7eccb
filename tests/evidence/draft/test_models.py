import json
from pathlib import Path

import pytest

from tests.support.public import public
from workbook.evidence.draft.model_size import ARCHITECTURES

COUNTED = [json.loads(line) for line in (Path(__file__).parents[1] / "recorded/models.jsonl").read_text().splitlines()]
LLAMA = COUNTED[0]["config"]


@pytest.mark.parametrize("model", COUNTED, ids=lambda model: model["config"]["model_type"])
def test_the_count_is_that_of_transformers(draft, model):
    assert draft.source(draft.file(json.dumps(model["config"])))["parameters"] == model["parameters"]


def test_every_architecture_was_counted_there():
    assert {model["config"]["architectures"][0] for model in COUNTED} == set(ARCHITECTURES)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("devstral/config.json", 23_572_403_200),
        ("devstral/model.safetensors.index.json", 23_572_403_200),
        ("granite-moe", 1_334_628_352),
    ],
)
def test_published_models(draft, name, parameters):
    found = draft.source(public("public/models") / name)
    assert (found["kind"], found["parameters"]) == ("model", parameters)


def test_an_older_index_needs_the_size_of_a_parameter(draft):
    index = draft.file('{"metadata": {"total_size": 14000}, "weight_map": {}}', "model.safetensors.index.json")
    assert "not the bytes of one parameter" in draft.refusal(index)
    draft.file('{"architectures": ["New"], "torch_dtype": "bfloat16"}', "config.json")
    assert (draft.source(index)["parameters"], draft.source(".")["parameters"]) == (7000, 7000)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LLAMA | {"architectures": ["LlamaForSequenceClassification"]}, "is not known"),
        ({key: value for key, value in LLAMA.items() if key != "vocab_size"}, "it has no 'vocab_size'"),
        (LLAMA | {"hidden_size": "wide"}, "hidden_size is no whole number"),
        ({"metadata": {"total_parameters": 5}, "weight_map": {"a.qweight": "x"}}, "packed"),
    ],
)
def test_nothing_is_guessed(draft, content, message):
    assert message in draft.refusal(draft.file(json.dumps(content)))
