import contextlib
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.scores import parse_mix, read_queries


def test_rows_and_columns_keep_their_order(save):
    queries = read_queries(save('id;Target;mix\n007;sw;"hi:5, en:10"\n\n2;nan;\n1;sw;en\n'))
    assert queries.frame.columns.tolist() == ["id", "Target", "mix"]
    assert queries.frame["id"].tolist() == ["007", "2", "1"]
    assert queries.cells.to_numpy().tolist() == [
        ["", "", "eng_Latn:10,hin_Deva:5", "swa_Latn"],
        ["", "", "", "nan_Hans"],
        ["", "", "eng_Latn", "swa_Latn"],
    ]
    assert queries.labels["swa_Latn"] == "sw"


def test_one_column_under_a_title(save):
    queries = read_queries(save("Languages that we want\ntarget\nsw\nChinese (Simplified)\n"))
    assert queries.cells["target"].tolist() == ["swa_Latn", "zho_Hans"]


def test_frames_and_workbooks(tmp_path):
    frame = pd.DataFrame({"model": "A", "step": 5, "language": ["pt", "jp"]}, [7, 3])
    frame.to_excel(tmp_path / "q.xlsx", index=False)
    for source in (frame, tmp_path / "q.xlsx"):
        queries = read_queries(source, known=["por_Latn_BR"], languages={"jp": "ja"})
        assert queries.cells["target"].tolist() == ["por_Latn_BR", "jpn_Jpan"]
        assert queries.cells["model"].tolist() == ["A@5", "A@5"]
        assert queries.frame.index.equals(queries.cells.index)


def test_sumeval_file(save):
    runs = [{"train_config": {"en": 10, "de": 0}, "eval_results": {"sw": "x", "en": "x"}}]
    queries = read_queries(save(json.dumps(runs), "test.json"))
    assert queries.frame.to_numpy().tolist() == [["en:10", "sw"], ["en:10", "en"]]
    assert queries.cells["mix"].tolist() == ["eng_Latn:10"] * 2


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("fruit\napple", "headed target"),
        ("target\n", "headed target"),
        ("target\nsw\njp", "row 3: Unknown language 'jp'"),
        ("mix,target\nen:5,sw\nen:x,sw", "row 3: The amount"),
    ],
)
def test_faulty_queries(save, text, problem):
    with pytest.raises(InputError, match=problem):
        read_queries(save(text))


@pytest.mark.parametrize(
    "mix",
    [
        "en:1000, hi:500",
        "hi:500,en:1e3,sw:0",
        "English = 1,000; Hindi = 500",
        "en:1k hi:0.5k",
        "en:1 000+hi:500",
        "{'en': 1000, 'hi': 500}",
        {"hin_Deva": 500.0, "en": 1000},
    ],
)
def test_one_mix_in_many_spellings(mix):
    assert parse_mix(mix) == "eng_Latn:1000,hin_Deva:500"


def test_lone_and_empty_mixes():
    assert [parse_mix(mix) for mix in ("en", "", "en:0", {})] == ["eng_Latn", "", "", ""]


@pytest.mark.parametrize(
    "mix", ["en,hi", "en:5,hi", "en:-1", "en:inf", "en:nan", "en:1,eng:2", ":5"]
)
def test_faulty_mixes(mix):
    with pytest.raises(InputError):
        parse_mix(mix)


@given(st.lists(st.sampled_from(["en", "sw", *":,;=+- .({'k05"]), max_size=10).map("".join))
def test_any_mix_is_refused_or_canonical(text):
    with contextlib.suppress(InputError):
        mix = parse_mix(text)
        assert parse_mix(mix) == mix


@given(st.dictionaries(st.sampled_from(["en", "sw", "pt-BR"]), st.floats(0, 1e18)))
def test_a_canonical_mix_is_read_as_itself(amounts):
    mix = parse_mix(amounts)
    assert parse_mix(mix) == mix
