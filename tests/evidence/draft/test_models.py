import json
from pathlib import Path

import pytest

from tests.support.public import public
from workbook.evidence.draft.architectures import ARCHITECTURES

COUNTED = [json.loads(line) for line in (Path(__file__).parents[1] / "recorded/models.jsonl").read_text().splitlines()]
RECORDS = Path(__file__).parents[2] / "cases/records"
LLAMA = COUNTED[0]["config"]


@pytest.mark.parametrize("model", COUNTED, ids=lambda model: model["config"]["model_type"])
def test_the_count_is_that_of_transformers(draft, model):
    assert draft.source(draft.file(json.dumps(model["config"])))["parameters"] == model["parameters"]


def test_every_architecture_was_counted_there():
    counted = {model["config"]["architectures"][0] for model in COUNTED}
    assert set(ARCHITECTURES) - counted == {"GptOssForCausalLM"}  # which has its published count below


@pytest.mark.parametrize("file", ["", "config.json", "model.safetensors.index.json"])
@pytest.mark.parametrize(
    ("name", "parameters"), [("bad-count", 7_615_616_512), ("tied", 4_300_079_472), ("packed", 20_914_757_184)]
)
def test_records(draft, name, file, parameters):
    assert draft.source(RECORDS / f"model-{name}" / file)["parameters"] == parameters


def weights(name, **tensors):
    """Only the header of a safetensors file. Each tensor is its type and its shape."""
    parts = {key: {"dtype": dtype, "shape": shape} for key, (dtype, *shape) in tensors.items()}
    header = json.dumps(parts | {"__metadata__": {"format": "pt"}}).encode()
    Path(name).write_bytes(len(header).to_bytes(8, "little") + header)


def test_the_weights_count_for_any_architecture_once_every_file_is_there(draft):
    draft.file('{"architectures": ["New"], "tie_word_embeddings": true}', "config.json")
    tied = {"embed.weight": ("BF16", 100, 8), "lm_head.weight": ("BF16", 100, 8)}
    weights("model-00001-of-00002.safetensors", **tied, up=("F8_E4M3", 8, 32), up_weight_scale_inv=("F32", 2))
    assert "Give the model's folder with its unpacked .safetensors files" in draft.refusal(".")
    weights("model-00002-of-00002.safetensors", down_proj_blocks=("U8", 4, 16), down_proj_scales=("U8", 4))
    weights("consolidated.safetensors", everything=("BF16", 1184))
    assert draft.source(".")["parameters"] == 800 + 256 + 128
    weights("model-00002-of-00002.safetensors", qweight=("I32", 4, 16))
    assert "`parameters: 70B`" in draft.refusal(".")


@pytest.mark.parametrize("architecture", ["LlamaForCausalLM", "New"])
def test_an_index_that_gives_half_of_what_the_config_does_is_refused(draft, architecture):
    draft.file(json.dumps(LLAMA | {"architectures": [architecture], "dtype": "float32"}), "config.json")
    index = {"metadata": {"total_size": 2 * COUNTED[0]["parameters"]}, "weight_map": {}}
    assert "its files disagree" in draft.refusal(draft.file(json.dumps(index), "model.safetensors.index.json"))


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
