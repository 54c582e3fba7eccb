"""A Hugging Face model's parameters, from its `config.json` or its index of weights. Every expert counts."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import Problem, WorkbookError
from ...formats.cells import quoted
from ..source import TextFile, read_text

CONFIG, INDEX = "config.json", "model.safetensors.index.json"
_BYTES = {"float32": 4, "float16": 2, "bfloat16": 2}
_PACKED = re.compile(r"qweight|weight_packed|_blocks$|\.absmax$")
_BY_HAND = "State them with --set jobs.NAME.parameters=70B"


class _Architecture(NamedTuple):
    """How a decoder differs from Llama's."""

    tied: bool = False  # the output shares the embedding's weights, unless the file says otherwise
    norms: int = 2  # in each layer
    query_norm: str = ""  # queries and keys are normed for each head, or as a whole
    biases: tuple[str, ...] = ("attention_bias",)  # the keys that add biases; `qkv_bias` is on unless stated
    experts: str = ""  # the key that counts them
    own_head_size: bool = False  # its default is not hidden size ÷ heads, so the file must give it


_BOTH_BIASES = ("attention_bias", "mlp_bias")
ARCHITECTURES = {
    "LlamaForCausalLM": _Architecture(biases=_BOTH_BIASES),
    "MistralForCausalLM": _Architecture(biases=()),
    "MixtralForCausalLM": _Architecture(biases=(), experts="num_local_experts"),
    "GraniteForCausalLM": _Architecture(biases=_BOTH_BIASES),
    "GraniteMoeForCausalLM": _Architecture(experts="num_local_experts"),
    "Qwen2ForCausalLM": _Architecture(biases=("qkv_bias",)),
    "Qwen2MoeForCausalLM": _Architecture(biases=("qkv_bias",), experts="num_experts"),
    "Qwen3ForCausalLM": _Architecture(query_norm="head", own_head_size=True),
    "Qwen3MoeForCausalLM": _Architecture(query_norm="head", experts="num_experts"),
    "GemmaForCausalLM": _Architecture(tied=True, own_head_size=True),
    "Gemma2ForCausalLM": _Architecture(tied=True, norms=4, own_head_size=True),
    "Gemma3ForCausalLM": _Architecture(tied=True, norms=4, query_norm="head", own_head_size=True),
    "Phi3ForCausalLM": _Architecture(biases=()),
    "Olmo2ForCausalLM": _Architecture(query_norm="whole"),
    "DeepseekV3ForCausalLM": _Architecture(experts="n_routed_experts"),
}


@dataclass(frozen=True)
class ModelSize:
    file: str
    digest: str
    parameters: int
    method: str
    changed: datetime  # when the file was
    job: str
    notes: tuple[Problem, ...]


def is_model(start: str) -> bool:
    return start.lstrip().startswith("{") and bool(re.search(r'"(architectures|model_type|weight_map)"\s*:', start))


