"""Each kind of task scores as the field does, and takes only its own labels."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score

from perfpred.collect.kinds import Classification, Entities, PartsOfSpeech
from perfpred.collect.kinds.base import Labels
from perfpred.errors import InputError

TAG = st.sampled_from(["O", "O", "B-PER", "I-PER", "B-BIO", "I-BIO", "I-IO"])


@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=6), min_size=1, max_size=4))
def test_span_f1_is_seqevals(sentences):
    truth, found = ([[pair[side] for pair in own] for own in sentences] for side in (0, 1))
    expected = f1_score(truth, found, zero_division=0)
    assert Entities().score(Labels(truth), Labels(found).flat) == pytest.approx(expected)


def test_accuracy_is_over_words_and_not_sentences():
    truth = Labels([["NOUN"], ["DET", "NOUN", "VERB"]])
    assert PartsOfSpeech().score(truth, np.array(["X", "DET", "NOUN", "VERB"])) == 0.75


def read_table(tmp_path, texts, labels):
    pd.DataFrame({"text": texts, "label": labels}).to_csv(tmp_path / "train.csv", index=False)
    return Classification().read(tmp_path / "train.csv", "train")


@pytest.mark.parametrize(
    "labels",
    [
        ["B-PER O O O", "O O"],
        ["['B-PER', 'O', 'O', 'O', 'O']", "['O']"],
        ["B-PER", "O"],
        ["propn verb punct", "PRON"],
        ["NNP VBD IN NN", "PRP VBD"],
        ["[1, 0, 0, 0]", "[0 0]"],
    ],
)
def test_tags_in_a_table_are_refused_with_the_remedy(labels, tmp_path):
    with pytest.raises(InputError, match=r"a tag per word.*train\.conll"):
        read_table(tmp_path, ["Ada went to town", "she left"], labels)


@pytest.mark.parametrize(
    "labels", [["very good", "very bad"], ["O", "A"], ["NOUN", "VERB"], ["e-mail", "u-turn"]]
)
def test_classes_that_resemble_tags_are_classes(labels, tmp_path):
    assert read_table(tmp_path, ["like it", "hate it"], labels)["label"].tolist() == labels
