import json
from pathlib import Path

import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.scores import read_scores

SAMPLES = Path(__file__).parent / "data" / "samples"


@pytest.mark.parametrize("metric", ["acc", "acc_norm"])
def test_samples_agree_with_the_harnesss_own_figures(metric):
    computed = read_scores(SAMPLES, metric=metric)
    reported = read_scores("sib200/llms", metric=metric)
    both = computed.frame.merge(reported.frame, on=["model", "task", "target"])
    assert len(both) == 2
    assert list(both["score_x"]) == pytest.approx(list(both["score_y"]))
    assert list(both["stderr_x"]) == pytest.approx(list(both["stderr_y"]))
    assert computed.metrics["sib200"].chance == pytest.approx(1 / 7)


def test_a_run_counts_once_with_both_its_results_and_samples():
    table = read_scores(["sib200/llms", SAMPLES])
    assert (len(table), table.frame["repeats"].max()) == (32, 1)


@pytest.mark.parametrize("named", [True, False])
def test_each_filter_is_scored_by_itself(tmp_path, named):
    lines = [
        {"doc_id": i, "filtered_resps": ["3"], "exact_match": right, "filter": name}
        for name, verdicts in [("strict", [1, 0]), ("loose", [1, 1])]
        for i, right in enumerate(verdicts)
    ]
    lines = [{k: v for k, v in line.items() if named or k != "filter"} for line in lines]
    path = tmp_path / "samples_mgsm_direct_sw_2025-01-01T00-00-00.1.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    frame = read_scores(path).to_frame()
    assert frame[["task", "target", "score"]].to_numpy().tolist() == [["mgsm_direct", "sw", 0.5]]


@pytest.mark.mirror
def test_published_samples_are_read(mirror):
    frame = read_scores(next((mirror / "evaleval").rglob("*.jsonl"))).frame
    assert frame[["task", "score"]].to_numpy().tolist() == [["math_perturbed_full", 0]]


def test_predictions_are_matched_exactly(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(
        "Language,Prediction,Gold\nsw, Nairobi,Nairobi\nsw,2.0,2\nsw,,Lamu\nsw,lamu,Lamu\n"
        "nan,NA,NA\n"
    )
    frame = read_scores(path).to_frame().set_index("target")
    assert frame["score"].to_dict() == {"nan": 1, "sw": 0.5}
    assert frame["stderr"]["sw"] == pytest.approx((0.25 / 3) ** 0.5)
    assert set(frame["model"]) == {"mine"}


def test_a_frame_of_predictions_may_name_models_and_tasks():
    frame = pd.DataFrame({"model": ["a", "b"], "task": "xcopa_sw", "pred": [0, 1], "label": 1})
    rows = read_scores(frame).to_frame()[["model", "task", "target", "score"]]
    assert rows.to_numpy().tolist() == [["a", "xcopa", "sw", 0], ["b", "xcopa", "sw", 1]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("sw,A,A\nsw,B,\n", "2: the gold is blank"), ("sw,A,0\nsw,B,1\n", "by letter")],
)
def test_predictions_that_cannot_be_scored_are_refused(tmp_path, rows, message):
    (tmp_path / "p.csv").write_text("language,prediction,gold\n" + rows)
    with pytest.raises(InputError, match=message):
        read_scores(tmp_path / "p.csv")


def test_files_of_one_name_in_two_folders_are_two_models(tmp_path):
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "test.csv").write_text("lang,pred,gold\nsw,1,1\n")
    assert list(read_scores(tmp_path).frame["model"]) == ["a/test", "b/test"]


@pytest.mark.parametrize("line", ['{"doc_id": 1, "filtered_resps": [], "acc": NaN}', "[1]"])
def test_a_damaged_sample_is_refused(tmp_path, line):
    path = tmp_path / "samples_xnli_sw.jsonl"
    path.write_text(f'{{"doc_id": 0, "filtered_resps": [], "acc": 1}}\n{line}\n')
    with pytest.raises(InputError, match="line 2"):
        read_scores(path)
