"""Validation: scales, metrics, repeats and languages."""

import pandas as pd
import pytest

from perfpred.errors import InputError
from perfpred.scores import Metric, read_scores
from perfpred.scores.build import build_table

TARGETS = ["de", "en", "fr", "hi", "sw", "yo"]


def scored(*scores, metric="score"):
    return f"target,{metric}\n" + "".join(
        f"{t},{s}\n" for t, s in zip(TARGETS, scores, strict=False)
    )


def test_percentages_are_the_same_table_as_fractions(read):
    fractions, percent = read(scored(0.712, 0.35, 0.004, 0)), read(scored(71.2, 35, 0.4, 0))
    assert fractions.frame.equals(percent.frame)
    assert fractions.hash == percent.hash == read(scored("71.2%", "35%", "0.4%", 0)).hash
    assert (fractions.metrics[""].scale, percent.metrics[""].scale) == (1, 100)
    assert percent.to_frame()["score"].tolist() == [71.2, 35, 0.4, 0]


@pytest.mark.parametrize(
    ("scores", "options"),
    [((0.4, 0.8, 0.4, 1.2, 2.8, 17), {}), (("0.4%", "0.8%"), {}), ((0.4, 0.8), {"scale": 100})],
)
def test_weak_percentages(read, scores, options):
    assert read(scored(*scores), **options).frame["score"][0] == 0.004


def test_the_scale_is_found_for_each_task(read, cells):
    table = read("task,target,score\na,en,0.5\nb,en,50")
    assert cells(table) == {"a en": 0.5, "b en": 0.5}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (scored(0.8, 0.7, 86.3, 0.6), "row 4: The score 86.3 is not on the scale"),
        (scored(0.8, 0.7, 1.02), "row 4"),
        (scored("80%", 0.7), "row 3"),
        ("model,en,de,fr\nA,80,70,60\nB,81,71,61\nC,0.8,0.7,0.6", "row 4, column 'en'"),
        (scored(80, 170), "row 3: The score 170 is above 100"),
        (scored(0.8, "inf"), "row 3: 'inf' is not a score"),
        (scored(0.8, -0.1), "row 3: The score -0.1 is below 0.*--range"),
        (scored(0.8, "0.7x"), "row 3: '0.7x' is not a score"),
        ("mix,target,score\nen:5,sw,0.1\nen:-5,sw,0.1", "row 3: The amount of 'en' is '-5'"),
        ("mix,target,score\nen:5,sw,0.1\nde,sw,0.1", "row 3: Other mixes have amounts"),
        ('mix,target,score\n"en:5,eng:6",sw,0.1', "row 2: .* twice"),
        ("\n\ntarget,score\nen,0.1\n\ncz,0.1", "row 6: Unknown language 'cz'. Did you mean cs"),
        ("target,score\nen,0.1\n,0.2", "row 3: The language is missing"),
        ("target,score\nen,0.1\nEnglish,0.2", "row 3: 'en' and 'English' are both English"),
        ("model,deu,ger\nA,0.1,0.2", "'deu' and 'ger' are both German"),
        ("model,target,score\nA,en,0.1\n,de,0.2", "row 3: The model is blank"),
        ("pivot,target,score\nen,en,0.1\n,de,0.2", "row 3: The pivot is blank"),
    ],
)
def test_a_faulty_row_is_named(read, text, problem):
    with pytest.raises(InputError, match=rf"scores\.csv, .*{problem}"):
        read(text)


def test_missing_scores_are_counted(read):
    table = read(scored(0.5, "", "-", "null", "N/A", "nan"))
    assert len(table) == 1
    assert "Left out 5 missing scores" in " ".join(table.notes)


def test_repeats_become_one_cell(read):
    table = read("seed,target,score\n1,en,0.5\n2,en,0.7\nstd,en,0.1\n1,sw,0.4")
    assert table.frame[["score", "repeats"]].to_numpy().tolist() == [[0.6, 2], [0.4, 1]]
    assert "Averaged the repeats of 1 cell" in " ".join(table.notes)


def test_a_name_typed_in_two_ways_is_one(read, cells):
    table = read("model,target,score\nMy Mod\u00e9l,en,0.1\nmy\u00a0mode\u0301l,de,0.2")
    assert cells(table) == {"My Modél en": 0.1, "My Modél de": 0.2}


def test_names_that_look_missing_or_numeric_stay(read, cells):
    table = read("model,target,score\n007,nan,0.1\nNA,NA,0.2\n1.10,no,0.3")
    assert cells(table) == {"007 nan": 0.1, "1.10 no": 0.3, "NA NA": 0.2}


@pytest.mark.parametrize(
    ("header", "scores", "options", "metric"),
    [
        ("TER", (20, 160), {}, Metric("TER", 100, False, False)),
        ("wer", (0.2, 1.3), {}, Metric("wer", 1, False, False)),
        ("word_perplexity", (0.9, 4000), {}, Metric("word_perplexity", 1, False, False)),
        ("score", (20, 600), {"metric": "perplexity"}, Metric("perplexity", 1, False, False)),
        ("toxicity", (0.2, 0.6), {"higher_is_better": False}, Metric("toxicity", 1, False)),
        ("score", (20, 600), {"bounded": False}, Metric(bounded=False)),
        ("score", (2, 4.5), {"scale": 5}, Metric(scale=5)),
    ],
)
def test_metrics(read, header, scores, options, metric):
    assert read(scored(*scores, metric=header), **options).metrics == {"": metric}


def test_spellings_of_one_language_share_a_key(read):
    table = read("pivot,target,score\nen,sw,0.1\npt,swh_Latn,0.2\nEnglish,pt-BR,0.3")
    assert table.labels == {"eng_Latn": "en", "por_Latn_BR": "pt-BR", "swa_Latn": "sw"}
    assert table.pivots == ["eng_Latn", "por_Latn_BR"]


@pytest.mark.parametrize(
    "pair",
    ["swa,swh", "tgl,fil", "pt,pt-BR", "pt-BR,pt-PT", "zh-CN,zh-TW", "en_ewt,en_gum", "nb,nn"],
)
def test_languages_side_by_side_stay_two(read, pair):
    table = read(f"model,{pair}\nA,0.1,0.2")
    assert sorted(table.labels.values()) == sorted(pair.split(","))
    assert len(table.targets) == 2


def test_two_regions_are_never_merged(read):
    assert len(read("model,target,score\nA,en-US,0.1\nB,en-GB,0.2").targets) == 2


def test_an_override_beats_the_usual_meaning(read):
    table = read("model,als,all\nA,0.1,0.2", languages={"als": "gsw", "all": "all"})
    assert [key[:3] for key in table.targets] == ["all", "gsw"]


def test_selecting_models_and_tasks(read, cells):
    text = "model,task,en\nA@1,qa,0.1\nA@2,nli,0.2\nB,qa,0.3"
    assert cells(read(text, only_model="A", only_task=["qa"])) == {"A@1 qa en": 0.1}
    with pytest.raises(InputError, match=r"Unknown task 'nlu'\. Did you mean nli"):
        read(text, only_task="nlu")


def test_raw_rows_need_only_a_target_and_a_score():
    rows = pd.DataFrame({"target": ["sw", "en"], "score": ["50%", "70%"], "chance": 0.25})
    table = build_table(rows)
    assert table.frame["score"].tolist() == [0.7, 0.5]
    assert table.metrics == {"": Metric(scale=100, chance=0.25)}


def test_notes_are_logged(save, caplog):
    with caplog.at_level("INFO", "perfpred"):
        table = read_scores(save(scored(0.5, "")))
    assert caplog.messages == list(table.notes)
