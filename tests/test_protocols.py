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
