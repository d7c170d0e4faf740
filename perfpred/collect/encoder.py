"""A `transformers` encoder as a function from sentences to vectors."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from perfpred.collect.cache import digest
from perfpred.collect.windows import Tokens, Window, text_windows
from perfpred.errors import InputError, PerfpredError, unknown

try:
    import torch
    import transformers
except ImportError as error:
    raise PerfpredError(
        f"Running an encoder needs {error.name}. In perfpred's folder: pip install '.[collect]'"
    ) from error

PRECISIONS = ("float32", "bfloat16")
MAX_TOKENS = 512
BATCH_TOKENS = {"cpu": 512, "cuda": 8192}


class Encoder:
    """The first `layer` layers of a model from the hub or a folder.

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
        if getattr(config, "adapter_reduction_factor", None) and hasattr(config, "languages"):
            raise InputError(
                f"{name} has an adapter for each language, and perfpred cannot choose among them. "
                "Give a model whose weights serve every language, such as XLM-R."
            )
        depth = config.num_hidden_layers
        usual = round(depth * 2 / 3) if frozen else depth
        self.layer = usual if layer is None else layer
        if not 1 <= self.layer <= depth:
            raise InputError(f"{name} has layers 1 to {depth}, so not layer {layer}.")
        self.tokenizer = _load(transformers.AutoTokenizer, self.name)
        if len(self.tokenizer) <= len(self.tokenizer.all_special_ids):
            raise InputError(f"{name} has no vocabulary. Save its tokenizer beside the model.")
        self._load_layers(depth)
        self.max_tokens = min(self.tokenizer.model_max_length, _positions(self.model), MAX_TOKENS)

    def _load_layers(self, depth: int) -> None:
        """Load the fewest layers that give the hidden state of `layer`.

        Some models normalise what leaves their last layer. Cut at `layer` they would give another
        state than the whole model has there, so they keep one layer more.
        """
        [[probe]] = text_windows(self.tokenizer, ["A test, in 2 parts."], 8)
        above = min(self.layer + 1, depth)
        expected = self._load_and_run(above, probe)
        if above > self.layer and not torch.allclose(
            self._load_and_run(self.layer, probe), expected
        ):
            self._load_and_run(above, probe)
        self.width: int = expected.shape[-1]

    def _load_and_run(self, count: int, probe: Window) -> Any:
        """Make the first `count` layers the model, and give its states for the probe."""
        self.model: Any = None  # so that two models are never in memory at once
        model, loading = _load(
            transformers.AutoModel,
            self.name,
            num_hidden_layers=count,
            dtype=getattr(torch, self.precision),
            output_loading_info=True,
        )
        if lacking := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
            raise InputError(
                f"{self.name} lacks {len(lacking)} of the encoder's weights, such as {lacking[0]}, "
                "which would be random. Give a whole checkpoint."
            )
        self.model = model.to(self.device).eval()
        with torch.inference_mode():
            return self._states([probe])[0]

    @property
    def _goes_deeper(self) -> bool:
        return self.model.config.num_hidden_layers > self.layer

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the configuration and weights in use, so also of layer and precision."""
        weights = hashlib.sha256()
        for name, tensor in sorted(self.model.state_dict().items()):
            weights.update(name.encode())
            weights.update(tensor.cpu().flatten().view(torch.uint8).numpy())
        config = self.model.config.to_diff_dict()
        config.pop("transformers_version", None)
        if self._goes_deeper:
            config["layer"] = self.layer
        return digest(weights.hexdigest(), config, self.precision)

    @property
    def record(self) -> dict[str, object]:
        """What a reader needs to run the same encoder again."""
        return {
            "name": self.name,
            "layer": self.layer,
            "max_tokens": self.max_tokens,
            "precision": self.precision,
            "device": self.device,
            "fingerprint": self.fingerprint,
            "torch": str(torch.__version__),
            "transformers": transformers.__version__,
        }

    def encode(self, tokens: Tokens) -> np.ndarray:
        """The float32 rows of each window in turn, computed now."""
        windows = [window for sentence in tokens for window in sentence]
        starts = np.cumsum([0, *(window.vectors for window in windows)])
        vectors = np.empty((starts[-1], self.width), np.float32)
        with torch.inference_mode():
            for batch in _batches([window.ids for window in windows], BATCH_TOKENS[self.device]):
                rows = np.concatenate([np.arange(starts[i], starts[i + 1]) for i in batch])
                vectors[rows] = self.pool([windows[i] for i in batch]).cpu().numpy()
        return vectors

    def pool(self, windows: Sequence[Window]) -> Any:
        """One batch as a tensor: each window's mean state, or its states at its positions."""
        states, mask = self._states(windows)
        if windows[0].positions is None:
            return (states * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)
        return torch.cat([row[w.positions] for row, w in zip(states, windows, strict=True)])

    def _states(self, windows: Sequence[Window]) -> tuple[Any, Any]:
        """The hidden states of `layer`, and the mask that tells tokens from padding."""
        pad = partial(torch.nn.utils.rnn.pad_sequence, batch_first=True)
        own = [torch.tensor(window.ids, device=self.device) for window in windows]
        # The mask hides the padding, so any id serves where the tokenizer has none for it.
        ids = pad(own, padding_value=self.tokenizer.pad_token_id or 0)
        mask = pad([torch.ones_like(row) for row in own])
        deeper = self._goes_deeper
        with _refusing(f"Could not run {self.name} as a text encoder."):
            output = self.model(input_ids=ids, attention_mask=mask, output_hidden_states=deeper)
            states = output.hidden_states[self.layer] if deeper else output.last_hidden_state
        if states.shape[:2] != mask.shape:
            raise InputError(f"{self.name} gives no state per token at layer {self.layer}.")
        return states.float(), mask


def _positions(model: Any) -> int:
    """How many tokens the model has positions for."""
    count = getattr(model.config, "max_position_embeddings", None) or -1
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    # RoBERTa and its kin number their positions from one past the padding id.
    padding = getattr(table, "padding_idx", None)
    return MAX_TOKENS if count < 0 else count - (0 if padding is None else padding + 1)


def _batches(tokens: list[list[int]], budget: int) -> Iterator[list[int]]:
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
    remedy = "Give a hub name, or a folder that save_pretrained wrote."
    with (
        _quiet(),
        torch.random.fork_rng(),
        _refusing(f"Could not load the encoder {name!r}. {remedy}"),
    ):
        torch.manual_seed(0)
        return kind.from_pretrained(name, trust_remote_code=False, **options)


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    """Turn a failure inside `transformers`, whose models raise errors of any type, into a line."""
    try:
        yield
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise InputError(f"{message} The cause: {cause}") from error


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
