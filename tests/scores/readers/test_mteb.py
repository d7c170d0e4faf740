import json

import pytest

from perfpred.errors import InputError
from perfpred.scores import read_scores


@pytest.fixture
def result(save):
    """Save a task's result, from the score of each subset on each split."""

    def result(folder, task="Toy", **splits):
        def subset(name, score):
            name, _, languages = name.rpartition("=")
            scores = {"recall": 0.9, "f1": score, "main_score": score}
            return scores | {"hf_subset": name or languages, "languages": languages.split()}

        scores = {split: [subset(*each) for each in splits[split].items()] for split in splits}
        return save(json.dumps({"task_name": task, "scores": scores}), f"{folder}/{task}.json")

    return result


def test_a_file_a_models_folder_and_a_checkout_read_alike(result, save, cells):
    file = result("results/acme__wren/rev1", test={"deu-Latn": 0.41, "swa-Latn": 0.22})
    save('{"name": "acme/wren", "max_tokens": 512}', "results/acme__wren/rev1/model_meta.json")
    for source in (file, *file.parents[:4]):
        table = read_scores(source)
        assert cells(table) == {"acme/wren Toy deu_Latn": 0.41, "acme/wren Toy swa_Latn": 0.22}
        assert table.metrics["Toy"].name == "f1"
    assert set(read_scores(file, metric="recall").frame["score"]) == {0.9}


def test_the_best_split_is_taken_and_never_compared_with_another(result, tmp_path, cells):
    result("a__wren/1", train={"deu-Latn": 0.9}, dev={"deu-Latn": 0.8}, test={"deu-Latn": 0.4})
    result("a__heron/1", train={"deu-Latn": 0.7}, dev={"deu-Latn": 0.6}, test={})
    expected = {"a/wren Toy deu_Latn": 0.4, "a/heron Toy:dev deu_Latn": 0.6}
    assert cells(read_scores(tmp_path)) == expected


def test_each_direction_is_a_task_and_other_subsets_are_listed(result, cells):
    scores = {"eng-Latn lit-Latn": 0.1, "lit-Latn eng-Latn": 0.2, "eng-Latn swh-Latn": 0.3}
    scores |= {"lit-Latn lit-Latn": 0.4, "odd=deu-Latn fra-Latn": 0.5, "code=python-Code": 0.6}
    table = read_scores(result("a__wren/1", test=scores), only_task="Toy")
    assert cells(table) == {
        "a/wren Toy:eng_Latn-xx lit_Latn": 0.1,
        "a/wren Toy:xx-eng_Latn lit_Latn": 0.2,
        "a/wren Toy:eng_Latn-xx swh_Latn": 0.3,
        "a/wren Toy lit_Latn": 0.4,
    }
    assert any("Left out" in note and "code of Toy, odd of Toy" in note for note in table.notes)


def test_subsets_of_one_language_are_not_averaged(result, cells):
    file = result("a__wren/1", test={"en=eng-Latn": 0.5, "en-ext=eng-Latn": 0.7, "cmo-Hans": 0.3})
    assert cells(read_scores(file)) == {
        "a/wren Toy:en eng_Latn": 0.5,
        "a/wren Toy:en-ext eng_Latn": 0.7,
        "a/wren Toy cmn_Hans": 0.3,
    }


def test_revisions_are_checkpoints_only_if_they_ran_the_same_task(result, tmp_path):
    for folder, task in [("a__x/1", "A"), ("a__x/2", "B"), ("a__y/1", "A"), ("a__y/2", "A")]:
        result(folder, task, test={"deu-Latn": 0.5})
    result("a__x/1/experiments/dim_64", "A", test={"deu-Latn": 0.4})
    assert set(read_scores(tmp_path).frame["model"]) == {"a/x", "a/x (dim_64)", "a/y@1", "a/y@2"}


def test_files_outside_a_checkout_are_named_after_their_folders(result, tmp_path):
    result("wren", test={"deu-Latn": 0.5})
    result("heron", test={"deu-Latn": 0.6})
    assert set(read_scores(tmp_path).frame["model"]) == {"wren", "heron"}


def test_files_that_are_not_asked_for_are_not_parsed(result, save, tmp_path, cells):
    result("a__wren/1", test={"deu-Latn": 0.5})
    save("{", "a__wren/1/Other.json")
    save("{", "a__heron/1/Toy.json")
    table = read_scores(tmp_path, only_model="a/wren", only_task="toy")
    assert cells(table) == {"a/wren Toy deu_Latn": 0.5}
    assert "Left out 1 model, as asked: a/heron." in table.notes
    with pytest.raises(InputError, match="Did you mean a/wren"):
        read_scores(tmp_path, only_model="a/wran")


@pytest.mark.parametrize(
    "document",
    [
        {"mteb_dataset_name": "Toy", "test": {"de": {"main_score": 0.5}}},
        {"task_name": "Toy", "scores": {}},
        {"task_name": "Toy", "scores": {"test": [{"main_score": 0.5}]}},
    ],
)
def test_other_layouts_are_refused_by_name(read, document):
    with pytest.raises(InputError, match="as MTEB writes them"):
        read(json.dumps(document), "Toy.json")


@pytest.mark.mirror
def test_a_real_checkout(mirror):
    table = read_scores(mirror / "embeddings-benchmark", only_model="voyageai/voyage-3")
    assert table.frame["task"].value_counts().to_dict() == {
        "BelebeleRetrieval": 122,
        "BelebeleRetrieval:eng_Latn-xx": 121,
        "BelebeleRetrieval:xx-eng_Latn": 121,
        "BibleNLPBitextMining:eng_Latn-xx": 828,
        "BibleNLPBitextMining:xx-eng_Latn": 828,
        "IndicGenBenchFloresBitextMining:eng_Latn-xx": 29,
        "IndicGenBenchFloresBitextMining:xx-eng_Latn": 29,
        "MIRACLRetrievalHardNegatives": 18,
        "MassiveIntentClassification": 51,
        "NTREXBitextMining:eng_Latn-xx": 120,
        "NTREXBitextMining:xx-eng_Latn": 120,
        "SIB200ClusteringS2S": 197,
        "Tatoeba:xx-eng_Latn": 112,
    }


def test_a_negative_main_score_runs_from_minus_one(save):
    subset = {"hf_subset": "de", "languages": ["deu-Latn"], "main_score": -0.02, "p-MRR": -0.02}
    result = {"task_name": "Toy", "scores": {"test": [subset]}}
    table = read_scores(save(json.dumps(result), "acme__wren/r/Toy.json"))
    assert table.metrics["Toy"].span == "from -1 to 1"
