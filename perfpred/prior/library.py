"""Every public table of the catalogue in one frame, for the prior to learn from."""

from collections.abc import Iterator

import pandas as pd

from perfpred.features import builtin_name
from perfpred.languages import Language
from perfpred.scores.catalogue import Entry, entries
from perfpred.scores.options import Options
from perfpred.scores.reading import read_quietly

COLUMNS = [
    *("source", "table", "corpus", "model", "mix", "target", "score"),
    *("chance", "profile", "metric", "higher_is_better", "bounded"),
]


def read_library() -> pd.DataFrame:
    """A row per public score, downloaded first if need be. The bundled tables are never in it.

    - `source`, `corpus`: as in the catalogue's `Entry`.
    - `table`: one task and metric of a source, as in `xpos` or `firefox:xx-en:comet`. The files
      `NAME/...`, such as a test split, are part of `NAME`.
    - `model`, `mix`, `score`: as in a `ScoreTable`.
    - `target`: a language and script. Its varieties are averaged.
    - `chance`: the score of guessing, or 0.
    - `profile`: the name of the model's built-in profile, or empty.
    - `metric`, `higher_is_better`, `bounded`: the name and facts of the task's `Metric`.
    """
    parts = [
        part
        for name, entry in entries().items()
        if entry.source and name.rpartition("/")[0] not in entries()
        for part in _read(name, entry)
    ]
    return pd.concat(parts, ignore_index=True)[COLUMNS]


def _read(name: str, entry: Entry) -> Iterator[pd.DataFrame]:
    """The library's tables from one of the catalogue's."""
    names = [name, *(other for other in entries() if other.startswith(f"{name}/"))]
    for metric in entry.library_metrics or [""]:
        table = read_quietly(names, Options(metric=metric or None))
        languages = {key: _without_variety(key) for key in table.targets}
        profiles = {
            m: table.profile or builtin_name(m) or "" for m in table.frame["model"].unique()
        }
        tasks = [entry.library_task] if entry.library_task else list(table.metrics)
        for task in tasks:
            rows, facts = table.frame[table.frame["task"] == task], table.metrics[task]
            cells = rows.assign(target=rows["target"].map(languages))
            cells = cells.groupby(["model", "mix", "target"], as_index=False)["score"].mean()
            direction = task.rpartition(":")[2] if len(tasks) > 1 else ""
            yield cells.assign(
                source=entry.source,
                table=":".join(filter(None, (name, direction, metric))),
                corpus=entry.corpus,
                chance=facts.chance or 0.0,
                profile=cells["model"].map(profiles),
                metric=facts.name,
                higher_is_better=facts.higher_is_better,
                bounded=facts.bounded,
            )


def _without_variety(key: str) -> str:
    language = Language.from_key(key)
    return Language(language.code, language.script).key
