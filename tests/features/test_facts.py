import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.features import (
    family_similarity,
    geographic_distance,
    language_facts,
    syntax_distance,
    typology_vectors,
)
from perfpred.languages import resolve

UNKNOWN = "qaa_Zzzz"
SPELLINGS = ["en", "de", "sw", "yo", "eu", "kk", "nn", "hr", "zh-TW", "pt-BR", "arb_Latn", "aai"]
KEYS = [resolve(spelling).key for spelling in SPELLINGS]


def test_facts_of_a_well_known_language():
    finnish = language_facts(["fin_Latn"]).loc["fin_Latn"]
    assert finnish["family"] == "Uralic"
    assert finnish["lineage"].startswith("Uralic > Finnic")
    assert finnish["script"] == "Latn"
    assert 60 < finnish["latitude"] < 70
    assert 20 < finnish["longitude"] < 32
    assert 4e6 < 10 ** finnish["speakers"] < 7e6
    assert finnish["web_size"] > finnish["wiki_size"] > 8


def test_an_unknown_language_has_only_its_script():
    assert language_facts([UNKNOWN]).loc[UNKNOWN].dropna().to_dict() == {"script": "Zzzz"}
    assert np.isnan(typology_vectors([UNKNOWN], "syntax")).all()


def test_corpus_sizes_depend_on_the_script_and_speakers_do_not():
    arabic, romanised = language_facts(["ara_Arab", "ara_Latn"]).itertuples()
    assert arabic.web_size > romanised.web_size + 3
    assert np.isnan(romanised.wiki_size)
    assert arabic.speakers == romanised.speakers


def test_the_english_web_is_estimated_from_the_russian():
    english, russian = language_facts(["eng_Latn", "rus_Cyrl"])["web_size"]
    assert 10 ** (english - russian) == pytest.approx(7.2, rel=1e-4)


def test_family_similarity_is_the_cosine_of_the_lineages():
    keys = ["eng_Latn", "deu_Latn"]
    english, german = (set(path.split(" > ")) for path in language_facts(keys)["lineage"])
    assert english & german == {"Indo-European", "Germanic", "Northwest Germanic", "West Germanic"}
    expected = 4 / np.sqrt(len(english) * len(german))
    found = family_similarity(["eng_Latn"], ["deu_Latn", "swa_Latn", "eus_Latn"])
    assert found[0] == pytest.approx([expected, 0, 0])


def test_geographic_distance_is_a_share_of_half_the_circumference():
    # England and Japan are about 9,300 km apart.
    assert geographic_distance(["eng_Latn"], ["jpn_Jpan"]) * 20_015 == pytest.approx(9300, abs=400)


def test_syntax_distance_is_the_angle_between_the_vectors():
    # Kazakh and Slovak are both served by predicted vectors, which are public.
    keys = ["kaz_Cyrl", "slk_Latn"]
    kazakh, slovak = typology_vectors(keys, "syntax")
    angle = np.arccos(kazakh @ slovak / np.sqrt(kazakh.sum() * slovak.sum()))
    assert syntax_distance(keys, keys)[0, 1] == pytest.approx(angle / (np.pi / 2), abs=0.02)


@pytest.mark.parametrize(
    ("language", "near", "far"), [("arb", "he", "ja"), ("kk", "tr", "de"), ("nn", "sv", "hi")]
)
def test_syntax_puts_relatives_nearer(language, near, far):
    keys = [resolve(code).key for code in (language, near, far)]
    to_near, to_far = syntax_distance(keys[:1], keys[1:])[0]
    assert to_near < to_far


def test_the_source_of_syntax_is_recorded():
    sources = language_facts(["eng_Latn", "hrv_Latn", "slk_Latn"])["syntax_source"]
    assert sources.tolist() == ["own", "macrolanguage", "predicted"]


@pytest.mark.parametrize(("kind", "n"), [("syntax", 103), ("phonology", 28), ("inventory", 158)])
def test_typology_vectors_are_dense(kind, n):
    vectors = typology_vectors(KEYS, kind)
    assert vectors.shape == (len(KEYS), n)
    assert set(vectors.ravel()) == {0, 1}


def test_an_unknown_kind_of_typology_is_refused():
    with pytest.raises(InputError, match="Did you mean syntax"):
        typology_vectors(KEYS, "sintax")


@pytest.mark.parametrize(
    ("pairwise", "same"), [(family_similarity, 1), (geographic_distance, 0), (syntax_distance, 0)]
)
@given(rows=st.lists(st.integers(0, len(KEYS))), columns=st.lists(st.integers(0, len(KEYS))))
def test_a_pair_does_not_depend_on_its_company(pairwise, same, rows, columns):
    keys = [*KEYS, UNKNOWN]
    whole = pairwise(keys, keys)
    assert (whole.diagonal()[:-1] == same).all()
    assert ((whole[:-1, :-1] >= 0) & (whole[:-1, :-1] <= 1)).all()
    assert np.isnan(whole[-1]).all()
    part = pairwise([keys[i] for i in rows], [keys[i] for i in columns])
    np.testing.assert_allclose(part, whole.T[rows][:, columns], atol=1e-9)


def test_a_language_split_off_after_uriel_has_its_parents_facts():
    assert language_facts(["hyw_Armn"]).at["hyw_Armn", "family"] == "Indo-European"
    assert syntax_distance(["hyw_Armn"], ["hye_Armn"]).item() == 0
