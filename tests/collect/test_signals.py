from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from perfpred.collect import EncoderSignals, measure_signals, sib200
from perfpred.errors import InputError

SIGNALS = Path(__file__).parents[2] / "data" / "signals"
LINES = ["goal w1", "rice w2", "team w3 w4", "soup salt"]


@pytest.fixture
def texts(tmp_path):
    for language, lines in {"en": LINES, "de": LINES, "sw": LINES[::-1], "km": "abcd"}.items():
        (tmp_path / f"{language}.txt").write_text("\n".join(lines) + "\n")
    return tmp_path


@pytest.mark.torch
def test_a_copy_of_english_aligns_and_shuffled_or_unknown_text_does_not(encoder, texts):
    signals = measure_signals(encoder, texts, precision="float32")
    assert signals.languages == ("de", "en", "km", "sw")
    assert signals.alignment[1, :2] == pytest.approx([1, 1], abs=1e-5)
    assert signals.alignment[1, 3] < 0
    assert signals.retrieval[:3].tolist() == [1, 1, 0.25]
    assert signals.centroid_distance[1, 3] < 1e-4 < signals.centroid_distance[1, 2]
    assert np.isnan(signals.probe).all()


@pytest.mark.torch
def test_text_that_is_not_parallel_or_lacks_english_is_refused(encoder, texts):
    (texts / "en.txt").write_text("goal\n")
    with pytest.raises(InputError, match=r"en\.txt has 1 sentences"):
        measure_signals(encoder, texts)
    (texts / "en.txt").unlink()
    with pytest.raises(InputError, match="no English"):
        measure_signals(encoder, texts)


@pytest.mark.torch
@pytest.mark.mirror
def test_signals_read_no_test_sentence(encoder, cache):
    signals = measure_signals(encoder, languages=["sw"], precision="float32")
    assert signals.languages == ("eng_Latn", "swh_Latn")
    assert np.isfinite(signals.probe).all()
    assert {path.stem for path in cache.rglob("*.tsv")} == {"train", "dev"}


@pytest.mark.parametrize("model", ["xlmr", "mbert"])
def test_stored_signals_cover_sib200_and_survive_saving(model, tmp_path):
    signals = EncoderSignals.load(SIGNALS / f"{model}.npz")
    assert list(signals.languages) == sib200.languages()
    english, german, santali = map(signals.languages.index, ["eng_Latn", "deu_Latn", "sat_Olck"])
    assert signals.alignment[german, english] > 0.6 > signals.alignment[santali, english]
    signals.save(tmp_path / "again.npz")
    np.testing.assert_array_equal(EncoderSignals.load(tmp_path / "again.npz").probe, signals.probe)


def test_a_damaged_or_newer_file_is_refused(tmp_path):
    path, whole = tmp_path / "signals.npz", EncoderSignals.load(SIGNALS / "xlmr.npz")
    for write, message in [
        (lambda: path.write_bytes((SIGNALS / "xlmr.npz").read_bytes()[:999]), "damaged"),
        (lambda: np.savez(path, format=1, languages=np.array([{}])), "damaged"),
        (lambda: replace(whole, languages=("en",)).save(path), "damaged"),
        (lambda: np.savez(path, format=2), "newer"),
    ]:
        write()
        with pytest.raises(InputError, match=message):
            EncoderSignals.load(path)
