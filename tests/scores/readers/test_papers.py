"""Tables as papers and trackers have them, which a naive reader gets wrong in silence."""

import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.scores import read_queries, read_scores

PLAIN = {"a en": 0.85, "a de": 0.78, "b en": 0.82, "b de": 0.7}


@pytest.mark.parametrize(
    "text",
    [
        "model,en,de\na,85,78\nb,82,70\nΔ,3,8",
        "lang,a,b,Diff\nen,85,82,3\nde,78,70,8",
        "lang,a,b,Time (s)\nen,85,82,12.5\nde,78,70,13",
        "lang,a acc,b acc\nen,85,82\nde,78,70",
        "model,en,de,Low,Mid,High\na,85,78,1,2,3\nb,82,70,1,2,3",
        "model,en,de,HRL,LRL\na,85,78,1,2\nb,82,70,1,2",
        "model,en,de\na,85.0 (0.3),78 (1)\nb,82,70",
        "model,en,de\nSmall,,\na,85,78\nLarge,,\nb,82,70",
        "|model|en|de|\n|-|-|-|\n\x1b[32m|a|85|78|\x1b[0m\n|b|\x1b[1m82\x1b[0m|70|",
    ],
)
def test_what_is_no_score_is_not_read_as_one(read, cells, text):
    assert cells(read(text)) == PLAIN


@pytest.mark.parametrize("names", [("NER", "POS"), ("ner", "pos"), ("Zero-shot", "Few-shot")])
def test_names_that_resemble_codes_or_roles_head_scores(read, cells, names):
    table = read(f"language,{','.join(names)}\nen,85,82\nde,78,70")
    assert cells(table)[f"{names[1]} de"] == 0.7
    assert len(table.targets) == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("model,params,en,de\nllama,7,70,60\nllama,70,85,76", "'model=params'"),
        ("model,setting,en,de\na,zero,70,60\na,translate,85,76\nb,zero,1,2", "'model=setting'"),
        ("lang,split,acc\nen,test,80\nde,test,70\nfr,test,71\nsw,test,60\nen,dev,90", "'split'"),
        ("XNLI\nmodel,en,de\na,85,78\n\nXQuAD\nmodel,en,de\na,70,60", r"\(XNLI, XQuAD\)"),
        ("model,en,de\na,85,78\nb,82,70\na,0.86,0.79", "row 4.*not on the scale"),
        ("model,en,de\na,83.5 / 72.2,70.6 / 54.0", "is not one score"),
        ("lang,correct,total\nen,80,100\nde,35,50", "has counts"),
        ("pivot,size,target,score\nen,500,de,60\nen,1.000,de,70", "row 3.*decimal or thousands"),
    ],
)
def test_what_is_ambiguous_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_headings_inside_a_table_keep_its_rows_apart(read, cells):
    text = "model,en,de\nZero-shot,,\na,85,78\nTrain on all of the languages,,\na,86,81"
    with pytest.raises(InputError, match="'model=section'"):
        read(text)
    assert cells(read(text, columns={"model": ["model", "section"]}))["a Zero-shot de"] == 0.78


def test_an_addition_is_named_after_the_model_above_it(read, cells):
    found = cells(read("model,en,de\na,85,78\n+ lora,86,79\nb,82,70\n+ lora,83,72"))
    assert (found["a + lora de"], found["b + lora de"]) == (0.79, 0.72)


@pytest.mark.parametrize(
    ("text", "name", "higher"),
    [
        ("model,en,de\na,4,5", "fleurs_wer.csv", False),
        ("# WER\n|model|en|de|\n|-|-|-|\n|a|4|5|", "s.md", False),
        ("WER,en,de\na,4,5", "s.csv", False),
        ("Table 3: CER on FLEURS\nmodel,en,de\na,4,5", "s.csv", False),
        ("Toxicity (lower is better)\nmodel,en,de\na,4,5", "s.csv", False),
        ("lang,toxicity \u2193\nen,4\nde,5", "s.csv", False),
        ("lang,acc\nen,4\nde,5", "wer.csv", True),
        ("model,en,de\na,40,5", "bleu_and_ter.csv", True),
        ("model,en,de\na,40,5", "focal_loss.csv", True),
    ],
)
def test_a_title_or_name_tells_that_lower_is_better(read, text, name, higher):
    assert read(text, name).metrics[""].higher_is_better is higher
    assert read(text, name, higher_is_better=True).metrics[""].higher_is_better


def test_amounts_beside_a_metric_are_not_scores(read, cells):
    table = read("en,hi,target,F1\n80,20,sw,50\n50,50,sw,55")
    assert cells(table) == {"en:80,hi:20 sw": 0.5, "en:50,hi:50 sw": 0.55}


def test_a_country_code_that_is_also_a_language_is_pointed_out(read):
    assert any("--language kr=ko" in note for note in read("model,en,kr\na,85,78").notes)
    assert not any("Kanuri" in note for note in read("model,ko,kr\na,85,78").notes)


def test_scales_that_differ_within_a_file_are_noted_by_task(read):
    notes = read("task,lang,score\nqa,en,80\nnli,en,0.7").notes
    assert "Took the scores of qa as percentages." in notes


def test_a_model_is_selected_in_any_case(read):
    assert len(read("model,en,de\nmBERT,85,78\nb,82,70", only_model="mbert")) == 2


def test_a_slip_in_queries_is_not_met_with_an_option_that_they_lack(save):
    with pytest.raises(InputError, match=r"row 2: .*Did you mean ja\?$"):
        read_queries(save("target\njp"))


def test_what_pandas_makes_of_a_table_reads_the_same(read, cells):
    table = read("model,task,en,de\na,qa,85,78\nb,qa,82,70")
    scores = table.to_frame().groupby(["model", "task", "target"])["score"].mean()
    assert cells(read_scores(scores)) == cells(table)
    assert cells(read_scores(scores.unstack(["task", "target"]))) == cells(table)
    assert not read_scores(pd.Series({"en": 4, "de": 5}, name="WER")).metrics[""].higher_is_better


def test_an_unknown_option_is_refused_with_the_nearest(read):
    with pytest.raises(InputError, match="higher_is_better"):
        read("lang,acc\nen,80", lower_is_better=True)
