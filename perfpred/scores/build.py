"""Validate raw rows into a `ScoreTable`. Every reader ends here."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from perfpred.errors import InputError, unknown
from perfpred.scores import limits, values
from perfpred.scores.keys import assign_keys, check_grouping, convert, doubts, written_languages
from perfpred.scores.metrics import is_named, is_unnamed, metric_in, preferred, spellings
from perfpred.scores.mixes import keyed_mix
from perfpred.scores.models import join_models, rename_models
from perfpred.scores.options import Options, as_list, selects
from perfpred.scores.pairs import with_directions
from perfpred.scores.readers.runs import with_checkpoints
from perfpred.scores.rows import counted, listed, place, refuse
from perfpred.scores.scales import find_metrics
from perfpred.scores.table import CELL, DECIMALS, Metric, ScoreTable


def build_table(
    rows: pd.DataFrame,
    *,
    name: str = "scores",
    notes: Iterable[str] = (),
    options: Options | None = None,
) -> ScoreTable:
    """Check raw rows, resolve their languages, scale their scores and average their repeats.

    `rows` has one row per score, as the user wrote it. Only the first two columns are required:

    - `target`: a language in any spelling, or a translation pair.
    - `score`: a number, or text such as "71,2%". Blanks are counted and left out.
    - `model`, `task`, `checkpoint`: text. A checkpoint becomes a model named `NAME@CHECKPOINT`.
    - `mix`: as in "en:1000,hi:500", a lone pivot, or empty.
    - `metric`: its name. One metric is kept per task, and the others are noted.
    - `stderr`: on the scale of the score. `repeats`: how many scores the row is the mean of.
    - `chance` (0-1), `scale` (1 or 100), `score_min`, `score_max`, `higher_is_better`, `bounded`:
      the facts of the metric, only where the source states them.
    - `stored_scale`: a scale that was once found, and holds if all of the task's rows have it.
    - `harness_task`: what a harness calls the task in this language.
    - `file`, `row`, `column`: where the row came from, for errors. `row` is a number, or a phrase
      such as "task xnli_de".

    `notes` say how the source was read; those of this step are added to them.
    """
    options, notes = options or Options(), list(notes)
    limits.check(len(rows), limits.ROWS, "scores", name)
    rows = with_checkpoints(_with_text(rows.reset_index(drop=True), name))
    rows = rename_models(rows, options.model_names)
    rows = _one_case(_one_case(rows, "model", notes), "task", notes)
    rows = with_directions(rows, options.languages, notes)
    rows = _select(rows, "model", as_list(options.only_model), notes)
    rows = _select(rows, "task", as_list(options.only_task), notes)
    check_grouping(rows)
    rows = rows if options.chance is None else rows.assign(chance=options.chance)
    rows = _with_numbers(rows, notes)
    if rows.empty:
        raise InputError(f"{name} holds no scores. Give a table with a score for each language.")
    rows = _one_metric_per_task(rows, options.metric, notes)
    _check_names(rows)
    keyed, labels = _with_keys(rows, options)
    notes += doubts(labels, options.languages)
    metrics, units = find_metrics(keyed, options)
    notes += _metric_notes(metrics)
    refuse(
        rows,
        rows["bracketed"] & (units["offset"] < 0),
        lambda _: "Brackets may mean a negative score here. Write it with its sign, without them.",
    )
    stored = (rows["score"] - units["offset"]) / units["scale"]
    keyed = join_models(keyed.assign(score=stored, stderr=rows["stderr"] / units["scale"]), notes)
    frame = _average(keyed)
    if repeated := int((frame["rows"] > 1).sum()):
        notes.append(f"Averaged the repeats of {counted(repeated, 'cell')} scored more than once.")
    frame = frame.drop(columns="rows")
    run = keyed.reindex(columns=["task", "target", "harness_task"]).dropna().drop_duplicates()
    return ScoreTable(
        frame,
        metrics,
        labels,
        name,
        tuple(notes),
        written=keyed[CELL],
        harness_tasks=run.to_numpy().tolist(),
    )


def _with_text(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    defaults = dict.fromkeys([*CELL, "metric", "column"], "") | {"file": name}
    absent = {
        column: pd.Categorical.from_codes(np.zeros(len(rows), "i1"), [default])
        for column, default in defaults.items()
    }
    return rows.assign(**absent | {c: values.each(rows[c]) for c in defaults if c in rows})


def _one_case(rows: pd.DataFrame, column: str, notes: list[str]) -> pd.DataFrame:
    """The rows with names that differ only in case or width written as the first of them is."""
    names = rows[column].unique().tolist()
    folded = {name: unicodedata.normalize("NFKC", name).casefold() for name in names}
    first = {folded[name]: name for name in reversed(names)}
    changed = [f"{n} as {first[folded[n]]}" for n in names if n != first[folded[n]]]
    if not changed:
        return rows
    notes.append(f"Took the {column} {listed(changed)}.")
    return rows.assign(**{column: values.each(rows[column], lambda name: first[folded[name]])})


def _select(rows: pd.DataFrame, column: str, wanted: list[str], notes: list[str]) -> pd.DataFrame:
    """The rows with the wanted names. A model's name also selects its checkpoints."""
    if not wanted:
        return rows
    names, kept = rows[column].unique().tolist(), set()
    for name in wanted:
        found = {n for n in names if selects(name, n, column)}
        if not found:
            raise unknown(column, name, filter(None, names))
        kept |= found
    if others := [name for name in names if name not in kept]:
        notes.append(f"Left out {counted(len(others), column)}, as asked: {listed(others)}.")
    return rows[rows[column].isin(kept)]


