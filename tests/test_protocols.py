import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred import InputError, read_scores
from perfpred.protocols import split

LANGUAGES = ["en", "de", "sw", "zh-CN", "zh-TW", "hi"]
mixes = st.lists(
    st.dictionaries(st.sampled_from(LANGUAGES), st.integers(1, 9), min_size=1, max_size=3),
    min_size=2,
    max_size=8,
)


def table_of(sizes):
    texts = sorted({",".join(f"{p}:{n}" for p, n in sorted(mix.items())) for mix in sizes})
    cells = pd.MultiIndex.from_product([texts, LANGUAGES], names=["mix", "target"])
    return read_scores(cells.to_frame(index=False).assign(score=0.5))


@given(mixes, st.sampled_from(["e2", "e2:2", "e2-sample"]))
def test_e2_trains_on_nothing_of_the_language_in_any_script(sizes, protocol):
    table = table_of(sizes)
    found = split(table, protocol)
    tested = set()
    for fold in found.folds:
        train, targets = table.take(fold.train(len(table))), table.take(fold.test).targets
        assert not {key[:3] for key in targets} & {key[:3] for key in train.targets + train.pivots}
        tested.update(targets)
    assert tested == set(table.targets) - set(found.skipped)


@given(mixes, st.sampled_from(["e1", "e1:3", "e1:all", "e2-loose"]))
def test_every_cell_is_held_out_once(sizes, protocol):
    table = table_of(sizes)
    held = np.concatenate([fold.test for fold in split(table, protocol).folds])
    assert sorted(held) == list(range(len(table)))


@given(mixes)
def test_no_mix_is_on_both_sides(sizes):
    table = table_of(sizes)
    for fold in split(table, "mixes").folds:
        assert not table.take(fold.test).mixes.keys() & table.take(fold.train(len(table))).mixes


@pytest.mark.parametrize(
    ("protocol", "column"), [("language-known:2", "target"), ("model-known:2", "mix")]
)
def test_exactly_the_known_scores_stay_in_training(protocol, column):
    table = table_of([{"en": size} for size in range(1, 6)])
    for fold in split(table, protocol).folds:
        train = table.frame[fold.train(len(table))]
        assert set(train[column].value_counts()[table.frame[column][fold.test]]) == {2}


def test_a_language_in_every_mix_is_listed_with_the_reason():
    table = table_of([{"en": 1}, {"en": 2, "de": 1}])
    assert split(table, "e2").skipped == {"eng_Latn": "every mix has data in it"}


@pytest.mark.parametrize("protocol", ["e3", "e1:1", "e2:x", "mixes:-2"])
def test_a_bad_protocol_is_refused(protocol):
    with pytest.raises(InputError):
        split(table_of([{"en": 1}]), protocol)


def smaller(table, protocol="smaller"):
    """The languages in training, and those that are asked."""
    (fold,) = split(table, protocol).folds
    return set(table.take(fold.train(len(table))).targets), set(table.take(fold.test).targets)


@given(st.permutations([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]))
def test_smaller_knows_the_larger_half_whatever_the_scores(scores):
    row = read_scores(pd.Series(scores, ["yo", "zh-TW", "qaa", "en", "zh-CN", "sw", "de"]))
    known, asked = smaller(row)
    assert known == {"eng_Latn", "zho_Hans", "zho_Hant", "deu_Latn"}
    assert asked == set(row.targets) - known
    assert smaller(row, "smaller:1")[0] == {"eng_Latn"}
    assert smaller(row, "smaller:5")[1] == {"qaa_Zzzz"}


def test_smaller_knows_twelve_languages_and_keeps_the_runs_trained_on_the_rest():
    table = read_scores("sib200/xlmr-pivots")
    (fold,) = split(table, "smaller").folds
    train = table.take(fold.train(len(table)))
    assert len({key[:3] for key in train.targets}) == 12
    assert train.pivots == table.pivots
    assert len(train) + len(fold.test) == len(table)


def test_smaller_says_what_it_cannot_ask():
    cells = [("a", "sw:5", target) for target in ("en", "de", "sw", "yo")] + [("b", "en:5", "zu")]
    table = read_scores(pd.DataFrame(cells, columns=["task", "mix", "target"]).assign(score=0.5))
    assert smaller(table) == ({"eng_Latn", "deu_Latn"}, {"yor_Latn"})
    assert split(table, "smaller").skipped == {
        "swa_Latn": "every mix has data in it",
        "zul_Latn": "one of its tasks has none of the larger languages",
    }
    assert not split(table, "smaller:5").folds


@pytest.mark.parametrize("protocol", ["smaller:0", "smaller:all", "smaller:few"])
def test_smaller_needs_a_number_of_languages(protocol):
    with pytest.raises(InputError, match="number of known languages"):
        split(table_of([{"en": 1}]), protocol)
