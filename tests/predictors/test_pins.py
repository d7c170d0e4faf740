"""`auto`'s figures, in points, on quick rows and cuts of the accuracy benchmark.

A change that is meant to move them updates them here, and `docs/accuracy.md` with them.
"""

import pytest

import perfpred

TOLERANCE = 0.005


def figures(scores, **options):
    results = perfpred.evaluate(scores, predictors="auto", **options).results
    return list(100 * results.set_index("predictor").loc["auto", ["mae", "width"]])


def cut(name, every_run, every_target):
    table = perfpred.read_scores(name)
    runs = table.frame["mix"].isin(sorted(table.mixes)[::every_run])
    return table.take((runs & table.frame["target"].isin(table.targets[::every_target])).to_numpy())


@pytest.mark.parametrize(
    ("protocol", "pinned"),
    [
        ("e1:2", [1.805, 8.013]),
        ("e2:2", [3.507, 19.440]),
        ("pivots:2", [2.664, 10.493]),
        ("model-known:8", [1.810, 7.638]),
        ("language-known:2", [1.967, 8.480]),
    ],
)
def test_single_pivots(protocol, pinned):
    found = figures(cut("sib200/xlmr-pivots", 3, 5), protocols=protocol)
    assert found == pytest.approx(pinned, rel=TOLERANCE)


@pytest.mark.parametrize(
    ("protocol", "pinned"),
    [("e1:2", [2.671, 11.472]), ("mixes:2", [2.543, 12.364]), ("pivots:2", [2.543, 13.983])],
)
def test_mixes(protocol, pinned):
    found = figures(cut("sib200/xlmr-mixes", 5, 20), protocols=protocol)
    assert found == pytest.approx(pinned, rel=TOLERANCE)


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("name", "pinned"), [("tydiqa-xlmr-id", [0.6203, 3.380]), ("xnli-xlmr", [0.2844, 1.393])]
)
def test_official_splits(name, pinned):
    found = figures(f"sumeval/{name}", test=f"sumeval/{name}/test")
    assert found == pytest.approx(pinned, rel=TOLERANCE)
