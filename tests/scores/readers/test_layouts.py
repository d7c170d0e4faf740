"""Each layout gives the same table as the plain long form."""

import gzip
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.scores import read_scores

PIVOTS = {"en en": 0.9, "en sw": 0.5, "de en": 0.8, "de sw": 0.45}
MODELS = {"A en": 0.9, "A sw": 0.5, "B en": 0.8, "B sw": 0.45}
MIXES = {"de:50,en:100 sw": 0.5, "en:2000 sw": 0.45}
PIVOT_ROWS = "en,en,0.9\nen,sw,0.5\nde,en,0.8\nde,sw,0.45\n"


@pytest.mark.parametrize(
    "header",
    [
        "pivot,target,score",
        "lang_train,lang_pred,score",
        "source_lang,target_lang,acc",
        "Source Language,Target Language,F1 (%)",
        "trainLang,language,my_measure",
        "src,tgt,value",
    ],
)
def test_long_form_under_other_headers(read, cells, header):
    assert cells(read(f"{header}\n{PIVOT_ROWS}")) == PIVOTS


@pytest.mark.parametrize(
    "text",
    [
        ",en,sw\nen,0.9,0.5\nde,0.8,0.45",
        "pivot,en,sw,Avg\nen,90,50,70\nde,80,45,62.5\nAverage,85,47.5,66",
        "train \\ test,en,sw\nen,0.9,0.5\nde,0.8,0.45",
        "target,en,de\nen,0.9,0.8\nsw,0.5,0.45",
        "target\\source,en,de\nen,0.9,0.8\nsw,0.5,0.45",
        "id,source,en,sw\n1,en,0.9,0.5\n2,de,0.8,0.45",
    ],
)
def test_matrices(read, cells, text):
    table = read(text)
    assert (cells(table), table.kind) == (PIVOTS, "pivots")
    assert "as rows" in table.notes[0]


def test_an_option_turns_a_matrix(read, cells):
    assert cells(read(",en,de\nen,0.9,0.8\nsw,0.5,0.45", rows="targets")) == PIVOTS


@pytest.mark.parametrize(
    "text",
    [
        "model,en,sw\nA,0.9,0.5\nB,0.8,0.45",
        "Name,en,sw\nA,0.9,0.5\nB,0.8,0.45",
        ",Model,Params,Notes,en,sw,avg_score\n0,A,7,new,0.9,0.5,0.7\n1,B,13,,0.8,0.45,0.6",
        "Model,Avg,en-acc,stderr,sw-acc,stderr\nA,70,90,1,50,2\nB,62,80,1,45,2",
        "run,en,sw\nA,0.9,0.5\nB,0.8,0.45",
        "Language,Code,A,B\nInglés,en,0.9,0.8\nKiswahili,sw,0.5,0.45",
        "model,acc_en,acc_sw\nA,0.9,0.5\nB,0.8,0.45",
        "model,en,sw,min,max\nA,0.9,0.5,0.5,0.9\nB,0.8,0.45,0.45,0.8",
        "language,A,B\nen,0.9,0.8\nsw,0.5,0.45\nMean,0.7,0.6",
        ",A,B,Avg\nen,0.9,0.8,0.85\nsw,0.5,0.45,0.47",
        "Language,Family,Speakers,A,B\nen,IE,1000,0.9,0.8\nsw,Bantu,80,0.5,0.45",
        "lang,A_accuracy,B_accuracy\nen,0.9,0.8\nsw,0.5,0.45",
        "model,language,acc\nA,en,0.9\nA,sw,0.5\nA,all,0.7\nB,en,0.8\nB,sw,0.45",
        "model  en   sw\nA      0.9  0.5\nB      0.8  0.45",
    ],
)
def test_models_by_language_either_way_round(read, cells, text):
    table = read(text)
    assert (cells(table), table.kind) == (MODELS, "models")


def test_models_named_like_languages(read, cells):
    assert cells(read("model,en\naya,0.9\nYi,0.8")) == {"Yi en": 0.8, "aya en": 0.9}
    assert cells(read("language,aya,bloom\nen,0.9,0.8")) == {"aya en": 0.9, "bloom en": 0.8}


