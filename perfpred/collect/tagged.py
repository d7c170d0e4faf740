"""The public tagging tasks: `pos`, parts of speech in 44 languages, and `ner`, entities in 12."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd

from perfpred.collect.cache import digest
from perfpred.collect.kinds import Entities, Kind, PartsOfSpeech
from perfpred.collect.sentences import sentence_names
from perfpred.downloads import PublicFile

SPLITS = ("train", "test")


@dataclass(frozen=True)
class TaggedSource:
    """Pinned files of tagged words, cut to at most `train` and `test` sentences per language.

    `ignored` are the tags that only some of the sources have, which become `O`.
    """

    name: str
    kind: Kind
    train: int
    test: int
    citation: str
    ignored: tuple[str, ...] = ()

    @property
    def files(self) -> pd.DataFrame:
        """Each file's address, checksum and licence, by language and split."""
        return _files().loc[self.name]

    @property
    def credit(self) -> dict[str, str]:
        """The licences and the citation, for a record."""
        licences = ", ".join(sorted(set(self.files["licence"])))
        return {"licence": f"By language: {licences}", "citation": self.citation}

    def read(self, language: str, split: str) -> pd.DataFrame:
        """One split, in the form of `read_tagged`.

        Sentences are taken in the order of a hash of their ids, so that the PUD treebanks, which
        translate each other, are split alike. A lone test file gives both splits.
        """
        return _read_language(self, language)[split].copy()


@cache
def _read_language(source: TaggedSource, language: str) -> dict[str, pd.DataFrame]:
    frames = {}
    for split, file in source.files.loc[language].iterrows():
        path = PublicFile(*file[["repository", "commit", "path", "sha256"]]).fetch()
        frame = source.kind.read(path, split)
        names = frame["id"].where(frame["id"] != "", frame["text"])
        frame["label"] = [
            tuple("O" if tag in source.ignored else tag for tag in tags) for tags in frame["label"]
        ]
        frames[split] = frame.iloc[names.map(digest).argsort(kind="stable")]
    test, train = frames["test"][: source.test], frames.get("train", frames["test"][source.test :])
    # Lone punctuation is left out too, as it may be a test sentence of another language.
    tested = set().union(*sentence_names(test))
    pairs = zip(train["text"], sentence_names(train), strict=True)
    train = train[[any(map(str.isalpha, text)) and tested.isdisjoint(own) for text, own in pairs]]
    return {
        "train": train[: source.train].reset_index(drop=True),
        "test": test.reset_index(drop=True),
    }


SOURCES = {
    "pos": TaggedSource(
        "pos",
        PartsOfSpeech(),
        train=400,
        test=200,
        citation=(
            "Nivre et al. (2020), Universal Dependencies v2: An Evergrowing Multilingual Treebank "
            "Collection. Dione et al. (2023), MasakhaPOS: Part-of-Speech Tagging for Typologically "
            "Diverse African Languages."
        ),
    ),
    "ner": TaggedSource(
        "ner",
        Entities(),
        train=800,
        test=600,
        citation=(
            "Adelani et al. (2021), MasakhaNER: Named Entity Recognition for African Languages. "
            "Mayhew et al. (2024), Universal NER: A Gold-Standard Multilingual Named Entity "
            "Recognition Benchmark."
        ),
        ignored=("B-DATE", "I-DATE"),
    ),
}


@cache
def _files() -> pd.DataFrame:
    path = Path(__file__).with_name("tagged-files.csv")
    return pd.read_csv(path, index_col=["task", "language", "split"]).sort_index()