def read_model(content: TextFile, job: str = "") -> ModelSize:
    file, digest, text, notes = content
    try:
        data = json.loads(text)
        parameters, method = _from_index(file, data) if "weight_map" in data else _from_config(file, data)
        if not 0 < parameters < 1e15:
            raise ValueError(f"it gives {parameters} parameters")
    except KeyError as error:
        raise WorkbookError(Problem(file, f"it has no {error}, so its parameters are unknown", _BY_HAND)) from None
    except (TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        message = f"this looks like a model's file, but a part is damaged ({error})"
        raise WorkbookError(Problem(file, message, "Give it as it was published")) from None
    if data.get("num_nextn_predict_layers"):
        notes.append(Problem(file, "its layers for predicting further tokens are not counted"))
    changed = datetime.fromtimestamp(Path(file).stat().st_mtime)
    return ModelSize(file, digest, parameters, method, changed, job, tuple(notes))


def _from_index(file: str, index: dict[str, Any]) -> tuple[int, str]:
    if any(map(_PACKED.search, index["weight_map"])):
        raise WorkbookError(Problem(file, "its weights are packed, so they show no count", f"Give its {CONFIG}"))
    if "total_parameters" in index["metadata"]:
        return int(index["metadata"]["total_parameters"]), "The index's total_parameters"
    beside = Path(file).with_name(CONFIG)
    config = json.loads(read_text(beside).text) if beside.is_file() else {}
    dtype = config.get("dtype") or config.get("torch_dtype")
    if dtype not in _BYTES or "quantization_config" in config:
        message = "it gives the weights' bytes, but not the bytes of one parameter"
        raise WorkbookError(Problem(file, message, f"Put the unquantized model's {CONFIG} beside it. {_BY_HAND}"))
    return int(index["metadata"]["total_size"]) // _BYTES[dtype], f"The index's total_size, in {dtype}"


def _from_config(file: str, config: dict[str, Any]) -> tuple[int, str]:
    name = str((config.get("architectures") or [config.get("model_type")])[0])
    if name not in ARCHITECTURES:
        message = f"the architecture {quoted(name)} is not known, and its parameters are not guessed"
        raise WorkbookError(Problem(file, message, f"Give its {INDEX}. {_BY_HAND}"))
    design = ARCHITECTURES[name]
    hidden, layers = _size(config, "hidden_size"), _size(config, "num_hidden_layers")
    if layers > 10_000:
        raise ValueError(f"it has {layers} layers")
    attention = _latent_attention(config) if name.startswith("Deepseek") else _attention(config, design, name)
    embeddings = _size(config, "vocab_size") * hidden * (1 if config.get("tie_word_embeddings", design.tied) else 2)
    feed_forward = sum(_feed_forward(config, design, layer) for layer in range(layers))
    return embeddings + layers * (attention + design.norms * hidden) + feed_forward + hidden, f"Counted as {name}"


def _size(config: dict[str, Any], key: str) -> int:
    if not isinstance(config[key], int) or config[key] < 0:
        raise ValueError(f"{key} is no whole number")
    return int(config[key])


def _attention(config: dict[str, Any], design: _Architecture, name: str) -> int:
    hidden, heads = _size(config, "hidden_size"), _size(config, "num_attention_heads")
    head = _size(config, "head_dim") if design.own_head_size or config.get("head_dim") else hidden // heads
    # Files of the first Llama have no such key. Other architectures have defaults of their own, which are not assumed.
    ungrouped = config.get("num_key_value_heads", None if name.startswith("Llama") else 0) is None
    queries, keys = heads * head, (heads if ungrouped else _size(config, "num_key_value_heads")) * head
    count = hidden * 2 * (queries + keys)
    if "attention_bias" in design.biases and config.get("attention_bias"):
        count += queries + 2 * keys + hidden
    if "qkv_bias" in design.biases and config.get("qkv_bias", True):
        count += queries + 2 * keys
    return count + {"": 0, "head": 2 * head, "whole": queries + keys}[design.query_norm]


def _latent_attention(config: dict[str, Any]) -> int:
    """DeepSeek passes queries, keys and values through a narrow layer, each with a norm."""
    keys = ("hidden_size", "num_attention_heads", "kv_lora_rank", "qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim")
    hidden, heads, latent, plain, rotary, value = (_size(config, key) for key in keys)
    rank = _size(config, "q_lora_rank") if config["q_lora_rank"] else 0
    queries = hidden * rank + rank + (rank or hidden) * heads * (plain + rotary)
    keys_and_values = hidden * (latent + rotary) + latent + latent * heads * (plain + value)
    biases = rank + latent + rotary + hidden if config.get("attention_bias") else 0
    return queries + keys_and_values + heads * value * hidden + biases


def _feed_forward(config: dict[str, Any], design: _Architecture, layer: int) -> int:
    hidden, width = _size(config, "hidden_size"), _size(config, "intermediate_size")
    dense = (
        layer < config.get("first_k_dense_replace", 0)
        or layer in (config.get("mlp_only_layers") or ())
        or (layer + 1) % config.get("decoder_sparse_step", 1)
    )
    if dense or not design.experts:
        return 3 * hidden * width + (2 * width + hidden) * bool("mlp_bias" in design.biases and config.get("mlp_bias"))
    # Newer files spell the number of experts alike for every architecture.
    experts = _size(config, "num_local_experts" if design.experts not in config else design.experts)
    if design.experts != "num_local_experts":
        width = _size(config, "moe_intermediate_size")
    shared = 3 * hidden * width * (config.get("n_shared_experts") or 0)
    if shared_width := config.get("shared_expert_intermediate_size"):
        shared += 3 * hidden * shared_width + hidden  # with its gate
    return int(experts * (3 * hidden * width + hidden) + shared)  # each has a row in the router
