"""A `transformers` encoder as a function from sentences to vectors."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from perfpred.collect.cache import cached, digest
from perfpred.errors import InputError, PerfpredError, unknown
from perfpred.progress import track

try:
    import torch
    import transformers
except ImportError as error:
    raise PerfpredError(
        f"Running an encoder needs {error.name}. Install it with: pip install 'perfpred[collect]'"
    ) from error

K = TypeVar("K")
Tokens = list[list[int]]

PRECISIONS = ("float32", "bfloat16")
MAX_TOKENS = 512
BATCH_TOKENS = {"cpu": 512, "cuda": 8192}
BLOCK = 1024
"""Sentences in one cache file, and so the most that a kill can cost."""


class Encoder:
    """The first `layer` layers of a model from the hub or a folder, with mean pooling.

    A frozen encoder defaults to two thirds of the layers, in `bfloat16` where the hardware has it.
    One that is to be fine-tuned defaults to every layer, in `float32`.
    """

    def __init__(
        self,
        name: str | Path,
        *,
        layer: int | None = None,
        precision: str | None = None,
        frozen: bool = True,
    ):
        self.name = str(name)
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        self.precision = precision or (_fastest_precision(self.device) if frozen else "float32")
        if self.precision not in PRECISIONS:
            raise unknown("precision", self.precision, PRECISIONS)
        config = _load(transformers.AutoConfig, self.name)
        if config.is_encoder_decoder or not hasattr(config, "num_hidden_layers"):
            raise InputError(f"{name} is not a plain text encoder. Give a model such as XLM-R.")
        depth = config.num_hidden_layers
        usual = round(depth * 2 / 3) if frozen else depth
        self.layer = usual if layer is None else layer
        if not 1 <= self.layer <= depth:
            raise InputError(f"{name} has layers 1 to {depth}, so not layer {layer}.")
        self.tokenizer = _load(transformers.AutoTokenizer, self.name)
        self.max_tokens = min(self.tokenizer.model_max_length, MAX_TOKENS)
        self.model, loading = _load(
            transformers.AutoModel,
            self.name,
            num_hidden_layers=self.layer,
            dtype=getattr(torch, self.precision),
            output_loading_info=True,
        )
        if lacking := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
            raise InputError(
                f"{name} lacks {len(lacking)} of the encoder's weights, such as {lacking[0]}, "
                "which would be random. Give a whole checkpoint."
            )
        self.model.to(self.device).eval()

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the configuration and weights in use, so also of layer and precision."""
        weights = hashlib.sha256()
        for name, tensor in sorted(self.model.state_dict().items()):
            weights.update(name.encode())
            weights.update(tensor.cpu().flatten().view(torch.uint8).numpy())
        config = self.model.config.to_diff_dict()
        config.pop("transformers_version", None)
        return digest(weights.hexdigest(), config, self.precision)

    @property
    def record(self) -> dict[str, object]:
        """What a reader needs to run the same encoder again."""
        return {
            "name": self.name,
            "layer": self.layer,
            "pooling": "mean",
            "max_tokens": self.max_tokens,
            "precision": self.precision,
            "device": self.device,
            "fingerprint": self.fingerprint,
            "torch": str(torch.__version__),
            "transformers": transformers.__version__,
        }

    def tokenize(self, texts: Iterable[str]) -> Tokens:
        """Each text's token ids, at most `max_tokens` of them."""
        return self.tokenizer(list(texts), truncation=True, max_length=self.max_tokens)["input_ids"]

    def embed(self, groups: Mapping[K, Tokens]) -> dict[K, np.ndarray]:
        """A float32 row per tokenized text of each group, computed once and then cached."""
        blocks = [
            (group, tokens[start : start + BLOCK])
            for group, tokens in groups.items()
            for start in range(0, len(tokens), BLOCK)
        ]
        vectors = defaultdict(list)
        for group, block in track(blocks, "Embedding"):
            key = digest(self.fingerprint, block)
            vectors[group].append(cached("embeddings", key, partial(self.encode, block)))
        return {group: np.concatenate(vectors.pop(group)) for group in groups}

    def encode(self, tokens: Tokens) -> np.ndarray:
        """A float32 row per tokenized text, computed now."""
        vectors = np.empty((len(tokens), self.model.config.hidden_size), np.float32)
        with torch.inference_mode():
            for rows in _batches(tokens, BATCH_TOKENS[self.device]):
                vectors[rows] = self.pool([tokens[row] for row in rows]).cpu().numpy()
        return vectors

    def pool(self, tokens: Tokens) -> Any:
        """One batch as a tensor: the mean of each text's token states."""
        batch = self.tokenizer.pad({"input_ids": tokens}, return_tensors="pt").to(self.device)
        mask = batch["attention_mask"].unsqueeze(-1)
        return (self.model(**batch).last_hidden_state.float() * mask).sum(1) / mask.sum(1)


def _batches(tokens: Tokens, budget: int) -> Iterator[list[int]]:
    """Rows of like length together, so that little time goes to padding."""
    rows = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
    start = 0
    while start < len(rows):
        size = max(1, budget // len(tokens[rows[start]]))
        yield rows[start : start + size]
        start += size


def _fastest_precision(device: str) -> str:
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "bfloat16" if native else "float32"


def _load(kind: Any, name: str, **options: Any) -> Any:
    # Weights that the checkpoint lacks, such as an unused pooler, must not vary the fingerprint.
    with _quiet(), torch.random.fork_rng():
        torch.manual_seed(0)
        try:
            return kind.from_pretrained(name, trust_remote_code=False, **options)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Could not load the encoder {name!r}. Give a hub name, or a folder that "
                f"save_pretrained wrote. The cause: {str(error).splitlines()[0]}"
            ) from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back the loader's bar, and its list of the weights that are left out on purpose."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **{**options, "disable": True})
    )
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)
