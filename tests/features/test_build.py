import json

import numpy as np
import pandas as pd
import pytest

from perfpred.collect import sib200
from perfpred.errors import InputError
from perfpred.features import build_profile, corpora, load_profile
from perfpred.features.wals import well_represented

KEYS = ["eng_Latn", "swa_Latn"]


def test_well_rep_is_the_mean_reciprocal_rank():
    # Data behind each feature: 1 has 110; 2 and 3 have 100 each; 4 has 10; 5 has none.
    features = {"eng": [1, 2, 3], "swa": [1, 4], "yor": [4, 5]}
    sizes = pd.Series({"eng_Latn": 100, "swa_Latn": 7, "swa_Arab": 3})
    assert well_represented(sizes, features).to_dict() == pytest.approx(
        {"eng": (1 + 1 / 2 + 1 / 2) / 3, "swa": (1 + 1 / 4) / 2, "yor": (1 / 4 + 1 / 5) / 2}
    )


def test_token_features_by_hand(word_tokenizer, text):
    profile = build_profile("mine", tokenizer=word_tokenizer, text=text, parallel=True)
    features = profile.describe(KEYS)
    assert profile.overlap(KEYS, KEYS).tolist() == [[1, 2 / 4], [2 / 4, 1]]
    assert features["types"].tolist() == [3, 4]
    assert features["rare_types"].tolist() == [0, 1]
    assert features["fertility"].tolist() == pytest.approx([1, 30 / 18])
    assert features["unknown_rate"].tolist() == pytest.approx([0, 7 / 30])


def test_text_that_is_not_parallel_gives_no_fertility(word_tokenizer, text):
    profile = build_profile("mine", tokenizer=word_tokenizer, text=text)
    assert profile.describe(KEYS)["fertility"].isna().all()
    assert profile.overlap(KEYS, KEYS)[0, 1] == 0.5


def test_two_corpora_are_never_mixed(word_tokenizer, text):
    profile = build_profile("mine", tokenizer=word_tokenizer, text=text)
    assert np.isnan(profile.overlap(["deu_Latn"], ["nld_Latn"])).all()


def test_too_little_text_leaves_the_overlap_missing(word_tokenizer, text):
    (text / "yo.txt").write_text("a b c\n")
    profile = build_profile("mine", tokenizer=word_tokenizer, text=text)
    assert np.isnan(profile.overlap(["yor_Latn"], KEYS)).all()


def test_without_sizes_the_web_stands_in(word_tokenizer, text):
    features = build_profile("mine", tokenizer=word_tokenizer, text=text).describe(KEYS)
    columns = ["data_size", "pretrained", "well_rep"]
    assert features[columns].equals(load_profile().describe(KEYS)[columns])


@pytest.mark.parametrize("parallel", [True, False])
def test_text_as_windows_saves_it(word_tokenizer, text, parallel):
    options = {"tokenizer": word_tokenizer, "text": text, "parallel": parallel}
    clean = build_profile("mine", **options)
    (text / "en.txt").write_text("a b c\n\n" * 6, encoding="utf-8-sig", newline="\r\n")
    assert build_profile("mine", **options).hash == clean.hash


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", b"a", "named after its language.*'notes'"),
        ("swh.txt", b"a", "sw and swh are both swa_Latn"),
        ("de.txt", b"\n", "de.txt has no text"),
        ("de.txt", "für".encode("cp1252"), "de.txt is not UTF-8"),
    ],
)
def test_bad_text_is_refused(word_tokenizer, text, name, content, message):
    (text / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        build_profile("mine", tokenizer=word_tokenizer, text=text)


def test_a_model_folder_without_its_vocabulary_is_refused(tmp_path, text):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(InputError, match=r"vocabulary|Could not load"):
        build_profile("mine", tokenizer=tmp_path, text=text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs pre-training sizes"),
        ({"sizes": {"en": 1}, "text": "text"}, "for a tokenizer"),
        ({"tokenizer": "t", "text": "text", "languages": ["sw"]}, "not both"),
        ({"tokenizer": "t", "parallel": True}, "folder of text"),
        ({"tokenizer": "t", "layer": 3}, "from an encoder"),
    ],
)
def test_options_that_would_be_ignored_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        build_profile("mine", **options)


def test_the_command_writes_a_profile(cli, word_tokenizer, text, tmp_path):
    out = tmp_path / "mine"
    result = cli("profile", "--tokenizer", word_tokenizer, "--text", text, "--out", out, "--json")
    printed, profile = json.loads(result.stdout), load_profile(out)
    assert (printed["name"], printed["hash"]) == ("mine", profile.hash)
    assert printed["languages"]["overlap"] == 2
    assert "sizes on the web stand in" in result.stderr


def test_the_command_does_not_replace_its_input(cli, word_tokenizer, text):
    result = cli("profile", "--tokenizer", word_tokenizer, "--text", text, "--out", text)
    assert result.exit_code == 2
    assert sorted(path.name for path in text.iterdir()) == ["en.txt", "sw.txt"]


@pytest.mark.mirror
def test_no_test_sentence_is_read(word_tokenizer, monkeypatch):
    read_split, splits = sib200.read_split, set()
    monkeypatch.setattr(
        sib200, "read_split", lambda *part: splits.add(part[1]) or read_split(*part)
    )
    build_profile("mine", tokenizer=word_tokenizer, languages=["sw"])
    assert splits == {"train", "dev"}


@pytest.mark.mirror
def test_sizes_alone_give_the_size_features_of_the_shipped_profile():
    built = build_profile("mine", sizes=corpora.cc100_sizes())
    keys = [*KEYS, "yor_Latn", "zho_Hant", "new_Deva"]
    columns = ["data_size", "pretrained", "well_rep"]
    assert built.describe(keys)[columns].equals(load_profile("xlmr").describe(keys)[columns])


@pytest.mark.mirror
@pytest.mark.torch
def test_a_real_encoder_gives_the_shipped_profile_again(monkeypatch):
    # The probe embeds 4,000 sentences, which takes minutes without bfloat16.
    monkeypatch.setattr("perfpred.collect.signals._probe", lambda _, own: np.full(len(own), np.nan))
    hub = "google-bert/bert-base-multilingual-cased"
    built = build_profile("mine", encoder=hub, languages=["sw"])
    ours, shipped = (
        profile.describe(KEYS).drop(columns="probe").loc[:, "fertility":]
        for profile in (built, load_profile("mbert"))
    )
    pd.testing.assert_frame_equal(ours, shipped, atol=0.03)
    assert built.overlap(KEYS, KEYS) == pytest.approx(load_profile("mbert").overlap(KEYS, KEYS))
