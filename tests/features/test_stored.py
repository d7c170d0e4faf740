import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.features import load_profile

EXAMPLE = Path(__file__).with_name("profile-format-1")
KEYS = ["eng_Latn", "swa_Latn"]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(EXAMPLE, tmp_path / "profile")


def test_a_profile_stored_in_format_1_gives_the_same_features():
    profile = load_profile(str(EXAMPLE))
    assert profile.name == "example"
    assert profile.describe(KEYS)["data_size"].tolist() == [9, 6]
    assert profile.describe(KEYS)["fertility"].tolist() == pytest.approx([1, 30 / 18])
    assert profile.overlap(KEYS, KEYS).tolist() == [[1, 0.5], [0.5, 1]]


def test_saving_keeps_the_features_and_the_hash(tmp_path):
    profile = load_profile("mbert")
    replace(profile, name="mine").save(tmp_path / "mine")
    copy = load_profile(tmp_path / "mine")
    assert (copy.name, copy.hash, copy.sources) == ("mine", profile.hash, profile.sources)
    assert copy.describe(KEYS).equals(profile.describe(KEYS))


def test_a_newer_format_is_refused(stored):
    (stored / "profile.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        load_profile(stored)


@pytest.mark.parametrize("name", ["profile.json", "measures.npz"])
@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b"\xff\x00", b"PK\x03\x04", b"[" * 10**5], ids=len
)
def test_a_damaged_file_is_refused(stored, name, content):
    (stored / name).write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load_profile(stored)


def test_the_arrays_of_another_profile_are_refused(stored, tmp_path):
    load_profile("xglm").save(tmp_path / "other")
    shutil.copy(tmp_path / "other/measures.npz", stored)
    with pytest.raises(InputError, match="damaged"):
        load_profile(stored)


def test_pickled_arrays_are_refused_unread(stored, tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.savez(stored / "measures.npz", data_size=np.array([Touches()]))
    with pytest.raises(InputError, match="damaged"):
        load_profile(stored)
    assert not (tmp_path / "ran").exists()


@given(place=st.floats(0, 1, exclude_max=True), change=st.integers(1, 255))
def test_a_changed_byte_never_changes_a_feature(tmp_path_factory, place, change):
    stored = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("changed") / "profile")
    content = bytearray((stored / "measures.npz").read_bytes())
    content[int(place * len(content))] ^= change
    (stored / "measures.npz").write_bytes(content)
    try:
        assert load_profile(stored).describe(KEYS).equals(load_profile(EXAMPLE).describe(KEYS))
    except InputError as error:
        assert "damaged" in str(error)


def test_another_kind_of_folder_is_neither_read_nor_replaced(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "bert"}))
    with pytest.raises(InputError, match="not a profile"):
        load_profile(tmp_path)
    with pytest.raises(InputError, match="did not write it"):
        load_profile("xlmr").save(tmp_path)
