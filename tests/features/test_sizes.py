from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.errors import InputError
from perfpred.features import load_profile
from perfpred.features.sizes import log_sizes, read_sizes

SIZES = {"eng_Latn": 1_500_000, "nan_Hans": 2.5, "swa_Latn": 40}


def read(tmp_path, content):
    path = tmp_path / "sizes.csv"
    path.write_text(content, encoding="utf-8", newline="")
    return read_sizes(path).to_dict()


@pytest.mark.parametrize(
    "content",
    [
        "language,bytes\nen,1500000\nsw,40\nnan-Hans,2.5\n",
        "en,1.5e6\nswh,40\nnan_Hans,2.5\nyo,0\n",
        "\ufeffCorpus\r\n\r\nISO;GiB\r\nEnglish;1.500.000\r\nSwahili;40\r\nnan-Hans;2,5\r\n",
        'tokens,code\n"1,500,000",en\n40,sw\n2.5,nan-Hans\n1500042.5,Total\n',
        ",lang,size\n0,en,1.5M\n1,sw,40\n2,nan-Hans,2.5\n",
        "| lang | size |\n|---|---|\n| en | 1500000 |\n| sw | 40 |\n| nan-Hans | 2.5 |\n",
        "language,bytes\nen-US,1000000\nen-GB,500000\nsw,40\nnan-Hans,2.5\n",
    ],
)
def test_sizes_as_people_write_them(tmp_path, content):
    assert read(tmp_path, content) == SIZES


def test_a_workbook_and_a_mapping(tmp_path):
    pd.Series(SIZES, name="bytes").to_excel(tmp_path / "sizes.xlsx")
    assert read_sizes(tmp_path / "sizes.xlsx").to_dict() == read_sizes(SIZES).to_dict() == SIZES


def test_codes_that_look_like_missing_values_are_languages(tmp_path):
    assert [key[:3] for key in read(tmp_path, "nan,1\nNA,2\nno,3\n")] == ["nan", "nau", "nor"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("language,size\njp,5\nen,5\n", "row 2: Unknown language 'jp'. Did you mean ja"),
        ("language,size\nen,5 GB\nsw,5\n", "row 2: the size of en is '5 GB'"),
        ("en,\nsw,5\n", "row 1: the size of en is ''"),
        ("en,5\nsw,-1\n", "row 2: the size of sw"),
        ("en,5\nsw,inf\n", "row 2: the size of sw"),
        ("en,0\n", "no language has a size"),
        ("language,bytes,tokens\nen,5,1\n", "unclear which column"),
        (",language,size\n0,en,5 GB\n1,sw,1 GB\n", "row 2: the size of en"),
        ("en;2.000.000\nsw;1.500\n", "row 2: .* may be a decimal or thousands"),
        ("en;1,500\nsw;0,5\n", "row 1: .* may be a decimal or thousands"),
        ("language,size\n", "no row with a language and a number"),
        ("", "sizes.csv"),
    ],
)
def test_bad_sizes_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@given(st.lists(st.sampled_from([*',;\n"', "\n", "en", "sw", "size", "1", "0.5", "-", "Total"])))
def test_any_file_gives_sizes_or_a_message(tmp_path_factory, pieces):
    try:
        sizes = read(tmp_path_factory.mktemp("sizes"), "".join(pieces))
    except InputError as error:
        assert "sizes.csv" in str(error)
    else:
        assert min(sizes.values()) > 0


@pytest.mark.parametrize("model", ["mt5", "bloom", "xglm"])
def test_the_shipped_profiles_have_the_committed_sizes(model):
    sizes = read_sizes(Path(__file__).parents[2] / f"data/pretraining/{model}.csv")
    shipped = load_profile(model).describe(sizes.index)["data_size"]
    assert shipped.tolist() == log_sizes(sizes).at(sizes.index).tolist()
