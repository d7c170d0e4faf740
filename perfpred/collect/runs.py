"""Train on each pivot or mix, and score on every target."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from perfpred.collect.cache import cached, digest
from perfpred.collect.corpus import Corpus, Sample
from perfpred.collect.design import design_mixes
from perfpred.collect.finetune import FineTuning
from perfpred.collect.head import LinearHead
from perfpred.collect.tasks import Task, open_task
from perfpred.errors import InputError
from perfpred.progress import track
from perfpred.scores.mixes import Amounts, join_mix, written_amounts
from perfpred.version import __version__

if TYPE_CHECKING:
    from perfpred.collect.encoder import Encoder, Tokens

log = logging.getLogger(__name__)

Mix = Mapping[str, float]
Method = LinearHead | FineTuning


@dataclass(frozen=True)
class _Run:
    label: str
    seed: int
    sample: Sample


def collect_scores(
    encoder: str | Path,
    task: str | Path = "sib200",
    *,
    pivots: Sequence[str] = (),
    mixes: int | Sequence[Mix | str] | None = None,
    targets: Sequence[str] = (),
    seeds: Sequence[int] = (0,),
    repeated: int | None = None,
    method: Method | None = None,
    layer: int | None = None,
    precision: str | None = None,
    name: str | None = None,
) -> pd.DataFrame:
    """Measure a `transformers` encoder (a hub name or a folder) on `sib200` or a task's folder.

    With `pivots` alone, a run trains on the whole of one pivot. `mixes` is a number of mixes to
    design over `pivots`, or a list of them, such as `["en:500,hi:100", {"en": 600}]`. The first
    `repeated` of them (by default, all) run with every seed, the others with the first. `targets`
    defaults to every language with test sentences, and `method` to a `LinearHead`.

    The frame has `model` (`name`, or else the encoder's), `task`, `pivot` or `mix`, `seed`,
    `target` and `score`, the accuracy on 0-1. Its `attrs["record"]` says how it was made.
    Embeddings and finished runs are cached, so a second call resumes the first.
    """
    from perfpred.collect.encoder import Encoder

    method = method or LinearHead()
    source = open_task(task)
    seeds = list(dict.fromkeys(map(int, seeds)))
    if not seeds or min(seeds) < 0:
        raise InputError("Give at least one seed, and none below 0.")
    listed = [written_amounts(mix) for mix in mixes] if isinstance(mixes, Iterable) else []
    if bool(pivots) == bool(listed) or (pivots and isinstance(mixes, Iterable)):
        raise InputError("Give either pivots, with or without a number of mixes, or listed mixes.")
    chosen = [_sentences(source, mix) for mix in listed]
    pivot_labels = _labels(source, pivots or [pivot for mix in listed for pivot, _ in mix], "train")
    target_labels = _labels(source, targets or source.having("test"), "test")
    corpus = Corpus(source, list(pivot_labels), list(target_labels), centre=method.centre)

    sizes = {pivot: corpus.size(pivot) for pivot in pivot_labels}
    if mixes is None:
        plan = {label: {pivot: sizes[pivot]} for pivot, label in pivot_labels.items()}
    else:
        if isinstance(mixes, int):
            chosen = design_mixes(sizes, mixes, seed=seeds[0])
        plan = {join_mix({pivot_labels[p]: n for p, n in mix.items()}): mix for mix in chosen}
    runs = _plan_runs(corpus, plan, seeds, repeated, method)

    model = Encoder(encoder, layer=layer, precision=precision, frozen=method.frozen)
    scores = _measure(model, corpus, method, runs)
    column = "pivot" if mixes is None else "mix"
    frame = pd.DataFrame(
        {
            "model": name or Path(encoder).resolve().name,
            "task": source.name,
            column: [run.label for run in runs for _ in target_labels],
            "seed": [run.seed for run in runs for _ in target_labels],
            "target": list(target_labels.values()) * len(runs),
            "score": np.concatenate(scores).round(4),
        }
    )
    frame.attrs["record"] = {
        "perfpred": __version__,
        "metric": "accuracy",
        "method": {"name": method.name, **asdict(method)},
        "encoder": model.record,
        "task": {"name": source.name, **source.credit},
        "train_sentences": {pivot_labels[pivot]: size for pivot, size in sizes.items()},
        "designed_mixes": mixes if isinstance(mixes, int) else None,
        "seeds": sorted({run.seed for run in runs}),
        "runs": len(runs),
        "targets": len(target_labels),
    }
    return frame


def _labels(task: Task, spellings: Iterable[str], split: str) -> dict[str, str]:
    """The user's first spelling of each language, by the task's spelling."""
    labels: dict[str, str] = {}
    for spelling in spellings:
        labels.setdefault(task.find(spelling, split), spelling)
    if not labels:
        raise InputError(f"{task.name} has no {split} sentences. Add a {split} file per language.")
    return labels


def _sentences(task: Task, mix: Amounts) -> dict[str, int]:
    """A mix's number of sentences per pivot, by the task's spelling."""
    whole = {task.find(pivot, "train"): int(n) for pivot, n in mix if n and n.is_integer()}
    if not whole or len(whole) < len(mix):
        raise InputError(
            f"The mix of {', '.join(pivot for pivot, _ in mix) or 'nothing'} needs each pivot "
            "once, with a whole number of sentences, as in en:500,hi:100."
        )
    return whole


def _plan_runs(
    corpus: Corpus,
    plan: Mapping[str, Mapping[str, int]],
    seeds: Sequence[int],
    repeated: int | None,
    method: Method,
) -> list[_Run]:
    runs, skipped = [], 0
    for position, (label, mix) in enumerate(plan.items()):
        own = seeds if repeated is None or position < repeated else seeds[:1]
        # A seed reaches a head only through the sample; copies would pass for a noise of zero.
        if method.frozen and all(amount == corpus.size(pivot) for pivot, amount in mix.items()):
            skipped += len(own) - 1
            own = own[:1]
        runs += [_Run(label, seed, corpus.sample(mix, seed)) for seed in own]
    if skipped:
        log.info(
            "Skipped %d repeats: a head on all of its pivots' sentences is the same for any seed.",
            skipped,
        )
    return runs


def _measure(model: Encoder, corpus: Corpus, method: Method, runs: list[_Run]) -> list[np.ndarray]:
    """Each run's accuracy per target, from the cache where it has finished before."""
    parts = track(corpus.frames.items(), "Tokenizing")
    tokens = {part: model.tokenize(frame["text"]) for part, frame in parts}
    if cut := sum(len(ids) == model.max_tokens for texts in tokens.values() for ids in texts):
        log.info("%d sentences reach the limit of %d tokens, and end there.", cut, model.max_tokens)
    content = _content_hashes(corpus, tokens)
    tests = [content[target, "test"] for target in corpus.targets]
    setting = digest(__version__, model.fingerprint, method.name, asdict(method), tests)
    train = method.prepare(model, corpus, tokens)

    def score(run: _Run) -> np.ndarray:
        return corpus.accuracies(train(run.sample, run.seed))

    def key(run: _Run) -> str:
        drawn = [(content[pivot, "train"], rows.tolist()) for pivot, rows in run.sample.items()]
        return digest(setting, drawn, run.seed)

    return [cached("runs", key(run), partial(score, run)) for run in track(runs, "Training")]


def _content_hashes(
    corpus: Corpus, tokens: Mapping[tuple[str, str], Tokens]
) -> dict[tuple[str, str], str]:
    """A hash of each split's tokens and labels, and of the sentences that centre it."""
    own = {
        part: digest(tokens[part], frame["label"].tolist()) for part, frame in corpus.frames.items()
    }
    centres = {
        language: (own[language, split], corpus.usable[language, split].tolist())
        for language, split in corpus.centres.items()
    }
    return {part: digest(own[part], centres.get(part[0])) for part in own}
