import pickle
from pathlib import Path

import numpy as np
import pytest

from perfpred.collect import EncoderSignals
from perfpred.errors import InputError
from perfpred.features import builtin_name, load_profile
from perfpred.languages import resolve

SHIPPED = ["generic", "xlmr", "mbert", "mt5", "bloom", "xglm"]


def describe(model, *spellings):
    return load_profile(model).describe([resolve(spelling).key for spelling in spellings])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("XLM-R", "xlmr"),
        ("XLM-R (large)", "xlmr"),
        ("FacebookAI/xlm-roberta-base", "xlmr"),
        ("mBERT", "mbert"),
        ("google-bert/bert-base-multilingual-cased", "mbert"),
        ("google/mt5-small", "mt5"),
        ("bigscience/bloom-7b1", "bloom"),
        ("facebook/xglm-7.5B", "xglm"),
        ("bloomz-7b1", None),
        ("afro-xlmr-large", None),
        ("bert-base-multilingual-uncased", None),
        ("", None),
    ],
)
def test_only_a_model_itself_gets_its_profile(text, name):
    assert builtin_name(text) == name


def test_an_unknown_name_is_refused_with_the_nearest():
    with pytest.raises(InputError, match="Did you mean mbert"):
        load_profile("mbrt")


def test_none_is_the_generic_profile_and_a_profile_is_itself():
    generic = load_profile(None)
    assert generic.name == "generic"
    assert load_profile(generic) is generic
    assert describe(generic, "en", "yo")["pretrained"].isna().all()
    assert describe(generic, "en", "yo")["data_size"].notna().all()


@pytest.mark.parametrize(
    ("model", "language", "size"),
    [
        ("xlmr", "en", 300.8 * 2**30),
        ("xlmr", "swh", 1.6 * 2**30),
        ("xlmr", "zh-CN", (46.9 + 16.6) * 2**30),
        ("xlmr", "zh-TW", (46.9 + 16.6) * 2**30),
        ("xlmr", "nb", 49 * 2**30),
        ("xlmr", "hin_Latn", 0.5 * 2**30),
        ("mbert", "de", 5_717_692_978),
        ("mt5", "he", 17e9),
        ("bloom", "zh-TW", 762_489_150),
        ("xglm", "qu", 3_236_108),
    ],
)
def test_data_size_is_log10_of_the_published_size(model, language, size):
    row = describe(model, language).iloc[0]
    assert row["data_size"] == pytest.approx(np.log10(size), abs=1e-5)
    assert row["pretrained"] == 1


@pytest.mark.parametrize("language", ["yo", "arb_Latn", "ckb"])
def test_a_language_outside_pretraining_is_marked_and_keeps_its_other_features(language):
    row = describe("xlmr", language).iloc[0]
    assert row["pretrained"] == 0
    assert row.index[row.isna()].tolist() == ["data_size"]


def test_a_language_without_text_has_no_token_features():
    assert describe("xlmr", "la").iloc[0].dropna().index.tolist() == ["data_size", "pretrained"]
    assert np.isnan(load_profile("xlmr").overlap(["lat_Latn"], ["eng_Latn"])).all()


@pytest.mark.parametrize(
    "spellings", [("pt", "pt-BR"), ("no", "nb"), ("tl", "fil"), ("ar", "arb"), ("en", "en_ewt")]
)
def test_spellings_of_one_language_share_their_features(spellings):
    one, other = describe("xlmr", *spellings).to_numpy()
    assert not np.isnan(one).any()
    assert (one == other).all()


def test_mbert_cannot_read_khmer():
    khmer = describe("mbert", "km").iloc[0]
    assert khmer["unknown_rate"] == pytest.approx(0.64, abs=0.02)
    assert khmer["fertility"] == pytest.approx(0.32, abs=0.02)


@pytest.mark.parametrize("model", ["xlmr", "mbert"])
def test_the_encoder_holds_german_nearer_to_english_than_yoruba(model):
    english, german, yoruba = describe(model, "en", "de", "yo")["alignment"]
    assert english == pytest.approx(1, abs=0.01)
    assert english > german > yoruba
    distances = load_profile(model).centroid_distance(["eng_Latn"], ["deu_Latn", "yor_Latn"])
    assert 0 < distances[0, 0] < distances[0, 1]


@pytest.mark.parametrize("model", ["generic", "mt5", "bloom", "xglm"])
def test_a_stand_in_tokenizer_gives_overlap_alone(model):
    keys = ["spa_Latn", "por_Latn", "tha_Thai"]
    assert (
        load_profile(model).overlap(keys, keys) == load_profile("xlmr").overlap(keys, keys)
    ).all()
    assert describe(model, "es").loc[:, "fertility":].isna().all(axis=None)


@pytest.mark.parametrize("model", SHIPPED)
def test_a_profile_reaches_a_worker_unchanged(model):
    profile = load_profile(model)
    copy = pickle.loads(pickle.dumps(profile))
    assert describe(copy, "sw", "qaa").equals(describe(profile, "sw", "qaa"))
    assert [load_profile(other).hash for other in SHIPPED].count(copy.hash) == 1


@pytest.mark.parametrize("model", ["xlmr", "mbert"])
def test_the_shipped_profiles_have_the_committed_signals(model):
    signals = EncoderSignals.load(Path(__file__).parents[2] / f"data/signals/{model}.npz")
    keys = [resolve(language).key for language in signals.languages]
    assert (load_profile(model).alignment(keys, keys) == signals.alignment).all()
    assert (load_profile(model).describe(keys)["probe"] == signals.probe).all()