def test_a_column_headed_id_with_scores_is_indonesian(read):
    assert read("model,id,no\nA,0.9,0.5\nB,0.8,0.4").targets == ["ind_Latn", "nor_Latn"]


def test_headers_with_task_and_language(read, cells):
    table = read("model,xnli_en,xnli_de,xcopa_it,average\nA,0.5,0.4,0.6,0.5")
    assert cells(table) == {"A xnli en": 0.5, "A xnli de": 0.4, "A xcopa it": 0.6}


def test_what_is_left_out_is_listed(read):
    table = read(",model,en,stderr,sw,Avg,url\n0,A,90,1.5,50,70,a.org\n1,Average,90,1,50,70,")
    notes = " ".join(table.notes)
    assert "not languages: column 1, Avg, url." in notes
    assert "sum up others: Average." in notes
    assert table.frame["stderr"].tolist() == pytest.approx([0.015, float("nan")], nan_ok=True)


def test_one_metric_of_several_is_read(read, cells):
    text = "model,en-acc_norm,en-acc,en-acc_stderr\nA,0.6,0.5,0.01"
    assert cells(read(text)) == {"A en": 0.5}
    assert "not acc_norm" in " ".join(read(text).notes)
    assert cells(read(text, metric="acc_norm")) == {"A en": 0.6}
    with pytest.raises(InputError, match="Unknown metric 'f1'"):
        read(text, metric="f1")


@pytest.mark.parametrize(
    "text",
    [
        'mix,target,score\n"en:100,de:50",sw,0.5\nen:2000,sw,0.45',
        'mix,target,score\n"de = 50; en = 100; hi = 0",sw,0.5\nen:2k,sw,0.45',
        "en,de,target,score\n100,50,sw,0.5\n2000,,sw,0.45",
        'mix,sw\n"en:100,de:50",0.5\n"en:2,000",0.45',
        'train_langs,train_data_sizes,target_lang,score\n"en, de","100, 50",sw,.5\nen,2000,sw,0.45',
        "train_langs;train_data_sizes;target;score\n['en','de'];[100,50];sw;0.5\nen;2000;sw;0.45",
    ],
)
def test_mixes(read, cells, text):
    table = read(text)
    assert (cells(table), table.kind) == (MIXES, "mixes")


def test_a_size_column_is_the_pivots_amount_unless_it_follows_the_target(read):
    header = "pivot,size,target,score\n"
    assert read(header + "en,10,sw,0.5\nen,20,sw,0.6").kind == "mixes"
    assert read(header + "en,10,sw,0.5\nen,20,yo,0.6\nde,10,sw,0.4").kind == "pivots"


def test_litmus_json_with_uneven_runs(read, cells):
    runs = [
        {"train_config": {"en": 100, "de": 50, "hi": 0}, "eval_results": {"sw": 0.5, "yo": None}},
        {"train_config": {"en": 2000}, "eval_results": {"sw": "0.45", "te": "-", "avg": 0.45}},
    ]
    table = read(json.dumps(runs), "runs.json")
    assert cells(table) == MIXES
    assert "2 missing scores" in " ".join(table.notes)
    assert read("\n".join(map(json.dumps, runs)), "runs.jsonl").hash == table.hash


def test_json_records_and_objects(read, cells):
    nested = {"A": {"en": 0.9, "sw": 0.5}, "B": {"en": 0.8, "sw": 0.45}}
    records = [{"model": m, "target": t, "score": s} for m in nested for t, s in nested[m].items()]
    assert cells(read(json.dumps(nested), "a.json")) == MODELS
    assert cells(read(json.dumps(records), "b.json")) == MODELS


