"""The parameters of a language model of a known architecture, from its `config.json`. Every expert counts."""

from typing import Any, NamedTuple

# Gemma 3's files for text and images leave out what has its default.
_GEMMA_3_TEXT = {"vocab_size": 262_208, "num_attention_heads": 8, "num_key_value_heads": 4, "head_dim": 256}


class _Architecture(NamedTuple):
    """How a decoder differs from Llama's."""

    tied: bool = False  # the output shares the embedding's weights, unless the file says otherwise
    norms: int = 2  # in each layer
    query_norm: str = ""  # queries and keys are normed for each head, or as a whole
    biases: tuple[str, ...] = ("attention_bias",)  # the keys that add biases; `qkv_bias` is on unless stated
    experts: str = ""  # the key that counts them
    own_head_size: bool = False  # its default is not hidden size ÷ heads, so the file must give it
    sinks_and_biases: bool = False  # each head has a sink, and each expert has biases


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
    "GptOssForCausalLM": _Architecture(experts="num_local_experts", own_head_size=True, sinks_and_biases=True),
    "DeepseekV3ForCausalLM": _Architecture(experts="n_routed_experts"),
}


def architecture_of(config: dict[str, Any]) -> str:
    return str((config.get("architectures") or [config.get("model_type")])[0])


def parameters_of(config: dict[str, Any]) -> int | None:
    """None if the architecture is not known. A key that it needs raises `KeyError` if it is missing."""
    name = architecture_of(config)
    if name == "Gemma3ForConditionalGeneration":
        text = _GEMMA_3_TEXT | config["text_config"]
        return _decoder(text, "Gemma3ForCausalLM") + _siglip(config["vision_config"], _size(text, "hidden_size"))
    return _decoder(config, name) if name in ARCHITECTURES else None


def rough_parameters(config: dict[str, Any]) -> int | None:
    """The count if it were built like Llama, which is enough to show a factor of two. None for other shapes."""
    if any("expert" in key and value for key, value in config.items()) or config.get("is_encoder_decoder"):
        return None
    try:
        return _decoder({"tie_word_embeddings": True} | config, "LlamaForCausalLM")
    except KeyError:
        return None


def _siglip(config: dict[str, Any], text_width: int) -> int:
    """Gemma 3's encoder of images, with the layer that joins it to the text."""
    hidden, width, patch = (_size(config, key) for key in ("hidden_size", "intermediate_size", "patch_size"))
    embeddings = hidden * (3 * patch**2 + 1 + (_size(config, "image_size") // patch) ** 2)
    layer = 4 * hidden * (hidden + 1) + 2 * hidden * width + width + 5 * hidden
    return embeddings + _size(config, "num_hidden_layers") * layer + 2 * hidden + hidden * (text_width + 1)


def _decoder(config: dict[str, Any], name: str) -> int:
    design = ARCHITECTURES[name]
    hidden, layers = _size(config, "hidden_size"), _size(config, "num_hidden_layers")
    if layers > 10_000:
        raise ValueError(f"it has {layers} layers")
    attention = _latent_attention(config) if name.startswith("Deepseek") else _attention(config, design, name)
    embeddings = _size(config, "vocab_size") * hidden * (1 if config.get("tie_word_embeddings", design.tied) else 2)
    feed_forward = sum(_feed_forward(config, design, layer) for layer in range(layers))
    return embeddings + layers * (attention + design.norms * hidden) + feed_forward + hidden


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
    if design.sinks_and_biases:
        count += heads
    return count + {"": 0, "head": 2 * head, "whole": queries + keys}[design.query_norm]


def _latent_attention(config: dict[str, Any]) -> int:
    """DeepSeek passes queries, keys and values through a narrow layer, each with a norm."""
    keys = ("hidden_size", "num_attention_heads", "kv_lora_rank", "qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim")
    hidden, heads, latent, plain, rotary, value = (_size(config, key) for key in keys)
    rank = _size(config, "q_lora_rank") if config["q_lora_rank"] else 0
    query_inputs = rank or hidden
    queries = hidden * rank + rank + query_inputs * heads * (plain + rotary)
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
        has_biases = "mlp_bias" in design.biases and config.get("mlp_bias")
        return 3 * hidden * width + (2 * width + hidden if has_biases else 0)
    # Newer files spell the number of experts alike for every architecture.
    experts = _size(config, "num_local_experts" if design.experts not in config else design.experts)
    if design.experts != "num_local_experts":
        width = _size(config, "moe_intermediate_size")
    shared_experts = config.get("n_shared_experts") or 0
    shared = 3 * hidden * width * shared_experts
    if shared_width := config.get("shared_expert_intermediate_size"):
        shared += 3 * hidden * shared_width + hidden  # with its gate
    expert = 3 * hidden * width + hidden  # with its row in the router
    if design.sinks_and_biases:
        expert += 2 * width + hidden + 1
    return int(experts * expert + shared)
