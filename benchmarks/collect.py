"""Time `collect_scores` beside the plain loop that encodes the sentences again for every run.

Both train the same head on the same mixes, with XLM-R cut to eight layers, from an empty cache.
The plain loop is timed in full on a few mixes; its time for more follows from its sentences per
second, since it encodes every sentence of every run. It centres only for classification, which
favours it on tagging. Times are CPU times.
"""

import multiprocessing
import os
import resource
import secrets
import tempfile
import time

import click
import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from perfpred.collect import LinearHead, collect_scores, design_mixes
from perfpred.collect.head import Classifier, unit
from perfpred.collect.tasks import open_task

ENCODER = "FacebookAI/xlm-roberta-base"
PIVOTS = ["en", "hi"]
TARGETS = ["de", "sw", "yo"]


def plain_loop(task, mixes):
    """Run each mix from scratch, in float32 and in the files' order, and give the seconds."""
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModel.from_pretrained(ENCODER, num_hidden_layers=8).eval()

    def sentence_means(frame):
        batch = tokenizer(frame["text"].tolist(), padding=True, return_tensors="pt")
        mask = batch["attention_mask"].unsqueeze(-1)
        return (model(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)

    def first_subwords(frame):
        words = [list(own) for own in frame["words"]]
        batch = tokenizer(words, is_split_into_words=True, padding=True, return_tensors="pt")
        states = model(**batch).last_hidden_state
        firsts = [map(batch.word_ids(i).index, range(len(own))) for i, own in enumerate(words)]
        return torch.cat([row[list(own)] for row, own in zip(states, firsts, strict=True)])

    @torch.inference_mode()
    def encode(frame):
        pool = first_subwords if "words" in frame else sentence_means
        return torch.cat([pool(frame[at : at + 32]) for at in range(0, len(frame), 32)]).numpy()

    def vectors(language, frame):
        centred = "dev" in task.splits[language]
        mean = encode(task.read(language, "dev")).mean(axis=0) if centred else 0
        return unit(encode(frame) - mean) * task.kind.length

    start = time.process_time()
    for mix in mixes:
        drawn = {p: task.read(p, "train").sample(n, random_state=0) for p, n in mix.items()}
        labels = np.concatenate([task.kind.labels(frame).flat for frame in drawn.values()])
        train = np.concatenate([vectors(pivot, frame) for pivot, frame in drawn.items()])
        head = Classifier(np.unique(labels), LinearHead().fit(train, labels, task.kind))
        for target in (task.find(name, "test") for name in TARGETS):
            head(vectors(target, task.read(target, "test")))
    return time.process_time() - start


def sentences(task, mixes):
    """How many sentences the plain loop encodes for these mixes."""
    english = task.find("en", "test")
    sizes = {split: len(task.read(english, split)) for split in task.splits[english]}
    dev, test = sizes.get("dev", 0), sizes["test"]
    return sum(sum(mix.values()) + dev * len(mix) + (dev + test) * len(TARGETS) for mix in mixes)


def timed_collect(task, mixes):
    start = time.process_time()
    collect_scores(ENCODER, task.name, mixes=mixes, targets=TARGETS)
    return time.process_time() - start


def peak_memory(name, count):
    """The megabytes at this process's peak, after a run on English and `count` targets."""
    targets = open_task(name).having("test")[:count]
    # A new seed, or the run would come from the cache.
    collect_scores(ENCODER, name, mixes=["en:300"], targets=targets, seeds=[secrets.randbits(32)])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


@click.command(help=__doc__)
@click.option("--task", "name", type=click.Choice(["sib200", "pos"]), default="sib200")
@click.option("--runs", default=100, help="Mixes to collect.")
@click.option("--plain-runs", default=2, help="How many of them the plain loop really runs.")
@click.option("--memory", is_flag=True, help="Instead, peak memory by languages, with your cache.")
def main(name, runs, plain_runs, memory):
    if memory:
        for count in (4, 16, 44):
            with multiprocessing.get_context("spawn").Pool(1) as fresh:
                print(f"{count} languages: {fresh.apply(peak_memory, (name, count)):.0f} MB")
        return
    task = open_task(name)
    sizes = {p: len(task.read(p, "train")) for p in (task.find(own, "train") for own in PIVOTS)}
    mixes = design_mixes(sizes, runs, design=task.kind.design)
    few = mixes[:plain_runs]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["PERFPRED_CACHE"] = cache
        measured = plain_loop(task, few)
        cold, resumed = timed_collect(task, mixes), timed_collect(task, mixes)
    plain = measured * sentences(task, mixes) / sentences(task, few)
    print(f"plain loop, {len(few)} runs: {measured:.1f} s; scaled to {runs} runs: {plain:.0f} s")
    print(f"collect, {runs} runs: {cold:.1f} s, {plain / cold:.0f} times as fast")
    print(f"collect again, all cached: {resumed:.1f} s")


if __name__ == "__main__":
    main()
