"""Results files, through `read_scores`. Those written here follow the harnesses' own layouts."""

import json
from pathlib import Path

import pytest

from perfpred.downloads import bundled_folder
from perfpred.errors import InputError
from perfpred.scores import Metric, read_scores

DATA = Path(__file__).parent / "data"


@pytest.fixture
def run(tmp_path):
    """Save one run of lm-evaluation-harness in `tmp_path`; a bare score is an accuracy."""

    def save(scores, model="m", arguments="", shots=0, examples=100, sha="", **more):
        document = {
            "results": {
                t: s if isinstance(s, dict) else {"acc,none": s} for t, s in scores.items()
            },
            "n-shot": dict.fromkeys(scores, shots),
            "n-samples": {task: {"original": 100, "effective": examples} for task in scores},
            "config": {"model_args": f"pretrained={model},{arguments}", "model_sha": sha},
            **more,
        }
        path = tmp_path / f"results_2025-01-01T00-00-{len(list(tmp_path.iterdir())):02}.5.json"
        path.write_text(json.dumps(document))
        return path

    return save


def cells(table):
    rows = table.to_frame()[["model", "task", "target", "score"]].itertuples(index=False)
    return {(model, task, target): pytest.approx(score) for model, task, target, score in rows}


def notes(table):
    return " ".join(table.notes)


def test_the_bundled_results_are_read_without_their_group():
    table = read_scores("sib200/llms")
    assert len(table) == 4 * 8
    assert table.metrics == {"sib200": Metric("acc", chance=pytest.approx(1 / 7))}
    for path in (bundled_folder() / "harness").glob("*/results.json"):
        document = json.loads(path.read_text())
        own = table.frame[table.frame["model"] == document["model_name"]]
        assert own["score"].mean() == pytest.approx(document["groups"]["sib200"]["acc,none"])


def test_real_lighteval_results_are_read_without_their_averages():
    table = read_scores(DATA / "lighteval")
    assert len(table) == 2 * 4
    for path in (DATA / "lighteval").glob("*.json"):
        document = json.loads(path.read_text())
        own = table.frame[table.frame["model"] == document["config_general"]["model_name"]]
        assert own["score"].mean() == pytest.approx(document["results"]["all"]["acc"])
    assert set(table.metrics) == {"sib200_cf:a", "sib200_cf:b"}


@pytest.mark.parametrize("form", ["{}", "{}|5", "leaderboard|{}|5"])
def test_lighteval_members_are_counted_and_not_their_averages(tmp_path, form):
    scores = {form.format(f"mmlu:{name}"): {"acc": 0.5} for name in ("a", "b", "_average")}
    document = {"config_general": {"model_name": "m"}, "results": scores | {"all": {"acc": 0.5}}}
    (tmp_path / "r.json").write_text(json.dumps(document))
    table = read_scores(tmp_path / "r.json")
    assert set(cells(table)) == {("m", "mmlu:a", "en"), ("m", "mmlu:b", "en")}
    assert "mmlu:_average" in notes(table)


def test_lightevals_metrics_lose_their_language(tmp_path):
    scores = {f"lighteval|mlqa_{code}|0": {f"f1_{code}": 0.5} for code in ("ara", "hin")}
    (tmp_path / "r.json").write_text(json.dumps({"config_general": {}, "results": scores}))
    table = read_scores(tmp_path / "r.json")
    assert (len(table), table.metrics["mlqa"].name) == (2, "f1")


def test_nested_groups_are_left_out_and_name_their_members(run):
    members = {"mmlu": ["mmlu_stem"], "mmlu_stem": ["mmlu_algebra", "mmlu_physics"]}
    scores = {"mmlu": 0.5, "mmlu_stem": 0.5, "mmlu_algebra": 0.4, "mmlu_physics": 0.6}
    table = read_scores(run(scores, group_subtasks=members))
    assert cells(table) == {("m", "mmlu:algebra", "en"): 0.4, ("m", "mmlu:physics", "en"): 0.6}
    assert "Taken as English" in notes(table)


def test_a_score_without_a_standard_error_is_kept(run):
    table = read_scores(run({"xnli_de": {"acc,none": 0.5, "acc_stderr,none": "N/A"}}))
    assert (list(table.frame["score"]), list(table.frame["stderr"].isna())) == ([0.5], [True])
    assert table.metrics["xnli"].name == "acc"


def test_reruns_and_prompts_are_averaged_but_a_trial_is_left_out(run, tmp_path):
    run({"xnli_de": 0.4, "sib_yor_prompt_1": 0.2, "sib_yor_prompt_2": 0.4})
    run({"xnli_de": 0.6})
    run({"xnli_de": 1.0}, examples=5)
    table = read_scores(tmp_path)
    assert cells(table) == {("m", "xnli", "de"): 0.5, ("m", "sib", "yor"): 0.3}
    assert all(words in notes(table) for words in ("more examples", "Prompts are averaged"))


