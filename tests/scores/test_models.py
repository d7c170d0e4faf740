"""Which names are one model, and how a user's table joins the catalogue's."""

from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred import InputError, rank, read_scores
from perfpred.scores.models import model_key

SAME = [
    ["Llama 3 8B", "Llama-3-8B", "meta-llama/Meta-Llama-3-8B", "llama3_8b"],
    ["Llama 2 7B Chat", "meta-llama/Llama-2-7b-chat-hf"],
    ["Qwen 2.5 7B", "Qwen/Qwen2.5-7B"],
    ["Llama 3 8B@100", "Llama-3-8B@100"],
]
APART = ["Llama 3 8B", "Llama-3-8B-Instruct", "Llama 3.1 8B", "Llama 38B", "alice/Llama-3-8B"]
APART += ["EMMA-500 Llama 3 8B", "Llama 3 8B@100", "Llama 3 8B (dtype=int8)", "/runs/Llama-3-8B"]
APART += ["Qwen3-8B", "Qwen3-8B-Base", "Qwen2-1.5B", "Qwen2.1-5B", "Command R", "Command R+"]
APART += ["ours", "ours-", "ours -aug", "ours aug", "ours-hf", "lr 1e-5", "lr 1e5", "a=-1", "a=1"]
APART += ["RN50/openai", "RN101/openai", "openai", "google/phi-4", "microsoft/phi-4", "भाषा", "भाष"]


def scores(*rows):
    return pd.DataFrame(rows, columns=["model", "task", "target", "score"])


def models(source, **options):
    return sorted(read_scores(source, **options).frame["model"].unique())


@pytest.mark.parametrize("names", SAME)
def test_spellings_are_one_model_under_the_first(names):
    table = read_scores(scores(*((name, f"t{n}", "sw", 0.5) for n, name in enumerate(names))))
    assert set(table.frame["model"]) == {names[0]}
    assert any("--model-name" in note for note in table.notes)


def test_other_models_are_never_joined():
    assert [(a, b) for a, b in combinations(APART, 2) if model_key(a) == model_key(b)] == []


@given(st.sampled_from(SAME[0]), st.from_regex(r"[A-Za-z0-9]{1,8}", fullmatch=True), st.booleans())
def test_any_further_word_makes_another_model(name, word, before):
    longer = f"{word}-{name}" if before else f"{name}-{word}"
    assert (model_key(longer) != model_key(name)) or word.lower() in ("meta", "hf")


def test_a_join_never_averages_two_scores():
    rows = [("run-1", "t", "sw", 0.5), ("run_1", "t", "Swahili", 0.6)]
    assert models(scores(*rows)) == ["run-1", "run_1"]
    assert models([scores(row) for row in rows]) == ["run-1", "run_1"]
    assert models(scores(rows[0], ("run_1", "t", "sw", 0.5))) == ["run-1"]


def test_an_option_joins_and_parts():
    frame = scores(("A 1@5", "t", "sw", 0.5), ("A-1@5", "u", "sw", 0.6), ("B", "v", "sw", 0.7))
    assert models(frame, model_names={"A-1": "C"}) == ["A 1@5", "B", "C@5"]
    assert models(frame, model_names={"B": "A 1@5"}) == ["A 1@5"]
    assert read_scores(frame, only_model="a_1").frame["task"].tolist() == ["t", "u"]
    with pytest.raises(InputError, match="Unknown model 'D'"):
        models(frame, model_names={"D": "B"})


def test_models_that_share_no_task_are_ranked_among_those_that_ran_all(caplog):
    ran = {"A 1": "t", "A-1": "u", "B": "tu", "C": "t", "D": "u"}
    frame = scores(*((m, t, "sw", 0.9 - len(m) / 10) for m, tasks in ran.items() for t in tasks))
    assert rank(frame).overall["model"].tolist() == ["B", "A 1"]
    assert "Left out 2 models: C, D" in caplog.text


@pytest.mark.mirror
def test_two_public_tables_share_twelve_more_models_than_names():
    both = ["emma/belebele", "emma/taxi1500"]
    assert len({name for source in both for name in models(source)}) - len(models(both)) == 12


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("name", "header", "public", "task"),
    [
        ("mine", "score", ["emma/xnli"], "xnli"),
        ("my_xcopa", "acc", ["emma/xnli", "emma/xcopa"], "xcopa"),
        ("mine", "score", ["emma/xnli", "emma/xcopa"], "mine"),
        ("my_xcopa", "score", ["emma/xnli"], "my_xcopa"),
        ("mine", "bleu", ["emma/xnli"], "mine"),
    ],
)
def test_a_file_without_a_task_adds_to_the_public_one(tmp_path, name, header, public, task):
    (path := tmp_path / f"{name}.csv").write_text(f"language,{header}\nsw,0.5\nzh,0.7\n")
    frame = read_scores([path, *public], unnamed_model="my-llm").to_frame()
    assert set(frame["task"][frame["model"] == "my-llm"]) == {task}
    assert frame["score"].max() <= 1


@pytest.mark.mirror
@pytest.mark.parametrize("public", ["emma/xnli", "emma/taxi1500"])
@pytest.mark.parametrize("unit", [1, 100])
def test_public_scores_take_the_scale_of_the_users(public, unit):
    mine = pd.DataFrame({"model": "M", "target": ["de", "zh"], "score": [0.5 * unit, 0.7 * unit]})
    table, alone = read_scores([mine, public]), read_scores(public)
    assert [metric.scale for metric in table.metrics.values()] == [unit]
    own = table.frame["model"] == "M"
    assert sorted(table.frame["score"][own]) == [0.5, 0.7]
    assert table.frame["score"][~own].sum() == pytest.approx(alone.frame["score"].sum())


@pytest.mark.mirror
def test_columns_named_for_public_tasks_are_tasks():
    mine = pd.DataFrame({"language": ["de", "sw"], "XNLI": [50, 40], "quiz": [70, 60]})
    frame = read_scores([mine, "emma/xnli"], unnamed_model="M").frame
    assert set(frame["task"][frame["model"] == "M"]) == set(frame["task"]) == {"XNLI", "quiz"}
