"""Time `collect_scores` beside the plain loop that encodes the sentences again for every run.

Both train the same head on the same mixes, with XLM-R cut to eight layers, from an empty cache.
The plain loop is timed in full on a few mixes; its time for more follows from its sentences per
second, since it encodes every sentence of every run.
"""

import os
import tempfile
import time

import click
import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from perfpred.collect import LinearHead, collect_scores, design_mixes, sib200
from perfpred.collect.head import unit

ENCODER = "FacebookAI/xlm-roberta-base"
PIVOTS = ["eng_Latn", "hin_Deva"]
TARGETS = ["deu_Latn", "swh_Latn", "yor_Latn"]


def plain_loop(mixes):
    """Run each mix from scratch, in float32 and in the files' order, and give the seconds."""
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModel.from_pretrained(ENCODER, num_hidden_layers=8).eval()

    @torch.inference_mode()
    def encode(frame):
        texts, vectors = frame["text"].tolist(), []
        for start in range(0, len(texts), 32):
            batch = tokenizer(texts[start : start + 32], padding=True, return_tensors="pt")
            mask = batch["attention_mask"].unsqueeze(-1)
            vectors.append((model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1))
        return torch.cat(vectors).numpy()

    def centred(language, frame):
        return unit(encode(frame) - encode(sib200.read_split(language, "dev")).mean(axis=0))

    start = time.perf_counter()
    for mix in mixes:
        drawn = {p: sib200.read_split(p, "train").sample(n, random_state=0) for p, n in mix.items()}
        head = LinearHead().fit(
            np.concatenate([centred(pivot, frame) for pivot, frame in drawn.items()]),
            np.concatenate([frame["label"] for frame in drawn.values()]),
        )
        for target in TARGETS:
            head(centred(target, sib200.read_split(target, "test")))
    return time.perf_counter() - start


def sentences(mixes):
    """How many sentences the plain loop encodes for these mixes."""
    dev, test = (len(sib200.read_split(PIVOTS[0], split)) for split in ("dev", "test"))
    return sum(sum(mix.values()) + dev * len(mix) + (dev + test) * len(TARGETS) for mix in mixes)


def timed_collect(mixes):
    start = time.perf_counter()
    collect_scores(ENCODER, mixes=mixes, targets=TARGETS)
    return time.perf_counter() - start


@click.command(help=__doc__)
@click.option("--runs", default=100, help="Mixes to collect.")
@click.option("--plain-runs", default=2, help="How many of them the plain loop really runs.")
def main(runs, plain_runs):
    size = len(sib200.read_split(PIVOTS[0], "train"))
    mixes = design_mixes(dict.fromkeys(PIVOTS, size), runs)
    few = mixes[:plain_runs]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["PERFPRED_CACHE"] = cache
        measured = plain_loop(few)
        cold, resumed = timed_collect(mixes), timed_collect(mixes)
    plain = measured * sentences(mixes) / sentences(few)
    print(f"plain loop, {len(few)} runs: {measured:.1f} s; scaled to {runs} runs: {plain:.0f} s")
    print(f"collect, {runs} runs: {cold:.1f} s, {plain / cold:.0f} times as fast")
    print(f"collect again, all cached: {resumed:.1f} s")


if __name__ == "__main__":
    main()