def _with_numbers(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The rows that have a score, with numbers in place of text."""
    scores = values.numbers(rows["score"])
    refuse(
        rows,
        scores["unreadable"] | np.isinf(scores["value"]),
        lambda row: (
            f"{str(row['score'])[:40]!r} is not a score. Write a finite number that has no "
            "thousands separator, or leave it blank."
        ),
    )
    parsed = {"score": scores["value"], "percent": scores["percent"], "stderr": np.nan}
    is_text = rows["score"].dtype.kind != "f"
    parsed["bracketed"] = is_text and rows["score"].astype(str).str.startswith("(")
    for column in rows.columns.intersection(["stderr", "repeats", "chance", "scale"]):
        number = values.numbers(rows[column])
        usable = np.isfinite(number["value"]) & (number["value"] >= 0)
        parsed[column] = number["value"].where(usable)
    for column in rows.columns.intersection(["score_min", "score_max"]):
        parsed[column] = values.numbers(rows[column])["value"]
    if "chance" in parsed:
        parsed["chance"] = parsed["chance"].where(parsed["chance"] < 1, parsed["chance"] / 100)
    rows = rows.assign(**parsed)
    for file, count in rows.loc[rows["score"].isna(), "file"].value_counts(sort=False).items():
        if count:
            notes.append(f"Left out {counted(count, 'missing score')} of {file}.")
    return rows.dropna(subset="score")


def _one_metric_per_task(rows: pd.DataFrame, wanted: str | None, notes: list[str]) -> pd.DataFrame:
    spelled = spellings(rows["metric"].unique())
    named = [name for name in spelled if not is_unnamed(name)]
    if wanted and named and not any(is_named(metric, wanted) for metric in named):
        raise unknown("metric", wanted, named)
    rows = rows.assign(metric=values.each(rows["metric"], spelled.__getitem__))
    found = rows.loc[rows["metric"] != "", ["task", "metric", "file"]]
    # A metric that is 0 throughout would make all models tie.
    tells = (
        rows["score"][found.index].ne(0).groupby([found["task"], found["metric"]]).transform("any")
    )
    found = found.assign(tells=tells).drop_duplicates().astype(object)
    offers = defaultdict(list)
    for offer in found.itertuples():
        offers[offer.task].append(offer)
    chosen = {task: _choose(own, wanted) for task, own in offers.items()}
    others = found[found["metric"] != found["task"].map(chosen)]
    if len(others):
        read = listed(chosen[task] for task in others["task"])
        notes.append(f"Read the metric {read}, not {listed(others['metric'])}; --metric chooses.")
    metric = values.each(rows["task"], lambda task: chosen.get(task, ""))
    kept = (rows["metric"] == "") | (rows["metric"].astype(object) == metric.astype(object))
    return rows.assign(metric=values.each(metric, lambda m: "" if is_unnamed(m) else m))[kept]


def _choose(offers: list[Any], wanted: str | None) -> str:
    """One task's metric: a preferred one, or else the first, provided that all files agree."""
    offers = [o for o in offers if o.tells or (wanted and is_named(o.metric, wanted))] or offers
    firsts = {offer.file: offer.metric for offer in reversed(offers)}
    files = {metric: file for file, metric in firsts.items()}
    if (metric := preferred([offer.metric for offer in offers], wanted)) or len(files) == 1:
        return metric or offers[0].metric
    each = " and ".join(f"{files[metric]} has {metric}" for metric in sorted(files)[:2])
    raise InputError(f"For one task, {each} first. Choose one with --metric.")


def _check_names(rows: pd.DataFrame) -> None:
    """Refuse blanks among names, as merged cells leave them: they would pool different runs."""
    for column in ("model", "task"):
        blank = rows[column] == ""
        if blank.any() and not blank.all():
            raise InputError(
                f"{place(rows[blank].iloc[0])}: The {column} is blank. Name it on every row."
            )


def _with_keys(rows: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows with keys in place of spellings, and the first spelling of each key."""
    mixes, meant = written_languages(rows, options.languages)
    keys = assign_keys(rows, {pivot for mix in mixes.values() for pivot, _ in mix}, meant)
    keyed = convert(rows, "mix", lambda mix: keyed_mix(mixes[mix], keys.__getitem__))
    sized = rows["mix"].isin([mix for mix in keyed if ":" in keyed[mix]])
    lone = rows["mix"].isin([mix for mix in keyed if keyed[mix] and ":" not in keyed[mix]])
    refuse(
        rows,
        lone & rows["task"].isin(rows.loc[sized, "task"].unique()),
        lambda row: f"Other mixes have amounts. Give this one its own: '{row['mix']}:1000'.",
    )
    labels = {key: spelling for spelling, key in reversed(keys.items())}
    mix = values.each(rows["mix"], keyed.__getitem__)
    target = values.each(rows["target"], keys.__getitem__)
    return rows.assign(mix=mix, target=target), dict(sorted(labels.items()))


def _metric_notes(metrics: Mapping[str, Metric]) -> list[str]:
    """How each task's scores were taken, and which way is better."""
    scales, notes = defaultdict(list), []
    for task, metric in metrics.items():
        usual = {1.0: "as fractions", 100.0: "as percentages"} if metric.offset == 0 else {}
        if metric.bounded or metric.scale != 1:
            scales[usual.get(metric.scale, f"to run {metric.span}")].append(task)
    for scale, tasks in scales.items():
        which = f" of {listed(tasks, 3)}" if len(tasks) < len(metrics) else ""
        notes.append(f"Took the scores{which} {scale}.")
    leads = {
        False: "Lower is better for {}.",
        None: "Rankings, plans and thresholds need --higher-is-better or --lower-is-better for {}.",
    }
    for higher, lead in leads.items():
        if names := [m.name for m in metrics.values() if m.higher_is_better is higher]:
            notes.append(lead.format(listed(names)))
    unnamed = [task for task, m in metrics.items() if m.name == "score" and m.higher_is_better]
    if doubtful := [task for task in unnamed if metric_in(task)]:
        notes.append(
            f"Higher is better for {listed(doubtful)}: a task's name is not its metric. "
            "--metric names the metric."
        )
    return notes


def _average(rows: pd.DataFrame) -> pd.DataFrame:
    """One row per cell, sorted. Repeats share a test set, so their standard errors are averaged."""
    repeats = rows["repeats"].fillna(1).clip(1, 1e9).astype(int) if "repeats" in rows else 1
    cells = rows.assign(repeats=repeats, score=rows["score"] * repeats).groupby(CELL)
    frame = cells.agg(
        score=("score", "sum"),
        repeats=("repeats", "sum"),
        stderr=("stderr", "mean"),
        rows=("score", "size"),
    ).reset_index()
    frame["score"] = (frame["score"] / frame["repeats"]).round(DECIMALS)
    return frame.assign(**{column: values.plain(frame[column]) for column in CELL})