def test_checkpoints_and_shots_are_kept_apart(read, cells):
    assert cells(read("model,step,en\nA,100,0.1\nA,200,0.2")) == {"A@100 en": 0.1, "A@200 en": 0.2}
    assert set(cells(read("step,language,A,B\n5,en,0.1,0.2"))) == {"A@5 en", "B@5 en"}
    table = read("task,shots,target,score\nqa,0,en,0.1\nqa,5,en,0.2")
    assert list(table.metrics) == ["qa (0-shot)", "qa (5-shot)"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffmodel,en,sw\r\nA,0.9,0.5\r\nB,0.8,0.45\r\n",
        "model,en,sw\rA,0.9,0.5\rB,0.8,0.45",
        "sep=;\nmodel;en;sw\nA;0,9;0,5\nB;0,8;0,45\n;;\n",
        "model\ten\tsw\nA\t90%\t50 %\nB\t80,0%\t45%",
        'model,en,sw\nA,"0,9","0,5"\nB,"0,8","0,45"',
        " model , en , sw \n A , 0.9 , 0.5 \n\nB ,0.8\u00a0, 4.5e-1",
        "Results of May,,\nExported,2024-05-01,\n,,\nmodel,en,sw\nA,0.9,0.5\nB,0.8,0.45",
        "# run 7\nmodel,en,sw,\nA,0.9,0.5,\nmodel,en,sw,\nB,0.8,0.45,\n\nSource: our own runs",
        "model,en,sw\nA,90 ± 1.2,50.0±2\nB,80 +/- 1,45*",
    ],
)
def test_files_as_people_save_them(read, cells, text):
    assert cells(read(text)) == MODELS


README = """# Project

| Option | Meaning |
|---|---|
| `-v` | more |

## Results

| Model | en | sw | **Avg** |
|:--|--:|--:|--:|
| [A](https://example.org) | **90.0** | _50.0_ | 70 |
| `B` | 80 | 45 | 62.5 |
"""


def test_markdown(read, cells):
    table = read(README, "README.md")
    assert cells(table) == MODELS
    assert "hold no scores: Project" in " ".join(table.notes)
    with pytest.raises(InputError, match=r"\[Results\], row 12, column 'sw'"):
        read(README.replace("| 45 |", "| -45 |"), "README.md")


def test_workbook_with_a_task_per_sheet(tmp_path, cells):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    for title in ("qa", "nli"):
        sheet = workbook.create_sheet(title)
        for row in (["Results"], [], [None, "model", "en", "sw"], [None, "A", 0.9, 0.005]):
            sheet.append(row)
    workbook["nli"]["C4"].number_format = workbook["nli"]["D4"].number_format = "0.0%"
    workbook.save(tmp_path / "scores.xlsx")
    table = read_scores(tmp_path / "scores.xlsx")
    assert cells(table) == {"A nli en": 0.9, "A nli sw": 0.005, "A qa en": 0.9, "A qa sw": 0.005}
    assert [metric.scale for metric in table.metrics.values()] == [100, 1]


def test_a_very_long_line(read, cells):
    assert cells(read(f"target,score,notes\nen,0.5,{'words ' * 50_000}")) == {"en": 0.5}


def test_packed_file(tmp_path, cells):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(f"pivot,target,score\n{PIVOT_ROWS}".encode()))
    table = read_scores(tmp_path / "a.csv.gz")
    assert (cells(table), table.name) == (PIVOTS, "a")


def test_data_frames_are_read_and_not_changed(cells):
    matrix = pd.DataFrame({"en": [0.9, 0.8], "sw": [0.5, 0.45]}, ["en", "de"])
    long = matrix.rename_axis(index="pivot", columns="target").stack().to_frame("score")
    before = matrix.copy()
    assert cells(read_scores(matrix)) == cells(read_scores(long)) == PIVOTS
    assert cells(read_scores(long.reset_index().astype({"target": "category"}))) == PIVOTS
    assert matrix.equals(before)


def test_predictions_and_gold(read):
    table = read("model,language,prediction,gold\nA,sw,x,x\nA,sw,y,x\nA,en,x,x")
    assert table.frame["score"].tolist() == [1, 0.5]


