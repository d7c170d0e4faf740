"""What an encoder's vectors say about each language, before any score is measured."""

import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from perfpred.collect import sib200
from perfpred.collect.embeddings import Embeddings
from perfpred.collect.head import Classifier, LinearHead, unit
from perfpred.collect.kinds import Classification
from perfpred.collect.sentences import read_parallel
from perfpred.collect.tasks import open_task
from perfpred.collect.windows import text_windows
from perfpred.errors import InputError
from perfpred.files import new_file
from perfpred.languages import resolve
from perfpred.progress import track
lazy from perfpred.collect.encoder import Encoder

FORMAT = 1
PROBE_PIVOTS = ("eng_Latn", "rus_Cyrl", "arb_Arab", "hin_Deva", "zho_Hans")
_AXES = {"alignment": 2, "retrieval": 1, "probe": 1, "centroid_distance": 2}


@dataclass(frozen=True, eq=False)
class EncoderSignals:
    """Measures on parallel sentences. Every axis follows `languages`, spelt as in the source.

    - `alignment`: per pair, the mean cosine of translations, after centring each language.
    - `retrieval`: the mean reciprocal rank of a sentence's English translation, by that cosine.
    - `probe`: the mean accuracy of heads, each trained on one of `PROBE_PIVOTS` other than the
      language itself; NaN where the sentences have no labels.
    - `centroid_distance`: per pair, the Euclidean distance between the uncentred means.
    """

    languages: tuple[str, ...]
    alignment: np.ndarray
    retrieval: np.ndarray
    probe: np.ndarray
    centroid_distance: np.ndarray

    def save(self, path: str | Path) -> None:
        """Write a compressed `.npz` file, in half precision."""
        arrays = {name: getattr(self, name).astype(np.float16) for name in _AXES}
        with new_file(path) as scratch, scratch.open("wb") as file:
            np.savez_compressed(file, format=FORMAT, languages=self.languages, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> EncoderSignals:
        """Read what `save` wrote."""
        damaged = InputError(f"{path} is damaged or holds no encoder signals. Measure them again.")
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
                newer = stored["format"] > FORMAT
                languages = () if newer else tuple(stored["languages"].tolist())
                arrays = {name: stored[name].astype(float) for name in _AXES if not newer}
        except (KeyError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise damaged from error
        if newer:
            raise InputError(f"{path} is from a newer perfpred. Upgrade to read it.")
        if any(arrays[name].shape != (len(languages),) * axes for name, axes in _AXES.items()):
            raise damaged
        return cls(languages, **arrays)


def measure_signals(
    encoder: str | Path,
    texts: str | Path | None = None,
    *,
    languages: Sequence[str] | None = None,
    layer: int | None = None,
    precision: str | None = None,
) -> EncoderSignals:
    """Measure an encoder on SIB-200's dev sentences, in `languages` and English or in all 205.

    `texts` is a folder of parallel text to use instead: a `LANGUAGE.txt` file each, English among
    them, with the same sentence on the same line.
    """
    if texts is not None and languages is not None:
        raise InputError("Give a folder of texts or SIB-200 languages, not both.")
    sentences = _dev_sentences(languages) if texts is None else read_parallel(Path(texts))
    english = [name for name in sentences if resolve(name).code == "eng"]
    if not english:
        raise InputError(f"{texts} has no English text to compare with. Add en.txt.")
    model = Encoder(encoder, layer=layer, precision=precision)
    embedded = {name: _embed(model, sentences[name]) for name in track(sentences, "Embedding")}
    means = np.stack([vectors.mean(axis=0) for vectors in embedded.values()]).astype(float)
    centred = {name: unit(vectors - vectors.mean(axis=0)) for name, vectors in embedded.items()}
    flat = np.stack([vectors.ravel() for vectors in centred.values()])
    return EncoderSignals(
        languages=tuple(sentences),
        alignment=flat @ flat.T / len(sentences[english[0]]),
        retrieval=np.array([_retrieval(own, centred[english[0]]) for own in centred.values()]),
        probe=_probe(model, centred) if texts is None else np.full(len(centred), np.nan),
        centroid_distance=np.stack([np.linalg.norm(means - mean, axis=1) for mean in means]),
    )


def _dev_sentences(languages: Sequence[str] | None) -> dict[str, list[str]]:
    task = open_task(sib200.NAME)
    names = sorted({task.find(name, "dev") for name in [*(languages or task.splits), "eng_Latn"]})
    return {name: task.read(name, "dev")["text"].tolist() for name in track(names, "Reading")}


def _embed(model: Encoder, texts: Iterable[str]) -> np.ndarray:
    return Embeddings(model, text_windows(model.tokenizer, texts, model.max_tokens)).whole()


def _retrieval(vectors: np.ndarray, english: np.ndarray) -> float:
    cosines = vectors @ english.T
    # A tie counts against the translation, or a script that is all unknown tokens would rank first.
    ranks = (cosines >= cosines.diagonal()[:, None]).sum(axis=1)
    return float(np.mean(1 / ranks))


def _probe(model: Encoder, centred: dict[str, np.ndarray]) -> np.ndarray:
    parts = [(pivot, split) for pivot in PROBE_PIVOTS for split in ("train", "dev")]
    frames = {part: sib200.read_split(*part) for part in parts}
    vectors = {part: _embed(model, frames[part]["text"]) for part in parts}
    labels = frames[PROBE_PIVOTS[0], "train"]["label"].to_numpy(str)
    heads = {}
    for pivot in PROBE_PIVOTS:
        train = unit(vectors[pivot, "train"] - vectors[pivot, "dev"].mean(axis=0))
        heads[pivot] = Classifier(
            np.unique(labels), LinearHead().fit(train, labels, Classification())
        )
    truth = frames[PROBE_PIVOTS[0], "dev"]["label"].to_numpy(str)
    return np.array(
        [
            np.mean([head(own) == truth for pivot, head in heads.items() if pivot != language])
            for language, own in centred.items()
        ]
    )
