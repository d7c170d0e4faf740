"""The library, against values that were looked up in the sources' own files."""

import pytest

from perfpred.prior.library import COLUMNS, read_library
from perfpred.scores.catalogue import entries

pytestmark = [pytest.mark.mirror, pytest.mark.slow]


@pytest.fixture(scope="module")
def library():
    return read_library()


def test_it_has_every_public_table_and_no_bundled_one(library):
    public = {name for name, entry in entries().items() if entry.source and name.count("/") < 2}
    assert {table.partition(":")[0] for table in library["table"]} == public
    assert (list(library), library["source"].nunique()) == (COLUMNS, 13)


def test_a_table_has_one_set_of_facts_and_one_score_per_cell(library):
    facts = ["table", "source", "corpus", "chance", "metric", "higher_is_better", "bounded"]
    assert library[facts].drop_duplicates()["table"].is_unique
    assert library["corpus"].ne("").all()
    assert library.notna().all(axis=None)
    assert not library.duplicated(["table", "model", "mix", "target"]).any()
    assert library["target"].str.fullmatch("[a-z]{3}_[A-Z][a-z]{3}").all()
    assert library["score"][library["bounded"]].between(0, 1).all()


@pytest.mark.parametrize(
    ("table", "shape"),
    [
        ("sumeval/udpos-xlmr", (1, 500, 45)),  # with the test mixes and the surprise languages
        ("mteb/bible", (30, 1, 827)),
        ("dialectbench/topic", (2, 12, 39)),
        ("firefox:xx-en:bleu", (8, 1, 58)),
    ],
)
def test_shapes(library, table, shape):
    assert tuple(library[library["table"] == table][["model", "mix", "target"]].nunique()) == shape


@pytest.mark.parametrize(
    ("table", "model", "target", "score"),
    [
        ("mteb/ntrex", "Alibaba-NLP/gte-Qwen1.5-7B-instruct", "yor_Latn", 0.321211),
        ("mteb/belebele", "Bytedance/Seed1.6-embedding-1215", "yor_Latn", 0.50695),
        ("evals-for-every-language/mgsm", "amazon/nova-micro-v1", "yor_Latn", 0),
        (
            "evals-for-every-language/translation:translation_to:chrf",
            "amazon/nova-micro-v1",
            "yor_Latn",
            0.1841,
        ),
        ("gloteval:xx-eng-US:chrf", "MaLA-LM/emma-500-llama2-7b", "yor_Latn", 0.326935),
        ("dialectbench/pos", "xlmr", "ara_Arab", (0.773330 + 0.566707) / 2),  # PUD and PADT
        ("dialectbench/pos-all", "xlmr", "ara_Arab", 0.961139),  # PADT
        ("firefox:xx-en:comet", "nllb", "amh_Ethi", 0.8498),
        ("open-clip:image_retrieval_recall@10", "nllb-clip-large-siglip/mrl", "swa_Latn", 0.8344),
        ("omnilingual-asr", "omnilingual-asr-7b-llm", "roh_Latn", (0.107 + 0.062) / 2),
        ("omnilingual-asr", "omnilingual-asr-7b-llm", "kas_Arab", 1.658),
    ],
)
def test_scores(library, table, model, target, score):
    found = library.query("table == @table and model == @model and target == @target")
    assert found["score"].item() == pytest.approx(score, abs=1e-6)


def test_the_facts_of_a_score(library):
    cell = "table == 'dialectbench/topic' and model == 'mbert' and mix == 'spa_Latn'"
    found = library.query(f"{cell} and target == 'kab_Latn'")
    facts = ["score", "chance", "corpus", "metric", "profile"]
    assert list(found[facts].squeeze()) == pytest.approx(
        [0.2052501, 1 / 7, "flores", "f1", "mbert"]
    )
    assert set(library["table"][~library["higher_is_better"]]) == {"omnilingual-asr"}
