"""Plans and simple strategies, really trained with XLM-R on three tasks; gains in points.

Each task has 24 sets of 2 to 12 targets, which start from 100 English sentences. A third have
unequal costs, and in another third half the targets' data cannot be bought. Plans come from the
whole bundled table, from 8 and from 16 of its mixes, and from the current mix and 7 runs chosen by
`next`. No seed is one of the table's. Needs the collect extra.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from perfpred import next_runs, open_predictor, plan, read_scores, train
from perfpred.collect import collect_scores
from perfpred.scores import parse_mix
from perfpred.scores.mixes import split_mix

ENCODER, LAYER = "FacebookAI/xlm-roberta-base", 8
BUNDLED = Path(__file__).parents[2] / "data" / "bundled"
BUDGETS = {"sib200": 300, "ner": 200, "pos": 200}
ENGLISH, HELD, SETS, SIZES, COSTS = "eng_Latn", 100, 24, (2, 4, 10, 6), (0.5, 1, 2, 4)
CURRENT = f"{ENGLISH}:{HELD}"
SEEDS, SHARED_SEEDS = range(100, 103), range(100, 130)
"""A mix that many sets share gets more seeds, so that its luck does not pass for theirs."""

MULTIPLES = (1.5, 2)
SIMPLE = ["equal split", "equal split, all pivots", "all on English"]


@dataclass(frozen=True)
class Trial:
    """A task's bundled table, and the means to plan from it and to train on it.

    The `seed` draws the sets. Those of 0 and 1 are for choosing settings, and those of 2 are not.
    """

    task: str
    seed: int = 2

    @cached_property
    def requests(self):
        """The keywords of `plan` for each set."""
        table, rng = self.table, np.random.default_rng(self.seed)
        record = json.loads((BUNDLED / f"{self.task}-xlmr-mixes.json").read_text())
        sizes = {parse_mix(name): n for name, n in record["train_sentences"].items()}
        found = []
        for number in range(SETS):
            pool = table.pivots if number // 12 else table.targets
            count = SIZES[number % 4] + 2 * (number % 8 == 2)
            targets = rng.choice(pool, count, replace=False).tolist()
            caps = {pivot: sizes[pivot] - HELD * (pivot == ENGLISH) for pivot in table.pivots}
            costs = dict(zip(caps, rng.choice(COSTS, len(caps)).tolist(), strict=True))
            if number % 3 == 2:
                caps |= {key: 0 for key in targets[::2] if key in caps and key != ENGLISH}
            asked = {"targets": targets, "budget": BUDGETS[self.task], "mix": CURRENT}
            costs = costs if number % 3 == 1 else None
            found.append({**asked, "pivots": table.pivots, "caps": caps, "costs": costs})
        return found

    @cached_property
    def table(self):
        return read_scores(f"{self.task}/xlmr-mixes")

    def run(self, mixes, seeds):
        """The scores of every set's targets, by mix, target and seed."""
        labels = self.table.labels
        frame = collect_scores(
            ENCODER,
            self.task,
            mixes=[{labels[p]: n for p, n in split_mix(mix).items()} for mix in mixes],
            targets=sorted({labels[key] for each in self.requests for key in each["targets"]}),
            seeds=seeds,
            layer=LAYER,
        )
        keys = [frame["mix"].map(parse_mix), frame["target"].map(parse_mix), "seed"]
        return frame.groupby(keys)["score"].mean()

    def chosen_tables(self):
        """For each set, its own run of the current mix, and the seven runs that `next` adds."""
        starts = self.run([CURRENT], range(200, 200 + SETS)).groupby("seed")
        starts = [start.droplevel("seed") for _, start in starts]
        designs = [
            next_runs(_own(start, request), runs=7, **request).runs["mix"].map(parse_mix).tolist()
            for start, request in zip(starts, self.requests, strict=True)
        ]
        scores = self.run(sorted(set().union(*designs)), [99]).droplevel("seed")
        for start, design, request in zip(starts, designs, self.requests, strict=True):
            yield _own(pd.concat([start, scores.loc[design]]), request)

    def mixes(self):
        """A row per set and way to spend, with its mix and what was predicted of it."""
        table, rng = self.table, np.random.default_rng(0)
        whole, reseeded = (train(table, seed=s, queries=table.frame.head(0)) for s in (0, 3))
        for number, own in enumerate(self.chosen_tables()):
            request, plans = self.requests[number], {}
            plans["plan"] = found = plan(whole, **request)
            for count in (8, 16):
                some = table.frame["mix"].isin(rng.choice(list(table.mixes), count, replace=False))
                few = table.take(some.to_numpy())
                plans[f"plan from {count}"] = plan(few, **request, extrapolate=True)
            plans["plan from 8 by next"] = plan(own, **request, extrapolate=True)
            again = plan(reseeded, **request).purchases.set_index("pivot")["cost"]
            same = np.minimum(*found.purchases.set_index("pivot")["cost"].align(again)).sum()
            for name, each in plans.items():
                gains = each.gain, each.gain_lower, each.gain_upper
                yield number, name, each.mix, *gains, same / (found.cost or 1), len(each.add)
            simple = dict(found.alternatives[["strategy", "mix"]].to_numpy())
            for times in MULTIPLES:
                more = plan(whole, **request | {"budget": times * request["budget"]})
                simple[f"equal split, {times}x the money"] = more.alternatives["mix"][0]
            simple.setdefault("equal split, all pivots", simple["equal split"])
            yield from ((number, *pair) for pair in [*simple.items(), ("current", CURRENT)])

    def gains(self):
        """`mixes`, with each one's measured gain over the current mix."""
        columns = ["set", "way", "mix", "gain", "lower", "upper", "same", "pivots"]
        rows = pd.DataFrame(self.mixes(), columns=columns)
        rows["mix"] = rows["mix"].map(parse_mix)
        shared = rows.groupby("mix")["set"].nunique() > 3
        runs = self.run(shared.index[shared], SHARED_SEEDS), self.run(shared.index[~shared], SEEDS)
        scores = pd.concat(runs).groupby(["mix", "target"]).mean()
        rows["measured"] = [
            (scores[mix] - scores[CURRENT])[self.requests[number]["targets"]].mean()
            for number, mix in zip(rows["set"], rows["mix"], strict=True)
        ]
        return rows


def _own(scores, request):
    return open_predictor(scores.loc[:, request["targets"]].reset_index(), model="xlmr")


def summarise(task, rows):
    """Each way's measured gain, beside the task's best simple strategy and what was predicted."""
    wide = 100 * rows.pivot(index="set", columns="way", values="measured")
    ahead = wide.sub(wide[wide[SIMPLE].mean().idxmax()], axis=0)
    planned = rows.dropna(subset="gain")
    planned = planned.assign(held=planned["measured"].between(planned["lower"], planned["upper"]))
    means = planned.groupby("way")[["gain", "held", "same", "pivots"]].mean()
    found = {
        "measured": wide.mean(),
        "over best simple": ahead.mean(),
        "stderr": ahead.sem(),
        "sets ahead": (ahead > 0).sum(),
        "sets behind": (ahead < 0).sum(),
        "predicted": 100 * means["gain"],
        "interval held": 100 * means["held"],
        "same money, other seed": 100 * means.loc[["plan"], "same"],
        "pivots": means["pivots"],
    }
    return pd.DataFrame(found).drop("current").rename_axis(task).reset_index()


def measure():
    for task in BUDGETS:
        yield summarise(task, Trial(task).gains())
