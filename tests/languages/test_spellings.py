import contextlib
import importlib.metadata
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.languages import Language, find_key, is_language, match, resolve


@pytest.mark.parametrize(
    ("key", "spellings"),
    [
        ("eng_Latn", "en|EN|eng|eng_Latn|eng-Latn|eng_latn|en-US|en_us|en_XX|English| english "),
        ("sqi_Latn", "sq|sqi|alb|als|als_Latn"),
        ("heb_Hebr", "iw|he"),
        ("ind_Latn", "in|id"),
        ("jav_Latn", "jw|jv"),
        ("deu_Latn", "ger|de|German"),
        ("fra_Latn", "fre|fr|fr-FR"),
        ("tgl_Latn", "tl|tgl|fil|Filipino|Tagalog"),
        ("ara_Arab", "ar|ara|arb|arb_Arab|Modern Standard Arabic"),
        ("swa_Latn", "sw|swh|Swahili|Swahili (sw)"),
        ("fas_Arab", "fa|pes|Farsi|Persian"),
        ("msa_Latn", "ms|zsm"),
        ("est_Latn", "et|ekk"),
        ("lav_Latn", "lv|lvs"),
        ("nep_Deva", "ne|npi"),
        ("pus_Arab", "ps|pbt"),
        ("kur_Latn", "ku|kmr"),
        ("kor_Hang", "ko|kor_Hang|ko-Kore|ko-KR"),
        ("ell_Grek", "el|Greek"),
        ("zho_Hans", "zh|cmn|zh-CN|zh CN|zh_cn|cmn_Hani|zho_simpl|Chinese (Simplified)|Mandarin"),
        ("zho_Hant", "zh-TW|zh-tw|zho_Hant|zho_trad|Traditional Chinese|Chinese, Traditional"),
        ("por_Latn_BR", "pt-BR|pt_br|Portuguese (Brazil)|Brazilian Portuguese"),
        ("srp_Latn", "sr-Latn|Serbian (Latin)"),
        ("nor_Latn", "no|Norwegian"),
        ("nan_Hans", "nan|zh-min-nan"),
        ("nau_Latn", "NA"),
        ("eng_Latn_ewt", "en_ewt|UD_English-EWT"),
        ("nor_Latn_bokmaal", "no_bokmaal|UD_Norwegian-Bokmaal"),
        ("grc_Grek_proiel", "UD_Ancient_Greek-PROIEL"),
    ],
)
def test_spellings_of_one_language(key, spellings):
    assert {resolve(spelling).key for spelling in [*spellings.split("|"), key]} == {key}


@pytest.mark.parametrize(
    "spellings",
    [
        "zho_Hans zho_Hant yue",
        "zh-CN zh-TW",
        "arb_Arab arb_Latn ary ajp apc",
        "pt-BR pt-PT",
        "nb nn",
        "nb no",
        "sr hr bs sh",
        "ckb kmr",
        "twi aka fat",
        "prs pes",
        "ind msa",
        "en_ewt en_gum",
    ],
)
def test_distinct_languages_never_match(spellings):
    for one, other in itertools.permutations(spellings.split(), 2):
        assert find_key(one, [resolve(other).key]) != resolve(other).key


@pytest.mark.parametrize(
    ("spelling", "hint"),
    [
        ("jp", "mean ja"),
        ("cn", "mean zh"),
        ("cz", "mean cs"),
        ("xx", "ISO 639"),
        ("Swahilli", "mean Swahili"),
        ("en-de", "pair"),
        ("eng_deu", "Unknown"),
        ("eng_Ltan", "Unknown"),
        ("German BERT", "Unknown"),
        ("step1400", "Unknown"),
        ("und", "Unknown"),
        ("", "Unknown"),
    ],
)
def test_slips_are_refused_with_a_hint(spelling, hint):
    assert not is_language(spelling)
    with pytest.raises(InputError, match=hint):
        resolve(spelling)


def test_match_bridges_only_an_unambiguous_gap():
    assert match("por_Latn", ["por_Latn_BR", "eng_Latn"]) == "por_Latn_BR"
    assert match("por_Latn_BR", ["por_Latn"]) == "por_Latn_BR"
    assert match("por_Latn_BR", ["por_Latn"], any_variety=True) == "por_Latn"
    assert match("por_Latn", ["por_Latn_BR", "por_Latn_PT"]) == "por_Latn"
    assert match(resolve("aah").key, ["aah_Latn"]) == "aah_Latn"


def test_find_key_reaches_a_member_that_a_table_keeps_apart():
    known = ["swa_Latn", "swa_Latn_swh"]
    assert [find_key(spelling, known) for spelling in ("sw", "swh_Latn")] == known


def test_names():
    names = [resolve(spelling).name for spelling in ("swh", "zh-TW", "ajp", "qaa")]
    assert names == ["Swahili", "Chinese", "South Levantine Arabic", "qaa"]


def test_every_language_of_uriel_resolves_and_so_does_its_key():
    data = importlib.metadata.distribution("lang2vec").locate_file("lang2vec/data/features.npz")
    for code in set(np.load(data)["langs"].tolist()) - {"mis", "mul", "und", "zxx"}:
        language = resolve(code)
        assert resolve(language.key) == language == Language.from_key(language.key)


@pytest.mark.mirror
def test_the_languages_of_sib200_are_distinct(mirror):
    names = [folder.name for folder in mirror.glob("dadelani/*/*/data/*/*_*")]
    assert len({resolve(name) for name in names}) == len(names) == 205


@pytest.mark.mirror
def test_glottocodes():
    assert [resolve(code).key for code in ("stan1293", "mand1415")] == ["eng_Latn", "zho_Hans"]


PARTS = ["en", "zh", "pt", "swh", "UD", "Hant", "latn", "BR", "ewt", "Chinese", "(", ")", ",", "é"]


@given(
    st.text(st.characters(exclude_categories=["Nd"]))
    | st.lists(st.sampled_from([*PARTS, "-", "_", " "]), max_size=6).map("".join)
)
def test_any_text_is_refused_or_has_a_stable_key(text):
    with contextlib.suppress(InputError):
        key = resolve(text).key
        assert is_language(key)
        assert resolve(key).key == key
