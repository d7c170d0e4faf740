"""The public tagging tasks."""

import pytest

from perfpred.collect.corpus import Corpus
from perfpred.collect.kinds.parts_of_speech import UNIVERSAL_TAGS
from perfpred.collect.tagged import SOURCES
from perfpred.collect.tasks import open_task


def test_languages_are_found_by_any_spelling():
    task = open_task("pos")
    assert len(task.having("test")) == 44
    found = [task.find(name, "train") for name in ("sw", "Chinese", "arb_Arab")]
    assert found == ["swa", "zho", "ara"]
    assert "CC BY-NC 4.0" in task.credit["licence"]


@pytest.mark.mirror
def test_the_pud_treebanks_are_split_alike():
    task, files = open_task("pos"), SOURCES["pos"].files.xs("test", level="split")
    parallel = files.index[files["repository"].str.endswith("-PUD")]
    train, test = (
        {name for language in parallel for name in task.read(language, split)["id"]}
        for split in ("train", "test")
    )
    assert (len(parallel), len(train), len(test), len(train & test)) == (13, 400, 200, 0)


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("pos", UNIVERSAL_TAGS),
        ("ner", {"O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"}),
    ],
)
def test_every_language_has_the_same_tags_and_trains_on_no_test_sentence(name, tags, caplog):
    task = open_task(name)
    corpus = Corpus(task, task.having("train"), task.having("test"), centre=True)
    assert {tag for labels in corpus.labels.values() for tag in labels.flat} == tags
    assert not caplog.text
