"""The catalogue's sources that have a layout of their own.

The files are pinned, so a reader trusts their layout. It takes the files of one table and the
task of its entry.
"""

import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from perfpred.languages import resolve
from perfpred.scores.readers.dialectbench import read_dialectbench
from perfpred.scores.readers.raw import RawTable
from perfpred.scores.rows import counted, note

_NTREX_SCRIPTS = {"hmn": "hmn_Latn", "mey": "mey_Arab"}


def read_every_language(files: Sequence[Path], task: str) -> RawTable:
    """One task of evals-for-every-language; `translation` stands for both directions."""
    rows = pd.DataFrame(json.loads(files[0].read_bytes())).rename(columns={"bcp_47": "target"})
    rows = rows[rows["task"].str.startswith(task)]
    failed = rows.groupby(["model", "task"])["score"].transform("max") == 0
    notes: list[str] = []
    note(notes, "Left out, as failed runs that have 0 in every language", rows["model"][failed])
    return RawTable(rows[~failed].assign(scale=1), task, tuple(notes))


def read_gloteval(files: Sequence[Path], task: str) -> RawTable:
    """GlotEval's runs, with a task for each direction. All have the same English prompt."""
    rows, copies = [], []
    for file in files:
        run = json.loads(file.read_bytes())
        benchmark = run["benchmarks"]["ntrex128"]
        centre = benchmark["benchmark_params"]["central_lang"]
        for pair, scores in benchmark["results"].items():
            source, to = pair.split("->")
            if resolve(source).code == resolve(to).code:
                copies.append(pair)
                continue
            direction, target = _place(source, to, centre)
            rows += [
                (run["model_signature"], f"{task}:{direction}", target, m, scores[f"{m}_score"])
                for m in ("chrf", "bleu")
            ]
    notes: list[str] = []
    note(notes, "Left out, as pairs within one language", copies)
    frame = pd.DataFrame(rows, columns=["model", "task", "target", "metric", "score"])
    return RawTable(frame.assign(scale=100), task, tuple(notes), _NTREX_SCRIPTS)


def read_firefox(files: Sequence[Path], task: str) -> RawTable:
    """Translation systems on one test set, with a task for each direction and a file per metric."""
    rows, others = [], set()
    for file in files:
        metric = file.name.partition("-")[0]
        for pair, test_sets in json.loads(file.read_bytes()).items():
            source, to = pair.split("-")
            direction, target = _place(source, to, "en")
            others |= test_sets.keys() - {task}
            rows += [
                (system, f"{task}:{direction}", target, metric, score)
                for system, score in test_sets[task].items()
            ]
    frame = pd.DataFrame(rows, columns=["model", "task", "target", "metric", "score"])
    frame["scale"] = frame["metric"].map({"bleu": 100, "comet": 1})
    run = frame["score"] > 0
    notes = [f"Left out {counted(int((~run).sum()), 'score')} of 0, which stands for not run."]
    note(notes, "Left out the other test sets", others)
    return RawTable(frame[run], task, tuple(notes))


def read_open_clip(files: Sequence[Path], task: str) -> RawTable:
    """One data set of OpenCLIP's table, whose headers are `DATASET METRIC LANGUAGE`."""
    wide = pd.read_csv(files[0])
    wide["model"] += "/" + wide.pop("version")
    rows = wide.melt("model", value_name="score")
    rows[["task", "metric", "target"]] = rows.pop("variable").str.split(expand=True)
    notes = ["Left out the averages."]
    note(notes, "Left out the other data sets", set(rows["task"]) - {task, "avg"})
    rows = rows[(rows["task"] == task) & (rows["target"] != "avg")]
    return RawTable(rows.assign(scale=1), task, tuple(notes))


def read_omnilingual(files: Sequence[Path], task: str) -> RawTable:
    """Character error rates in percent, which pass 100 where a model inserts many characters."""
    table = pd.read_csv(files[0])
    rows = pd.DataFrame({"target": table["Language"], "score": table["CER"]})
    # A dialect's Glottocode follows its script. Its four letters serve as the variety.
    dialects = {code: code[:-4] for code in rows["target"] if re.search(r"\d{4}$", code)}
    notes = ("Left out the column Training Hours.",)
    return RawTable(rows.assign(task=task, scale=100), task, notes, dialects)


def _place(source: str, to: str, centre: str) -> tuple[str, str]:
    """The direction and target of a pair that has `centre` on one side."""
    return (f"{centre}-xx", to) if source == centre else (f"xx-{centre}", source)


READERS: dict[str, Callable[[Sequence[Path], str], RawTable]] = {
    "dialectbench": read_dialectbench,
    "evals-for-every-language": read_every_language,
    "firefox": read_firefox,
    "gloteval": read_gloteval,
    "omnilingual-asr": read_omnilingual,
    "open-clip": read_open_clip,
}
"""Each source's reader. The other sources are read as a user's files are."""
