"""Every word gets the position of its first subword, whatever the tokenizer and the limit."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import BertTokenizer, RobertaTokenizer, XLMRobertaTokenizer

from perfpred.collect.windows import word_windows


def numbered(*tokens):
    return {token: number for number, token in enumerate(tokens)}


SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
WORDPIECE = BertTokenizer(numbered("[PAD]", "[UNK]", "[CLS]", "[SEP]", "a", "b", "##a", "##b"))
SENTENCEPIECE = XLMRobertaTokenizer([(piece, -1.0) for piece in [*SPECIAL, "▁", "▁a", "a", "b"]])
BYTES = RobertaTokenizer(numbered(*SPECIAL, "Ġ", "Ġa", "a", "b"), [("Ġ", "a")])


def firsts(tokenizer, windows):
    return tokenizer.convert_ids_to_tokens([w.ids[i] for w in windows for i in w.positions])


@given(st.lists(st.text("ab", min_size=1, max_size=9), min_size=1, max_size=20), st.integers(3, 30))
def test_no_word_is_lost_past_the_limit(words, limit):
    [windows] = word_windows(WORDPIECE, [words], limit)
    assert firsts(WORDPIECE, windows) == [word[0] for word in words]
    assert all(len(w.ids) <= limit and (w.ids[0], w.ids[-1]) == (2, 3) for w in windows)


@pytest.mark.parametrize(
    ("tokenizer", "expected"),
    [(WORDPIECE, ["a", "b"]), (SENTENCEPIECE, ["▁a", "b"]), (BYTES, ["Ġa", "b"])],
)
def test_a_first_subword_holds_a_letter_of_its_word(tokenizer, expected):
    [[window]] = word_windows(tokenizer, [["ab", "ba"]], 512)
    assert firsts(tokenizer, [window]) == expected
    assert window.ids == tokenizer(" ab ba")["input_ids"]


def test_a_word_that_the_tokenizer_erases_keeps_its_place():
    [windows] = word_windows(WORDPIECE, [["a", "\u200b", "b"]], 512)
    assert firsts(WORDPIECE, windows) == ["a", "[UNK]", "b"]
