"""The paper's way to train: fine-tune every weight of the encoder."""

import copy
import math
from dataclasses import dataclass
from typing import ClassVar
lazy from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
lazy import torch
lazy from transformers import get_linear_schedule_with_warmup

from perfpred.collect.head import Classifier
from perfpred.collect.windows import vector_counts
from perfpred.errors import InputError, PerfpredError
from perfpred.progress import track
lazy from perfpred.collect.corpus import Corpus, Part, Run
lazy from perfpred.collect.encoder import Encoder
lazy from perfpred.collect.windows import Tokens

WARMUP = 0.1


@dataclass(frozen=True)
class FineTuning:
    """AdamW on the encoder and a linear layer, with a linear warm-up and decay.

    The weights after the last epoch are scored, so no held-out sentence chooses among them.
    """

    epochs: int = 10
    learning_rate: float = 2e-5
    batch_size: int = 16

    name: ClassVar[str] = "finetune"
    frozen: ClassVar[bool] = False
    centre: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if not (self.epochs > 0 and self.learning_rate > 0 and self.batch_size > 0):
            raise InputError(f"Every setting of {self} must be above 0.")

    def measure(
        self, encoder: Encoder, corpus: Corpus, tokens: Mapping[Part, Tokens], runs: Sequence[Run]
    ) -> Iterator[list[float]]:
        """Each run's score on every target. Each starts from a fresh copy of the encoder."""
        if encoder.precision != "float32":
            raise InputError("Fine-tuning needs float32, as bfloat16 rounds its updates away.")
        for run in track(runs, "Training"):
            chosen = [tokens[p, "train"][row] for p, rows in run.sample.items() for row in rows]
            classify = self._fit(encoder, chosen, corpus.train_labels(run.sample), run.seed)
            targets = track(corpus.targets, "Scoring")
            yield [corpus.score(name, classify(tokens[name, "test"])) for name in targets]
            del classify  # or this run's weights would stay in memory beside the next run's

    def _fit(
        self, pretrained: Encoder, tokens: Tokens, labels: np.ndarray, seed: int
    ) -> Callable[[Tokens], np.ndarray]:
        encoder = copy.copy(pretrained)
        encoder.model = copy.deepcopy(pretrained.model).train()
        classes, codes = np.unique(labels, return_inverse=True)
        truth = torch.as_tensor(codes, device=encoder.device).split(vector_counts(tokens))
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            head = torch.nn.Linear(encoder.width, len(classes))
            weights = [*encoder.model.parameters(), *head.to(encoder.device).parameters()]
            optimizer = torch.optim.AdamW(weights, lr=self.learning_rate, fused=True)
            batches = [
                rows.tolist()
                for _ in range(self.epochs)
                for rows in torch.randperm(len(tokens)).split(self.batch_size)
            ]
            warmup = int(WARMUP * len(batches))
            schedule = get_linear_schedule_with_warmup(optimizer, warmup, len(batches))
            for rows in track(batches, "Fine-tuning"):
                logits = head(encoder.pool([window for row in rows for window in tokens[row]]))
                loss = torch.nn.functional.cross_entropy(
                    logits, torch.cat([truth[r] for r in rows])
                )
                if not math.isfinite(loss.item()):
                    raise PerfpredError("Fine-tuning diverged. Lower the learning rate.")
                loss.backward()
                torch.nn.utils.clip_grad_norm_(weights, 1.0)
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
        encoder.model.eval()
        fitted = torch.column_stack([head.weight, head.bias]).detach().cpu().numpy()
        return lambda texts: Classifier(classes, fitted)(encoder.encode(texts))
