"""Train on each pivot or mix, and score on every target."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from perfpred.collect.cache import digest, load, store
from perfpred.collect.corpus import Corpus, Part, Run, Sample
from perfpred.collect.design import design_mixes
from perfpred.collect.finetune import FineTuning
from perfpred.collect.head import LinearHead
from perfpred.collect.tasks import Task, open_task
from perfpred.errors import InputError
from perfpred.progress import track
from perfpred.scores.mixes import Amounts, join_mix, written_amounts
from perfpred.version import __version__
lazy from perfpred.collect.encoder import Encoder
lazy from perfpred.collect.windows import Tokens

log = logging.getLogger(__name__)

Mix = Mapping[str, float]
Method = LinearHead | FineTuning


@dataclass(frozen=True)
class _Draw:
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
    design: str | None = None,
) -> pd.DataFrame:
    """Measure an `encoder` of `transformers` (a hub name or a folder) on a task.

    `task` is `sib200`, `pos`, `ner` or a folder of your own. By default a head reads the
    `layer` two thirds up, in the faster `precision`; fine-tuning reads the last, in `float32`.

    With `pivots` alone, a run trains on the whole of one pivot. `mixes` is a number of mixes to
    design over `pivots`, or a list of them, such as `["en:500,hi:100", {"en": 600}]`. The first
    `repeated` of them (by default, all) run with all `seeds`, the others with the first. `targets`
    defaults to every language with test sentences, and `method` to a `LinearHead`. `design` is
    that of `design_mixes`: by default `spread` for classification, and `practical` for tagging.

    The frame has `model` (`name`, or else the encoder's), `task`, `pivot` or `mix`, `seed`,
    `target` and `score`, on 0-1: accuracy, or for entities span F1, which a `metric` column then
    says. Its `attrs["record"]` says how it was made. Embeddings and finished runs are cached,
    so a second call resumes the first.
    """
    load_encoder = Encoder  # A missing torch is refused here, before any download.
    method = method or LinearHead()
    source = open_task(task)
    if isinstance(method, LinearHead) and method.centre is None:
        method = replace(method, centre=source.kind.centre)
    seeds = list(dict.fromkeys(map(int, seeds)))
    if not seeds or min(seeds) < 0:
        raise InputError("Give at least one seed, and none below 0.")
    listed = [written_amounts(mix) for mix in mixes] if isinstance(mixes, Iterable) else []
    if bool(pivots) == bool(listed) or (pivots and isinstance(mixes, Iterable)):
        raise InputError("Give either pivots, with or without a number of mixes, or listed mixes.")
    if design and not isinstance(mixes, int):
        raise InputError("A design needs a number of mixes to design.")
    design = design or source.kind.design
    chosen = [_sentences(source, mix) for mix in listed]
    pivot_labels = _labels(source, pivots or [pivot for mix in listed for pivot, _ in mix], "train")
    target_labels = _labels(source, targets or source.having("test"), "test")
    corpus = Corpus(source, list(pivot_labels), list(target_labels), centre=bool(method.centre))

    sizes = {pivot: corpus.size(pivot) for pivot in pivot_labels}
    if mixes is None:
        plan = {label: {pivot: sizes[pivot]} for pivot, label in pivot_labels.items()}
    else:
        if isinstance(mixes, int):
            chosen = design_mixes(sizes, mixes, seed=seeds[0], design=design)
        plan = {join_mix({pivot_labels[p]: n for p, n in mix.items()}): mix for mix in chosen}
    runs = _plan_runs(corpus, plan, seeds, repeated, method)

    model = load_encoder(encoder, layer=layer, precision=precision, frozen=method.frozen)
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
    if source.kind.metric != "accuracy":
        frame.insert(2, "metric", source.kind.metric)
    frame.attrs["record"] = {
        "perfpred": __version__,
        "metric": source.kind.metric,
        "method": {"name": method.name, **asdict(method)},
        "encoder": {**model.record, "pooling": source.kind.pooling},
        "task": {"name": source.name, "kind": source.kind.name, **source.credit},
        "train_sentences": {pivot_labels[pivot]: size for pivot, size in sizes.items()},
        "designed_mixes": mixes if isinstance(mixes, int) else None,
        "design": design if isinstance(mixes, int) else None,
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
) -> list[_Draw]:
    runs, skipped = [], 0
    for position, (label, mix) in enumerate(plan.items()):
        own = seeds if repeated is None or position < repeated else seeds[:1]
        # A seed reaches a head only through the sample; copies would pass for a noise of zero.
        if method.frozen and all(amount == corpus.size(pivot) for pivot, amount in mix.items()):
            skipped += len(own) - 1
            own = own[:1]
        runs += [_Draw(label, seed, corpus.sample(mix, seed)) for seed in own]
    if skipped:
        log.info(
            "Skipped %d repeats: a head on all of its pivots' sentences is the same for any seed.",
            skipped,
        )
    return runs


def _measure(
    model: Encoder, corpus: Corpus, method: Method, draws: list[_Draw]
) -> list[np.ndarray]:
    """Each run's score per target, from the cache where it has finished before."""
    kind = corpus.kind
    tokens = {
        part: kind.tokenize(frame, model.tokenizer, model.max_tokens)
        for part, frame in track(corpus.frames.items(), "Tokenizing")
    }
    texts = (windows[0] for own in tokens.values() for windows in own)
    if cut := sum(text.positions is None and len(text.ids) == model.max_tokens for text in texts):
        log.info("%d sentences reach the limit of %d tokens, and end there.", cut, model.max_tokens)
    content = _content_hashes(corpus, tokens)
    training = (method.name, asdict(method), kind.name, kind.length, kind.tolerance)
    setting = digest(__version__, model.fingerprint, training)
    tests = [content[target, "test"] for target in corpus.targets]
    keys, runs = [], {}
    for draw in draws:
        drawn = [(content[pivot, "train"], rows.tolist()) for pivot, rows in draw.sample.items()]
        run = Run(draw.sample, draw.seed, digest(setting, drawn, draw.seed))
        keys.append(digest(run.key, tests))
        runs[keys[-1]] = run
    scores = {key: found for key in runs if (found := load("runs", key)) is not None}
    if pending := {key: run for key, run in runs.items() if key not in scores}:
        measured = method.measure(model, corpus, tokens, list(pending.values()))
        for key, own in zip(pending, measured, strict=True):
            scores[key] = store("runs", key, np.array(own))
    return [scores[key] for key in keys]


def _content_hashes(corpus: Corpus, tokens: Mapping[Part, Tokens]) -> dict[Part, str]:
    """A hash of each split's tokens and labels, and of the sentences that centre it."""
    own = {
        part: digest(tokens[part], frame["label"].tolist()) for part, frame in corpus.frames.items()
    }
    centres = {
        language: (own[language, split], corpus.usable[language, split].tolist())
        for language, split in corpus.centres.items()
    }
    return {part: digest(own[part], centres.get(part[0])) for part in own}