def test_shots_are_kept_apart(run):
    table = read_scores([run({"xnli_de": 0.4}), run({"xnli_de": 0.6}, shots=5)])
    assert cells(table) == {("m", "xnli (0-shot)", "de"): 0.4, ("m", "xnli (5-shot)", "de"): 0.6}


@pytest.mark.parametrize(
    ("other", "name"),
    [
        ({"arguments": "revision=step70"}, "m@step70"),
        ({"model": "runs/m/checkpoint-500/", "sha": ""}, "runs/m@checkpoint-500"),
        ({"arguments": "peft=adapter"}, "adapter"),
        ({"arguments": "load_in_4bit=True"}, "m (load_in_4bit=True)"),
        ({"chat_template_sha": "e10c"}, "m (chat template)"),
    ],
)
def test_checkpoints_adapters_and_setups_are_kept_apart(run, other, name):
    table = read_scores(
        [run({"xnli_de": 0.4}, sha="1"), run({"xnli_de": 0.6}, **{"sha": "1"} | other)]
    )
    assert cells(table) == {("m", "xnli", "de"): 0.4, (name, "xnli", "de"): 0.6}


def test_one_model_under_two_names_takes_the_later(run):
    table = read_scores(
        [run({"xnli_de": 0.4}, "old", sha="1"), run({"xnli_fr": 0.6}, "new", sha="1")]
    )
    assert set(table.frame["model"]) == {"new"}
    assert "old is new" in notes(table)


@pytest.mark.parametrize(
    ("scores", "metric"),
    [
        ({"ter,none": 120.0}, Metric("ter", 100, False, False)),
        ({"bleu,none": 0.4, "ter,none": 99.0}, Metric("bleu", 100)),
        ({"word_perplexity,none": 30.0}, Metric("word_perplexity", 1, False, False)),
        ({"f1,none": 71.0}, Metric("f1", 100)),
        ({"mcc,none": -0.2}, Metric("mcc_rescaled")),
        ({"f1,none": 0.5, "exact_match,strict": 0.4}, Metric("exact_match,strict")),
    ],
)
def test_a_metric_has_its_scale_and_direction(run, scores, metric):
    assert read_scores(run({"task_de": scores})).metrics == {"task": metric}


def test_a_metric_can_be_chosen(run):
    path = run({"arc_de": {"acc,none": 0.3, "acc_norm,none": 0.4}, "xnli_de": 0.5})
    assert list(read_scores(path).frame["score"]) == [0.3, 0.5]
    assert list(read_scores(path, metric="acc_norm,none").frame["score"]) == [0.4, 0.5]
    with pytest.raises(InputError, match="Did you mean acc_norm"):
        read_scores(path, metric="acc_nrom")


def test_names_can_be_overridden(run, cli):
    path = run({"parus": 0.4, "taxi_aai": 0.5})
    table = read_scores(path, task_names={"parus": "copa:ru", "taxi_*": "taxi:*"})
    assert set(cells(table)) == {("m", "copa", "ru"), ("m", "taxi", "aai")}
    assert "Russian" in cli("check", path, "--task-name", "parus=:ru").stdout
    with pytest.raises(InputError, match="Did you mean parus"):
        read_scores(path, task_names={"paurs": ":ru"})


@pytest.mark.parametrize(
    ("scores", "more", "message"),
    [
        ({"xnli_de": -0.5}, {}, r"results_.*task xnli_de"),
        ({"xnli_de": 0.5}, {"config": 3}, r"results_.*not laid out"),
        ({"xnli_de": {"acc,none": "N/A"}}, {}, "no score"),
        ({}, {}, "no results"),
    ],
)
def test_a_damaged_file_is_refused(run, scores, more, message):
    with pytest.raises(InputError, match=message):
        read_scores(run(scores, **more))


@pytest.mark.mirror
@pytest.mark.parametrize(("owner", "models"), [("juletx", 3), ("hitz-zentroa", 4), ("evaleval", 1)])
def test_every_published_score_is_read(mirror, owner, models):
    reported = [
        scores.get("acc", scores.get("acc,none", scores.get("exact_match,none")))
        for path in (mirror / owner).rglob("*.json")
        for scores in json.loads(path.read_text())["results"].values()
    ]
    table = read_scores(mirror / owner)
    assert sorted(table.frame["score"]) == pytest.approx(sorted(reported))
    assert table.frame["model"].nunique() == models


def test_two_commits_of_one_name_are_not_averaged(run):
    table = read_scores([run({"xnli_de": 0.4}, sha="a" * 40), run({"xnli_de": 0.6}, sha="b" * 40)])
    assert list(table.frame["model"]) == ["m@aaaaaaa", "m@bbbbbbb"]
