"""Predict across the tasks and models of public tables: `python -m benchmarks.tasks`.

Each source is predicted with a prior that lacks it. Errors are in points, averaged over a task's
held-out cells, then over a source's tasks, then over the sources.
"""

import argparse
import resource
import time
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pandas as pd

import perfpred
from benchmarks.imputers import IMPUTERS
from perfpred.parallel import run_all
from perfpred.planning import next_cells
from perfpred.protocols import Fold, split
from perfpred.scores import CELL, ScoreTable
from perfpred.scores.catalogue import entries

SOURCES = ["emma", "evals-for-every-language", "mteb"]
CHOSEN, RANDOM, MODEL_FOLDS = 20, 40, 5
MOST_ALONE = 100
"""Taxi1500 and the Bible task have many more, which would only take time."""

LONE_MODELS = 10
"""How many of a source's models are each made a table of their own."""

Job = Callable[[], pd.DataFrame]
"""Gives held-out cells with `score`, `lower`, `upper`, and a column per method, `auto` first."""


def names(source: str) -> list[str]:
    """The catalogue's tables from one source."""
    return [name for name, entry in entries().items() if entry.source == source]


def read(source: str) -> ScoreTable:
    """A source's tables as one, with `MOST_ALONE` of the languages that only one task has.

    A pair of languages is kept in one direction, since the other would give it away.
    """
    table = perfpred.read_scores(names(source))
    kept = [task for name in names(source) if (task := entries()[name].library_task)]
    tasks = table.frame["task"]
    paired = tasks.str.partition(":")[0].isin([task.partition(":")[0] for task in kept])
    table = table.take((tasks.isin(kept) | ~paired).to_numpy())
    having = table.frame.groupby("target")["task"].nunique()
    dropped = np.random.default_rng(0).permutation(having.index[having == 1])[MOST_ALONE:]
    return table.take(~table.frame["target"].isin(dropped).to_numpy())


def auto(source: str, train: ScoreTable, test: pd.DataFrame) -> pd.DataFrame:
    """The held-out cells with `auto` and its interval."""
    params = {"seen": dict.fromkeys(train.metrics, source)}
    trained = perfpred.train(train, params=params, queries=test[CELL])
    found = trained.predict_cells(test[CELL]).set_axis(test.index)
    return test[[*CELL, "score"]].join(found[["lower", "upper"]]).assign(auto=found["predicted"])


def alone(source: str, train: ScoreTable, test: pd.DataFrame) -> pd.Series:
    """`auto`, given each task without the others."""
    return pd.concat(
        auto(source, train.take((train.frame["task"] == task).to_numpy()), cells)["auto"]
        for task, cells in test.groupby("task")
    )


def imputed(train: ScoreTable, test: pd.DataFrame, *, by: str = "model") -> pd.DataFrame:
    """The baselines, with a row per model or, where a language is held out, per language."""
    other = "target" if by == "model" else "model"
    wide = train.frame.pivot_table("score", by, ["task", other])
    rows = wide.index.get_indexer(test[by])
    columns = wide.columns.get_indexer(pd.MultiIndex.from_frame(test[["task", other]]))
    means = test["task"].map(train.frame.groupby("task")["score"].mean())
    found = {name: fill(wide).to_numpy()[rows, columns] for name, fill in IMPUTERS.items()}
    unplaced = pd.Series((rows < 0) | (columns < 0), test.index)
    return pd.DataFrame(found, test.index).clip(0, 1).mask(unplaced, means, axis=0)


def parts(table: ScoreTable, fold: Fold) -> tuple[ScoreTable, pd.DataFrame]:
    """What a fold trains on, and its held-out rows."""
    return table.take(fold.train(len(table))), table.frame.iloc[fold.test]


def whole_task(source: str, table: ScoreTable) -> Iterator[Job]:
    """A model's whole task."""

    def job(train: ScoreTable, test: pd.DataFrame) -> pd.DataFrame:
        return auto(source, train, test).join(imputed(train, test))

    return (partial(job, *parts(table, fold)) for fold in split(table, "task").folds)


def begun_task(source: str, table: ScoreTable) -> Iterator[Job]:
    """A model's task but for seven large languages, with its other tasks and no other model."""

    def job(train: ScoreTable, test: pd.DataFrame) -> pd.DataFrame:
        found = auto(source, train, test).assign(alone=alone(source, train, test))
        return found.join(imputed(train, test, by="target"))

    tasks = table.frame.groupby("model")["task"].nunique()
    models = tasks.index[tasks > 1]
    for model in models[np.linspace(0, len(models) - 1, LONE_MODELS).round().astype(int)]:
        own = table.take((table.frame["model"] == model).to_numpy())
        yield from (partial(job, *parts(own, fold)) for fold in split(own, "task-begun").folds)


def task_language(source: str, table: ScoreTable) -> Iterator[Job]:
    """A language of one task, for all models."""

    def job(train: ScoreTable, test: pd.DataFrame) -> pd.DataFrame:
        found = auto(source, train, test).assign(alone=alone(source, train, test))
        return found.join(imputed(train, test, by="target"))

    return (partial(job, *parts(table, fold)) for fold in split(table, "task-language").folds)


