"""Results files, through `read_scores`. Those written here follow the harnesses' own layouts."""

import json
from pathlib import Path

import pytest

from perfpred.downloads import bundled_folder
from perfpred.errors import InputError
from perfpred.evaluation import evaluate
from perfpred.languages import NO_LANGUAGE
from perfpred.predictors import train
from perfpred.ranking import rank
from perfpred.scores import Metric, read_scores
from perfpred.scores.writing import long_form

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
        ({"arguments": "lora_local_path=adapter,max_lora_rank=8"}, "adapter"),
        ({"arguments": "subfolder=small"}, "m/small"),
        ({"arguments": "dtype=half"}, "m (dtype=float16)"),
        ({"arguments": "quantization=awq,token=secret"}, "m (quantization=awq)"),
        ({"arguments": "gguf_file=q4.gguf"}, "m (gguf_file=q4.gguf)"),
        ({"arguments": "enable_thinking=false"}, "m (enable_thinking=False)"),
        ({"chat_template_sha": "e10c"}, "m (chat_template=819a4d)"),
        ({"system_instruction_sha": "e10c"}, "m (system_prompt=819a4d)"),
    ],
)
def test_checkpoints_adapters_and_setups_are_kept_apart(run, other, name):
    table = read_scores(
        [run({"xnli_de": 0.4}, sha="1"), run({"xnli_de": 0.6}, **{"sha": "1"} | other)]
    )
    assert cells(table) == {("m", "xnli", "de"): 0.4, (name, "xnli", "de"): 0.6}


@pytest.mark.parametrize(
    "arguments",
    [
        "load_in_4bit=false,quantization=None,peft=None,autogptq=False",
        "revision=main,subfolder=,dtype=auto,tokenizer=m,max_lora_rank=16",
        "trust_remote_code=True,parallelize=True,gpu_memory_utilization=0.8",
    ],
)
def test_defaults_and_hardware_make_no_other_model(run, arguments):
    table = read_scores([run({"xnli_de": 0.4}), run({"xnli_de": 0.6}, arguments=arguments)])
    assert cells(table) == {("m", "xnli", "de"): 0.5}


def test_the_precision_that_is_loaded_anyway_is_a_default(run):
    def loaded(dtype, arguments=""):
        config = {"model_args": f"pretrained=m,{arguments}", "model_dtype": f"torch.{dtype}"}
        return run({"xnli_de": 0.5}, config=config)

    files = [
        loaded("bfloat16"),
        loaded("bfloat16", "dtype=bf16"),
        loaded("float32", "dtype=float32"),
    ]
    repeats = read_scores(files).frame.set_index("model")["repeats"]
    assert repeats.to_dict() == {"m": 2, "m (dtype=float32)": 1}


def test_weights_part_runs_of_any_tasks_and_a_chat_template_those_of_one(run):
    files = [run({"xnli_de": 0.4}), run({"mgsm_de": 0.5}, chat_template_sha="e10c")]
    table = read_scores([*files, run({"xnli_sw": 0.3}, arguments="load_in_8bit=True")])
    assert table.frame["model"].value_counts().to_dict() == {"m": 2, "m (load_in_8bit=True)": 1}


def test_adapters_of_one_name_on_two_models_are_two(run):
    table = read_scores([run({"xnli_de": 0.4}, base, "peft=out") for base in "ab"])
    assert list(table.frame["model"]) == ["out (pretrained=a)", "out (pretrained=b)"]


def test_bleu_is_a_percentage_where_the_run_shows_that_it_is_sacrebleus(run):
    def scale(metric):
        configs = {"wmt-ro-en": {"metric_list": [metric]}}
        table = read_scores(run({"wmt-ro-en": {"bleu,none": 0.5}}, configs=configs))
        return table.metrics["wmt-xx-en"].scale

    assert scale({"metric": "bleu"}) == scale({"metric": "bleu", "aggregation": "bleu"}) == 100
    assert scale({"metric": "bleu", "aggregation": "def agg_bleu(items): ..."}) == 1


def test_a_stated_direction_holds_unless_the_metric_is_a_known_error(run):
    stated = {"a_de": {"oddity": False}, "b_de": {"ter": True}}
    scores = {"a_de": {"oddity,none": 0.5}, "b_de": {"ter,none": 50.0}}
    table = read_scores(run(scores, higher_is_better=stated))
    assert [metric.higher_is_better for metric in table.metrics.values()] == [False, False]


def test_a_task_without_a_language_is_ranked_and_never_predicted(run, tmp_path):
    for model, step in (("a", 0.0), ("b", 0.1)):
        scores = {
            f"xnli_{code}": 0.4 + len(code) / 20 + step for code in ("de", "fr", "swa", "hin")
        }
        run(scores | {"riddles": 0.5 - step, **({"puns": 0.2} if step else {})}, model)
    table = read_scores(tmp_path)
    assert table.labels[NO_LANGUAGE] == "und"
    assert "eng_Latn" not in table.targets
    assert "cannot be told (--task-name sets it): puns, riddles." in notes(table)
    assert list(rank(table, fill=True).overall["average_rank"]) == pytest.approx([1.2, 1.8])
    assert read_scores(long_form(table)).hash == table.hash
    assert set(train(table, predictor="mean").table.metrics) == {"xnli"}
    assert NO_LANGUAGE not in evaluate(table, predictors="mean").table.targets
    with pytest.raises(InputError, match="Unknown language 'und'"):
        train(table, predictor="mean").predict("und")
    with pytest.raises(InputError, match="--task-name"):
        train(read_scores(tmp_path, only_task="riddles"))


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
        ({"chrf,none": 0.4, "ter,none": 99.0}, Metric("chrf", 100)),
        ({"word_perplexity,none": 30.0}, Metric("word_perplexity", 1, False, False)),
        ({"oddity,none": 250.0}, Metric("oddity", 1, None, False)),
        ({"f1,none": 71.0}, Metric("f1", 100)),
        ({"mcc,none": -0.2}, Metric("mcc", 2, offset=-1)),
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


@pytest.mark.parametrize(
    ("config", "others", "models"),
    [
        ({"gen_kwargs": {"temperature": 0.8}}, {}, ["m", "m (temperature=0.8)"]),
        ({"gen_kwargs": "temperature=0.0"}, {}, ["m"]),
        ({"model_args": 'pretrained=m,load_in_4bit=0,dtype="auto"'}, {}, ["m"]),
        ({}, {"system_instruction": "Be brief"}, ["m", "m (system_prompt=cc7096)"]),
    ],
)
def test_sampling_and_prompts_part_runs_but_their_defaults_do_not(save, config, others, models):
    run = {"results": {"xnli_sw": {"acc,none": 0.4}}, "config": {"model_args": "pretrained=m"}}
    other = run | others | {"config": run["config"] | config}
    files = [save(json.dumps(run), "a.json"), save(json.dumps(other), "b.json")]
    assert read_scores(files).frame["model"].tolist() == models
