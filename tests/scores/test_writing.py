import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.scores import read_scores, write_scores


def assert_reads_back(table, path):
    write_scores(table, path)
    again = read_scores(path)
    assert (again.hash, again.metrics, again.labels) == (table.hash, table.metrics, table.labels)
    pd.testing.assert_frame_equal(again.frame, table.frame)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",en,nan\nen,90,50\nGerman,80,0.4", {}),
        ("model,en,stderr\nA,0.4,0.1\nA,0.6,0.1\n=SUM(A1),0.3,", {"scale": 100}),
        ("model,swa,swh,pt,pt-BR\nA,0.1,0.2,0.3,0.4", {}),
        ("model,swa,swh\nA,0.1,0.2\nB,,0.4", {"only_model": "B"}),
        (
            'mix,jp,all\n"Chinese (Simplified):5,jp:0.5",0.1,0.2\n,0.3,0.4',
            {"languages": {"jp": "ja"}},
        ),
        ("task,metric,chance,target,score\na,ppl,,en,312.5\nb,acc,0.25,en,40", {}),
        ("target,toxicity\nen,0.5", {"higher_is_better": False}),
        ("target,ter\nen,0.5", {"higher_is_better": True, "bounded": True}),
    ],
)
def test_the_long_form_reads_back(read, tmp_path, text, options):
    assert_reads_back(read(text, **options), tmp_path / "clean.csv")


def test_a_plain_table_is_written_plainly(read, tmp_path):
    write_scores(read(",Swahili,en\nEN,71.2,90"), tmp_path / "clean.csv")
    lines = (tmp_path / "clean.csv").read_text().splitlines()
    assert lines[:2] == ["pivot,target,score", "en,en,90.0"]
    assert lines[2].endswith(",Swahili,71.2")


def test_other_formats_are_refused(read, tmp_path):
    with pytest.raises(InputError, match=r"\.csv"):
        write_scores(read("target,score\nen,0.5"), tmp_path / "clean.xlsx")


NAMES = ["A", "a, b", 'a "b"', "=1+1", "-x", "007", "nan", "é;|", "#1", "a\nb", "A@1"]
ROW = st.tuples(st.sampled_from(NAMES), st.sampled_from(["en", "NA", "zh-TW"]), st.floats(0, 1))


@given(st.lists(ROW, min_size=1, max_size=6), st.sampled_from([1, 100]))
def test_any_table_reads_back(tmp_path_factory, rows, scale):
    frame = pd.DataFrame(rows, columns=["model", "target", "score"])
    table = read_scores(frame.assign(score=frame["score"] * scale), scale=scale)
    assert_reads_back(table, tmp_path_factory.getbasetemp() / "clean.csv")