def new_model(source: str, table: ScoreTable) -> Iterator[Job]:
    """A new model, from 20 cells chosen by `next`; `random` is `auto` from 40 random ones."""
    frame = table.frame
    tasks = frame.groupby("model")["task"].unique().map(tuple)
    models = np.random.default_rng(0).permutation(tasks.index[tasks.map(len) > 1])

    def job(new: np.ndarray) -> pd.DataFrame:
        held = frame[frame["model"].isin(new)]
        others = perfpred.train(table.take(~frame.index.isin(held.index)), queries=frame.head(0))
        steps = cache(lambda own: next_cells(others, k=CHOSEN, tasks=own).steps)
        picks = pd.concat(steps(tasks[model]).assign(model=model) for model in new)
        chosen = held.reset_index().merge(picks[["model", "task", "target"]])["index"]
        random = held.groupby("model").sample(RANDOM, random_state=0).index
        test = held.drop(random.union(chosen))
        first, second = (
            table.take(~frame.index.isin(held.index.difference(known)))
            for known in (chosen, random)
        )
        found = auto(source, first, test).assign(random=auto(source, second, test)["auto"])
        return found.join(imputed(first, test))

    return (partial(job, models[start::MODEL_FOLDS]) for start in range(MODEL_FOLDS))


CASES = {
    "task": (whole_task, None),
    "begun": (begun_task, "alone"),
    "language": (task_language, "alone"),
    "model": (new_model, "random"),
}
"""Each case's jobs, and the method that `auto` is compared with, if not the best baseline."""


def summarise(cells: pd.DataFrame, rival: str | None) -> pd.DataFrame:
    """Errors by source and in all, coverage, and `auto`'s ratio to its rival, also at worst."""
    methods = list(cells.columns[cells.columns.get_loc("auto") :].drop("source"))
    figures = 100 * cells[methods].sub(cells["score"], axis=0).abs()
    figures["coverage"] = 100 * cells["score"].between(cells["lower"], cells["upper"])
    by_task = figures.groupby([cells["source"], cells["task"]]).mean()
    found = by_task.groupby("source").mean()
    found.loc["all"] = found.mean()
    rivals = [rival] if rival else list(IMPUTERS)
    worst = (by_task["auto"] / by_task[rivals].min(axis=1)).groupby("source").max()
    found["ratio"] = found["auto"] / found[rivals].min(axis=1)
    return found.assign(worst=worst.reindex(found.index, fill_value=worst.max()))


def simulated(models: int, each: int, languages: int) -> ScoreTable:
    """Simulated scores, `each` per model, in so many of the languages of Taxi1500."""
    rng, keys = np.random.default_rng(0), perfpred.read_scores("emma/taxi1500").targets[:languages]
    model = np.repeat(np.arange(models), each)
    target = np.concatenate([rng.choice(len(keys), each, replace=False) for _ in range(models)])
    score = rng.uniform(0.2, 0.5, models)[model] + rng.uniform(0, 0.3, len(keys))[target]
    score += rng.normal(0, 0.02, len(score))
    cells = {"model": [f"model {number}" for number in model], "target": np.array(keys)[target]}
    return perfpred.read_scores(pd.DataFrame({**cells, "score": score}))


def report_costs() -> None:
    """Print the processor time of training, also per score as a ratio, and peak memory so far."""
    tables = {
        "full, 120 models": simulated(120, 150, 150),
        "mteb": perfpred.read_scores(names("mteb")),
        "sparse, 6,000 models": simulated(6000, 3, 1507),
    }
    perfpred.train(simulated(12, 15, 15))  # Loads what every table needs.
    rates = []
    for name, table in tables.items():
        start = time.process_time()
        perfpred.train(table)
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        rates.append(seconds / len(table))
        print(
            f"{name}: {len(table):,} scores, {seconds:.1f} s, {peak:.2f} GB, "
            f"{rates[-1] / rates[0]:.1f} times the first table's time per score"
        )


def main() -> None:
    """Print a table per case."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--sources", nargs="+", choices=SOURCES, default=SOURCES)
    parser.add_argument("--every", type=int, default=1, help="run only every Nth fold")
    parser.add_argument("--costs", action="store_true", help="measure time and memory instead")
    parser.add_argument("--out", help="a prefix for CSV files of the held-out cells")
    options = parser.parse_args()
    if options.costs:
        report_costs()
        return
    tables = {source: read(source) for source in options.sources}
    for name in options.cases:
        jobs, rival = CASES[name]
        cells = pd.concat(
            found.assign(source=source)
            for source, table in tables.items()
            for found in run_all(_call, list(jobs(source, table))[:: options.every], source)
        ).reset_index(drop=True)
        if options.out:
            cells.to_csv(f"{options.out}{name}.csv", index=False)
        print(jobs.__doc__, summarise(cells, rival).round(2).to_string(), sep="\n", flush=True)


def _call(job: Job) -> pd.DataFrame:
    return job()


if __name__ == "__main__":
    main()
