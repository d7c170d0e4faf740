from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred import files
from perfpred.errors import InputError


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_old_file(tmp_path):
    files.write_text(tmp_path / "new" / "a.txt", "old")
    with pytest.raises(OSError, match="full"), files.new_file(tmp_path / "new/a.txt") as scratch:
        scratch.write_text("half")
        raise OSError("full")
    assert contents(tmp_path / "new") == {"a.txt": "old"}


def test_a_folder_is_not_replaced_by_a_file(tmp_path):
    with pytest.raises(InputError, match="not a plain file"):
        files.write_text(tmp_path, "text")


def test_an_interrupted_folder_leaves_the_old_one(tmp_path):
    out = tmp_path / "out"
    files.write_text(out / "a", "old")
    with pytest.raises(KeyboardInterrupt), files.new_folder(out, replacing={out / "a"}) as fresh:
        (fresh / "a").write_text("new")
        raise KeyboardInterrupt
    assert contents(out) == {"a": "old"}
    assert list(tmp_path.iterdir()) == [out]


def test_a_folder_that_cannot_be_moved_in_leaves_the_old_one(tmp_path, monkeypatch):
    out, rename = tmp_path / "out", Path.rename
    files.write_text(out / "mine", "old")
    monkeypatch.setattr(
        Path, "rename", lambda a, b: rename(a, b / "no/way" if a.name == "new" else b)
    )
    with pytest.raises(OSError), files.new_folder(out, replacing=()):
        pass
    assert contents(out) == {"mine": "old"}


def test_formulas_stay_text_in_csv(tmp_path):
    frame = pd.DataFrame({"=h": ["=1+1", "@a", "-a", "-1.5", None], "n": [-1, 2, 3, 4, 5]})
    files.write_csv(tmp_path / "a.csv", frame)
    assert (tmp_path / "a.csv").read_text() == "'=h,n\n'=1+1,-1\n'@a,2\n'-a,3\n-1.5,4\n,5\n"


def test_csv_with_repeated_headers(tmp_path):
    files.write_csv(tmp_path / "a.csv", pd.DataFrame([["=a", "b"]], columns=["note", "note"]))
    assert (tmp_path / "a.csv").read_text() == "note,note\n'=a,b\n"


def test_json_is_strict(tmp_path):
    with pytest.raises(ValueError, match="JSON"):
        files.write_json(tmp_path / "a.json", float("nan"))
    assert not any(tmp_path.iterdir())


@given(st.text() | st.text("./\\a", max_size=6) | st.just("語" * 200))
def test_a_safe_name_is_one_short_part_of_a_path(name):
    safe = files.safe_name(name)
    assert safe.strip(".") and not {"/", "\\"} & set(safe)
    assert len(safe.encode()) <= 200