@pytest.mark.parametrize(
    ("text", "problem", "options", "scores"),
    [
        ("target,acc,f1\nen,0.1,0.2", "could be acc, f1", {"columns": {"score": "F1"}}, [0.2]),
        ("target,acc,f1\nen,0.1,0.2", "--column score=", {"metric": "f1"}, [0.2]),
        (
            "target,dev_acc,test_acc\nen,0.1,0.2",
            "could be",
            {"columns": {"score": "test_acc"}},
            [0.2],
        ),
        (
            "a,b,score\nen,sw,0.1",
            "target could be a or b",
            {"columns": {"pivot": "a", "target": "b"}},
            [0.1],
        ),
        (
            "split,target,score\ndev,en,0.2\ntest,en,0.4\ndev,sw,0.2\ntest,sw,0.2",
            "row 3: .* but for 'split'",
            {"columns": {"seed": "split"}},
            [0.3, 0.2],
        ),
        (
            "model,en,jp\nA,0.1,0.2",
            "'jp'. Did you mean ja",
            {"languages": {"jp": "ja"}},
            [0.1, 0.2],
        ),
        ("model,en,Swahilli\nA,0.1,0.2", "Swahili", {"columns": {"ignore": "Swahilli"}}, [0.1]),
    ],
)
def test_an_option_settles_what_is_ambiguous(read, text, problem, options, scores):
    with pytest.raises(InputError, match=problem):
        read(text)
    assert read(text, **options).frame["score"].tolist() == scores


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.csv", b"", "is empty"),
        ("a.csv", b"target,score\n", "no rows"),
        ("a.csv", b"target,score\nen,\n", "no scores"),
        ("a.csv", b"fruit,price\napple,3\n", "no languages"),
        ("a.csv", b"en,0.5\nde,0.6\n", "row 1: add a header"),
        ("a.csv", b"en,de\n0.5,0.6\n0.1,0.2\n", "rows have no names"),
        ("a.csv", b"model,en,de,fr\nA,0.5,oops,0.6\n", "column 'de': 'oops'"),
        ("a.csv", b'target,ppl\nen,"1,234"\nde,987', "row 2.*thousands"),
        ("a.csv", b"model,en,en\nA,0.1,0.2\n", "2 columns for 'en'"),
        ("a.csv", b'target,score\n"en,0.5\nde,0.4\n', "quotes"),
        ("a.csv", b"target,score\nen,0,5\nde,0,4\n", "row 2.*more cells"),
        ("a.csv", b"mix,target,score\nen:1,de:2,sw,0.4\n", "row 2.*more cells"),
        ("a.csv", b'train_langs,train_data_sizes,target,score\n"en,de",5,sw,0.4', "row 2.*pair up"),
        ("a.csv", "target,score\nen,0.5".encode("utf-16"), "not UTF-8"),
        ("a.csv.gz", b"target,score", "damaged"),
        ("a.xlsx", b"target,score", "not an xlsx"),
        ("a.md", b"# Nothing here", "no table"),
        ("a.json", b'[{"target": "en",', "not valid JSON.*line 1"),
        ("a.json", b'{"en": 0.1, "en": 0.2}', "'en' is repeated"),
        ("a.json", b'[{"train_config": {}}]', "run 1"),
        ("a.json", b"3", "not a table"),
        pytest.param("a.json", b"[" * 200_000, "nested too deeply", id="nested"),
        pytest.param("a.csv", b"a," * 60_000, "50,000 columns", id="columns"),
    ],
)
def test_unreadable_files_are_refused_by_name(tmp_path, name, content, problem):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=problem) as refusal:
        read_scores(tmp_path / name)
    assert str(refusal.value).startswith((str(tmp_path / name), "a "))


@pytest.mark.parametrize("limit", ["ROWS", "FIELDS", "LANGUAGES"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(f"perfpred.scores.limits.{limit}", 1)
    with pytest.raises(InputError, match=r"more than 1 .* the limit"):
        read(f"pivot,target,score\n{PIVOT_ROWS}")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2 * 10**9)
    with pytest.raises(InputError, match="1,000,000,000 bytes"):
        read_scores(tmp_path / "huge.csv")


CELLS = ["", "model", "target", "pivot", "mix", "score", "stderr", "Avg", "en", "sw", "eng", "A"]
CELLS += ["0.5", "71%", "-", "1", "en:5", '"', "seed", "step", "size", "metric", "en-acc", "id"]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=4), st.sampled_from(",;|"))
def test_any_grid_is_refused_or_gives_a_valid_table(tmp_path_factory, grid, separator):
    path = tmp_path_factory.getbasetemp() / "grid.csv"
    path.write_text("\n".join(map(separator.join, grid)))
    try:
        table = read_scores(path)
    except InputError:
        return
    assert len(table) and table.frame["score"].between(0, 1).all()
