from dataclasses import replace

import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.scores import Metric, read_scores


def table_of(metric, scores):
    frame = pd.DataFrame({"target": ["de", "sw", "hi"], "score": [0.5] * 3})
    table = read_scores(frame)
    stored = table.frame.assign(score=metric.to_stored(pd.Series(scores)))
    return replace(table, frame=stored, metrics={"": metric})


CORRELATION = Metric("pearson", scale=2, offset=-1)
WER = Metric("wer", higher_is_better=False, bounded=False)


def test_scores_come_back_on_the_users_range():
    table = table_of(CORRELATION, [-0.2, 0.3, 1])
    assert table.frame["score"].tolist() == pytest.approx([0.4, 0.65, 1])
    assert table.to_frame()["score"].tolist() == [-0.2, 0.3, 1]
    assert table.threshold(-0.5, [""]) == 0.25


@pytest.mark.parametrize(
    ("metric", "scores", "threshold", "message"),
    [
        (Metric("mos", scale=4, offset=1), [2, 3, 4], 50, "from 1 to 5"),
        (Metric("mos", scale=4, offset=1), [2, 3, 4], 0.8, "from 1 to 5"),
        (Metric(scale=100), [40, 50, 60], 0.7, "did you mean 70"),
        (WER, [0.2, 0.3, 1.1], 20, "fractions.*did you mean 0.2"),
        (replace(WER, scale=100), [20, 30, 110], 0.2, "did you mean 20"),
        (Metric("xyz", higher_is_better=None), [0.2, 0.3, 0.4], 0.3, "--lower-is-better"),
    ],
)
def test_a_threshold_that_cannot_be_meant_is_refused(metric, scores, threshold, message):
    with pytest.raises(InputError, match=message):
        table_of(metric, scores).threshold(threshold, [""])


def test_a_strict_threshold_for_a_small_error_rate_is_taken():
    assert table_of(replace(WER, scale=100), [2, 3, 5]).threshold(1, [""]) == 0.01
