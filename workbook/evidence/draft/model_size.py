"""A Hugging Face model's parameters: from the headers of its weights, or else from files that must agree."""

import hashlib
import json
import math
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import Problem, WorkbookError
from ...formats.cells import quoted
from ...formats.numbers import listed
from ..source import TextFile, read_text
from .architectures import architecture_of, parameters_of, rough_parameters

CONFIG, INDEX = "config.json", "model.safetensors.index.json"
_BYTES = {"float32": 4, "float16": 2, "bfloat16": 2}
_PACKED = re.compile(r"qweight|weight_packed|[._]blocks$|\.absmax$|weight_scale_2$")  # several weights in a number
_MXFP4 = re.compile(r"[._]blocks$")  # two weights in a byte
_NO_PARAMETER = re.compile(r"(weight|input|proj)[._]scales?(_inv)?$|inv_freq$|\.attn\.(masked_)?bias$|\.SCB$")
_LONGEST_HEADER = 100_000_000  # the format's own limit
_BY_HAND = "leave this source out, and write the count into the job, as `parameters: 70B`"
_WEIGHTS_OR_BY_HAND = f"Give the model's folder with its unpacked .safetensors files; or {_BY_HAND}"


@dataclass(frozen=True)
class ModelSize:
    file: str
    digest: str
    parameters: int
    method: str
    changed: datetime  # when the file was
    job: str
    notes: tuple[Problem, ...]


class _Count(NamedTuple):
    parameters: int
    method: str

    def __str__(self) -> str:
        return f"{self.parameters:,} by {self.method}"

    def agrees_with(self, other: "_Count") -> bool:
        return math.isclose(self.parameters, other.parameters, rel_tol=0.02)


def is_model(start: str) -> bool:
    return start.lstrip().startswith("{") and bool(re.search(r'"(architectures|model_type|weight_map)"\s*:', start))


def is_model_folder(folder: Path) -> bool:
    return (folder / CONFIG).is_file() or (folder / INDEX).is_file() or any(folder.glob("model*.safetensors"))


def read_model(content: TextFile, job: str = "") -> ModelSize:
    """A file that has its published name stands for its whole folder."""
    path = Path(content.file)
    if path.name in (CONFIG, INDEX):
        return read_model_folder(path.parent, job, content.file)
    return _model(content.file, [content], None, job)


def read_model_folder(folder: Path, job: str = "", file: str = "") -> ModelSize:
    texts = [read_text(path) for path in (folder / CONFIG, folder / INDEX) if path.is_file()]
    return _model(file or str(folder), texts, folder, job)


def _model(file: str, texts: list[TextFile], folder: Path | None, job: str) -> ModelSize:
    notes = [note for text in texts for note in text.notes]
    try:
        documents = [json.loads(text.text) for text in texts]
        index: dict[str, Any] = next((each for each in documents if "weight_map" in each), {})
        config: dict[str, Any] = next((each for each in documents if "weight_map" not in each), {})
        tensors = _tensors_in(folder, index) if folder else {}
        count = _from_tensors(tensors, config) or _cross_checked(file, config, index, notes)
        if not 0 < count.parameters < 1e15:
            raise ValueError(f"it gives {count.parameters} parameters")
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        message = f"this looks like a model's file, but a part is damaged ({error})"
        raise WorkbookError(Problem(file, message, f"Give it as it was published; or {_BY_HAND}")) from None
    if config.get("num_nextn_predict_layers") and count.method.startswith(CONFIG):
        notes.append(Problem(file, "its layers for predicting further tokens are not counted"))
    # One file has its own digest. Several have that of their digests.
    digests = [text.digest for text in texts] + ([repr(tensors)] if tensors else [])
    digest = texts[0].digest if texts and len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    changed = datetime.fromtimestamp(Path(file).stat().st_mtime)
    return ModelSize(file, digest, count.parameters, f"By {count.method}", changed, job, tuple(notes))


