import pandas as pd
import pytest

from perfpred import InputError, evaluate
from perfpred.evaluation.metrics import summarise
from perfpred.evaluation.relative import relative_accuracy

SCORES = pd.DataFrame(
    {
        "pivot": ["en"] * 3 + ["de"] * 3,
        "target": ["en", "de", "sw"] * 2,
        "score": [90.0, 80, 60, 70, 85, 50],
    }
)


def test_e2_by_hand():
    evaluation = evaluate(SCORES, predictors="mean", protocols="e2")
    errors = evaluation.by_language.set_index("language")["mae"]
    # Without English, as pivot or target, 85 and 50 are left; its zero-shot score is 70.
    assert errors.to_dict() == pytest.approx({"en": 0.025, "de": 0.05, "sw": 0.2625})
    metrics = evaluation.metrics("mean")
    assert metrics["e2_mae"] == metrics["e2_baseline_mae"] == pytest.approx(errors.mean())
    assert metrics["e2_mae_all_rows"] == pytest.approx((0.125 + 0.075 + 0.2625) / 3)


def test_a_test_file_is_predicted_without_any_repeat_of_its_cells():
    test = pd.DataFrame({"pivot": "eng", "target": ["English", "yo"], "score": [0.9, 0.33]})
    evaluation = evaluate(SCORES, predictors="mean", test=test)
    assert list(evaluation.predictions["predicted"]) == pytest.approx([0.69, 0.69])
    assert evaluation.metrics("mean")["test_mae"] == pytest.approx((0.21 + 0.36) / 2)


def test_testing_on_the_training_file_is_refused():
    with pytest.raises(InputError, match="real split"):
        evaluate(SCORES, predictors="mean", test=SCORES)


def test_a_table_with_nothing_to_hold_out_is_refused():
    with pytest.raises(InputError, match="too small"):
        evaluate(SCORES[:1], predictors="mean")


def test_interval_metrics_by_hand():
    rows = pd.DataFrame({"score": [0.5, 0.8], "predicted": 0.5, "lower": 0.4, "upper": 0.6})
    found = summarise(rows, by_language=False, coverage=0.9)
    expected = {"mae": 0.15, "coverage": 0.5, "width": 0.2, "interval_score": 0.2 + 20 * 0.1}
    assert found == pytest.approx(expected | {"rmse": 0.045**0.5})


def test_relative_accuracy_drops_measured_ties_and_halves_predicted_ones():
    rows = pd.DataFrame(
        {
            "mix": ["eng_Latn:1", "eng_Latn:2", "eng_Latn:3"],
            "score": [0.1, 0.2, 0.2],
            "predicted": [0.3, 0.3, 0.4],
        }
    ).assign(model="", task="", target="swa_Latn", fold=0, scored=True, held_out=True)
    found = relative_accuracy(rows, signs={"": 1})
    assert (found["case1"], found["case1_baseline"]) == (0.75, 1.0)


def test_the_mean_of_a_large_table_leaves_each_cell_out():
    rows = evaluate("sib200/xlmr-pivots", predictors="mean", protocols="e1:all").predictions
    assert rows["predicted"][7] == pytest.approx(rows["score"].drop(7).mean(), abs=1e-12)


def test_smaller_weighs_languages_alike_and_scores_only_cells_without_own_data():
    cells = [("en", "en", 0.9), ("sw", "en", 0.7), ("sw", "sw", 0.8), ("en", "sw", 0.6)]
    cells += [("en", "yo", 0.3), ("sw", "yo", 0.5)]
    scores = pd.DataFrame(cells, columns=["pivot", "target", "score"])
    metrics = evaluate(scores, predictors="mean", protocols="smaller").metrics("mean")
    # Only English is known, so every guess is 0.8.
    assert metrics["smaller_mae"] == pytest.approx((0.2 + 0.4) / 2)
    assert metrics["smaller_mae_all_rows"] == pytest.approx((0.1 + 0.4) / 2)


def test_one_row_is_asked_only_about_new_languages():
    row = pd.Series({"en": 0.9, "de": 0.85, "fr": 0.86, "hi": 0.7, "sw": 0.6, "yo": 0.4})
    results = evaluate(row, predictors="auto").results.query("predictor == 'auto'")
    assert dict(zip(results["protocol"], results["cells"], strict=True)) == {"e2": 6, "smaller": 3}


def test_one_row_trained_on_all_its_languages_is_still_evaluated():
    row = pd.DataFrame({"mix": "en:9,de:5,sw:1", "target": ["en", "de", "sw"], "score": 0.5})
    assert list(evaluate(row, predictors="mean").results["protocol"]) == ["e1"]


def test_default_protocols_stop_at_enough_cells_and_named_ones_do_not(monkeypatch, caplog):
    monkeypatch.setattr("perfpred.evaluation.run.ENOUGH_CELLS", 3000)
    monkeypatch.setattr("perfpred.evaluation.run.ENOUGH_TARGETS", 100)
    with caplog.at_level("INFO", "perfpred"):
        short = evaluate("sib200/xlmr-pivots", predictors="mean")
    whole = evaluate(short.table, predictors="mean", protocols=short.signature["protocols"])
    # Two folds of cells are enough cells, and eight of languages enough languages.
    assert short.signature["folds_run"] == {"e1": "2 of 5", "e2": "8 of 15"}
    assert "--protocol e2 runs them all" in caplog.text
    assert "folds_run" not in whole.signature
    assert whole.predictions["protocol"].value_counts()[["e1", "e2"]].tolist() == [8200, 8200]
    assert len(short.predictions.merge(whole.predictions)) == len(short.predictions)
