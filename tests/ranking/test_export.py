import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.ranking import rank


@pytest.fixture
def ranking(suite):
    return rank(suite({"=1+1": [0.9], r"a|b_<i>\input{x}&5%": [0.8], "1e5": [0.7]}))


def test_markdown_keeps_names_as_text(ranking):
    text = ranking.to_markdown()
    assert "lower is better" in text
    assert r"a\|b\_\<i\>\\input{x}\&5%" in text
    assert "| 1e5 " in text


def test_latex_keeps_names_as_text(ranking):
    text = ranking.to_latex()
    assert r"a\textbar{}b\_\textless{}i\textgreater{}\textbackslash{}input\{x\}\&5\%" in text
    assert [line for line in text.splitlines() if "rule" in line] == [
        r"\toprule",
        r"\midrule",
        r"\bottomrule",
    ]


def test_csv_holds_no_formula(ranking, tmp_path):
    ranking.write(tmp_path / "new" / "ranks.csv")
    written = pd.read_csv(tmp_path / "new" / "ranks.csv")
    assert (written["model"][0], list(written["average_rank"])) == ("'=1+1", [1, 2, 3])


def test_an_unknown_form_or_empty_table_is_refused(ranking, tmp_path):
    with pytest.raises(InputError, match=r"\.md, \.csv or \.tex"):
        ranking.write(tmp_path / "ranks.doc")
    with pytest.raises(InputError, match="NAME@CHECKPOINT"):
        ranking.to_markdown("checkpoint")
