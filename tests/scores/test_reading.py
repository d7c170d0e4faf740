"""Several sources at once, and the catalogue."""

import csv
import json

import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.scores import datasets, read_scores

CATALOGUE = datasets().set_index("name")


def test_files_without_a_task_are_tasks_on_their_own_scales(save, cells, tmp_path):
    save("model,en\nA,50", "xnli.csv")
    save("model,eng\nA,0.7", "more/xcopa.csv")
    save("Notes", "notes.txt")
    save('{"layers": 12}', "config.json")
    table = read_scores(tmp_path)
    assert cells(table) == {"A xcopa eng": 0.7, "A xnli eng": 0.5}
    assert "not read as scores: config.json, notes.txt" in " ".join(table.notes)


def test_files_of_bare_scores_are_models(save, cells):
    files = [save("language,acc\nen,0.5", "A.csv"), save("language,acc\nen,0.7", "B.csv")]
    assert cells(read_scores(files)) == {"A en": 0.5, "B en": 0.7}


def test_files_of_one_name_stay_apart(save):
    files = [save("language,acc\nen,0.5", f"{model}/results.csv") for model in "AB"]
    assert read_scores(files).frame["repeats"].tolist() == [1, 1]


def test_frames_without_a_task_stay_apart():
    frames = [pd.DataFrame({"model": ["A"], "en": [score]}) for score in (0.2, 0.4)]
    assert read_scores(frames).frame["score"].tolist() == [0.2, 0.4]


def test_tables_can_be_read_again_and_joined(read, cells):
    one, other = read("model,task,en\nA,qa,50"), read("model,task,en\nB,qa,0.7")
    assert read_scores(one) is one
    assert cells(read_scores([one, other])) == {"A qa en": 0.5, "B qa en": 0.7}
    assert cells(read_scores([one, other], only_model="B")) == {"B qa en": 0.7}


def test_harness_results_beside_a_table(save, cells):
    results = {"results": {"quiz_1": {"acc,none": 0.5}}, "model_name": "A"}
    files = [save(json.dumps(results), "results.json"), save("model,task,sw\nB,qa,70")]
    table = read_scores(files, task_names={"quiz_*": "qa:sw"})
    assert cells(table) == {"A qa sw": 0.5, "B qa sw": 0.7}


@pytest.mark.parametrize(
    ("source", "problem"),
    [("sumeval/xnli-xlm", "Did you mean sumeval/xnli-xlmr"), ([], "No scores"), (3, "Give a path")],
)
def test_unknown_sources(source, problem):
    with pytest.raises(InputError, match=problem):
        read_scores(source)


def shape(table):
    runs = {"models": table.frame["model"].nunique()}.get(table.kind, len(table.mixes))
    return f"{runs:,} {table.kind} x {len(table.targets):,} targets"


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if source == "bundled" else pytest.mark.mirror)
        for name, source in CATALOGUE["source"].items()
    ],
)
def test_each_named_table_is_as_listed(name):
    table, listed = read_scores(name), CATALOGUE.loc[name]
    assert (table.name, shape(table), table.profile or "") == (name, *listed[["shape", "profile"]])


@pytest.mark.mirror
def test_a_test_file_has_the_model_and_task_of_its_training_table():
    for name in CATALOGUE.index[CATALOGUE.index.str.count("/") == 2]:
        both = read_scores([name.rpartition("/")[0], name])
        assert len(both.frame[["model", "task"]].drop_duplicates()) == 1


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("pattern", "holds_scores"),
    [
        ("belebele.csv", lambda header: header.endswith("-acc")),
        ("arc_multilingual.csv", lambda header: header.endswith("-acc")),
        ("evaluation_results/xnli.csv", lambda header: header.endswith("-acc")),
        ("xcopa.csv", lambda header: header.endswith("-acc")),
        ("xstorycloze.csv", lambda header: header.endswith("-acc")),
        ("mgsm_direct.csv", lambda header: len(header) == 2),
        ("*Taxi-1500.csv", lambda header: "_" in header),
        ("belebele - 0-shot.csv", lambda header: len(header) == 3),
        ("intent_experiments.csv", lambda header: header.endswith("_accuracy")),
        ("udpos-ft-10000.csv", lambda header: header == "score"),
    ],
)
def test_every_cell_of_a_public_file_is_read_with_no_options(mirror, pattern, holds_scores):
    [path] = mirror.rglob(pattern)
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    written = [float(v) for row in rows for h, v in row.items() if v and holds_scores(h)]
    frame = read_scores(path).to_frame()
    assert frame["repeats"].sum() == len(written)
    assert (frame["score"] * frame["repeats"]).sum() == pytest.approx(sum(written))


@pytest.mark.mirror
def test_the_pivots_of_the_xnli_matrix_are_its_task_languages():
    frame = read_scores("xnli-15").frame.set_index(["mix", "target"])
    assert frame.loc[("ara_Arab", "bul_Cyrl"), "score"] == pytest.approx(0.6924, abs=1e-4)


def test_files_named_after_their_models_are_one_task(save):
    names = [(task, model) for task in ("xnli", "xcopa") for model in ("wren", "heron")]
    files = [save(f"model,en\n{model},50", f"{task}_{model}.csv") for task, model in names]
    assert list(read_scores(files).metrics) == ["xcopa", "xnli"]


def test_files_that_fill_each_others_gaps_are_one_task(save):
    head = "model,target,acc\n"
    first = save(head + "a,en,50\nb,de,40", "first.csv")
    assert list(read_scores([first, save(head + "b,en,60\na,de,45", "rest.csv")]).metrics) == [
        "scores"
    ]
    assert len(read_scores([first, save(head + "a,et,60\nb,et,45", "xcopa.csv")]).metrics) == 2