def _tensors_in(folder: Path, index: dict[str, Any]) -> dict[str, Any]:
    """Each tensor's type and shape. It is empty unless every file of weights is at hand."""
    names = sorted(set(index["weight_map"].values())) if index else []
    if not index:
        shards = sorted(path.name for path in folder.glob("model-*-of-*.safetensors"))
        whole = shards and {int(name.split("-of-")[1].split(".")[0]) for name in shards} == {len(shards)}
        names = shards if whole else ["model.safetensors"]
    tensors: dict[str, Any] = {}
    for name in names:
        try:
            with (folder / Path(name).name).open("rb") as weights:
                length = int.from_bytes(weights.read(8), "little")
                if not 0 < length < _LONGEST_HEADER:  # such as a pointer of Git LFS
                    return {}
                tensors |= json.loads(weights.read(length))
        except OSError:
            return {}
    tensors.pop("__metadata__", None)
    return tensors


def _from_tensors(tensors: dict[str, Any], config: dict[str, Any]) -> _Count | None:
    if not tensors or any(_PACKED.search(name) and not _MXFP4.search(name) for name in tensors):
        return None
    # A tied output layer may be stored too, as a copy of the embedding.
    tied = config.get("tie_word_embeddings") and any(re.search("embed|wte|shared", name) for name in tensors)
    total = 0
    for name, tensor in tensors.items():
        is_copy = tied and name.endswith("lm_head.weight")
        if not (is_copy or _NO_PARAMETER.search(name) or tensor["dtype"] in ("BOOL", "I64")):
            total += math.prod(tensor["shape"]) * (2 if _MXFP4.search(name) else 1)
    return _Count(total, "the headers of its weights")


def _cross_checked(file: str, config: dict[str, Any], index: dict[str, Any], notes: list[Problem]) -> _Count:
    """The count that all sources give, or two of three."""
    counts, lacks = [], []
    try:
        if config and (parameters := parameters_of(config)) is not None:
            counts.append(_Count(parameters, f"{CONFIG}, as {architecture_of(config)}"))
        elif config:
            lacks.append(f"the architecture {quoted(architecture_of(config))} is not known")
    except KeyError as error:
        lacks.append(f"it has no {error}")
    if any(map(_PACKED.search, index.get("weight_map", ()))):
        lacks.append("its weights are packed")
    elif index:
        counts += _from_index(index.get("metadata", {}), config)
        lacks.append("its index gives the weights' bytes, but not the bytes of one parameter")
    if not counts:
        raise WorkbookError(Problem(file, f"{listed(lacks)}, and parameters are not guessed", _WEIGHTS_OR_BY_HAND))

    best = max(counts, key=lambda count: sum(map(count.agrees_with, counts)))
    others = [count for count in counts if not count.agrees_with(best)]
    if len(counts) == 1 and not best.method.startswith(CONFIG):
        rough = rough_parameters(config)
        if rough and not 1 / 1.6 < best.parameters / rough < 1.6:
            others.append(_Count(rough, f"an estimate from {CONFIG}"))
        notes.append(Problem(file, f"nothing else in its folder confirms {best}", "Compare it with the model's card"))
    if others and sum(map(best.agrees_with, counts)) < 2:
        message = f"its files disagree on the parameters: {'; '.join(map(str, [best, *others]))}"
        raise WorkbookError(Problem(file, message, _WEIGHTS_OR_BY_HAND))
    if others:
        notes.append(Problem(file, f"{others[0]} is not used, since two other counts agree on {best.parameters:,}"))
    return best


def _from_index(metadata: dict[str, Any], config: dict[str, Any]) -> list[_Count]:
    stated, size = metadata.get("total_parameters"), metadata.get("total_size")
    counts = [_Count(int(stated), "the index's total_parameters")] if stated else []
    if not size or "quantization_config" in config:
        return counts
    dtype = config.get("dtype") or config.get("torch_dtype")
    if dtype in _BYTES:
        counts.append(_Count(int(size) // _BYTES[dtype], f"the index's total_size, in {dtype}"))
    elif stated:
        width = min((1, 2, 4), key=lambda width: abs(size / stated - width))
        counts.append(_Count(int(size) // width, f"the index's total_size, at {width} bytes each"))
    return counts
