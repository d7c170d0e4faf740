from inspect import signature
from pathlib import Path

import pytest

from perfpred.errors import InputError
from perfpred.planning import choose_next, plan
from pipelines.params import read_params

SHIPPED = Path(__file__).parents[2] / "params.yaml"
LEAST = "tasks:\n  mine:\n    scores: mine.csv\ndefault: mine\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        (tmp_path / "params.yaml").write_bytes(text.encode(encoding))
        return read_params(tmp_path / "params.yaml", **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_file_reads_alike_however_windows_saved_it(read, encoding):
    assert read(SHIPPED.read_text().replace("\n", "\r\n"), encoding) == read_params(SHIPPED)


def test_values_mean_what_they_mean_to_dvc(read):
    params = read(LEAST + "predict: {targets: [no, sw], threshold: 1e-5}\ntrain:\nseed:\n")
    assert (params.predict.targets, params.predict.threshold) == (["no", "sw"], 1e-5)
    assert (params.train.predictor, params.seed) == ("auto", 0)


def test_a_list_may_be_typed_with_commas(read):
    assert read(LEAST + "evaluate:\n  predictors: Paper, mean").evaluate.predictors == [
        "paper",
        "mean",
    ]


def test_the_sections_of_plan_and_next_are_the_keywords_of_their_functions(read):
    params = read(LEAST + "plan: {costs: [sw:2, no:1], caps: 500, floors: {no: 0.7}}")
    assert (params.plan.costs, params.plan.caps) == ("sw:2,no:1", 500)
    assert params.plan.floors == {"no": 0.7}
    for section, function in [(params.plan, plan), (params.next, choose_next)]:
        keywords = signature(function).parameters.keys() - {"predictor"}
        assert dict(section).keys() - {"trained", "out"} == keywords


def test_changes_reach_the_stage_and_the_seed_and_may_blank_a_setting(read):
    changes = {"trials": "3", "seed": "7", "time_limit": ""}
    params = read(LEAST + "tune: {time_limit: 5, folds: 4}", stage="tune", changes=changes)
    assert (params.tune.trials, params.tune.folds, params.tune.time_limit) == (3, 4, None)
    assert params.seed == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must hold settings"),
        (LEAST + "evalute: {coverage: 0.8}", "evalute: No such setting"),
        (LEAST + "evaluate: {coverage: 90}", "evaluate.coverage: .* less than 1"),
        (LEAST + "evaluate: {predictors: papre}", "Did you mean paper"),
        (LEAST + "evaluate: {protocols: e3}", "Unknown protocol"),
        (LEAST + "tune: {trails: 3}", "Did you mean trials"),
        (LEAST + "plan: {objective: best}", "plan.objective: .* 'mean' or 'worst'"),
        (LEAST + "next: {candidate: sw}", "next.candidate: .* Did you mean candidates"),
        (LEAST + "train:\n\tpredictor: paper", "line 6"),
        (LEAST + "default: other", "line 5 .* duplicate key"),
        (LEAST.replace("scores:", "model:"), "tasks.mine.scores: This setting is missing"),
        (LEAST.replace("mine.csv", "a\n    read: {scael: 100}"), "Did you mean scale"),
        ("a: " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_mistake_is_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "name", ["../up", "/root", "v3.1", "a b", "a'; ls '", "$HOME", "-x", "a\\n"]
)
def test_a_task_name_cannot_leave_its_folder_or_reach_a_shell(read, name):
    with pytest.raises(InputError, match="Name a task with letters"):
        read(LEAST.replace("mine:", f'"{name}":'))


@pytest.mark.parametrize(
    "text",
    [
        "tune: {storage: 'ADDRESS'}",
        "machines: {study: 'ADDRESS'}",
        "machines: {studies: 'ADDRESS'",
        "machines:\n  studies: ADDRESS\n  studies: ADDRESS",
    ],
)
def test_no_message_shows_a_password(read, text):
    with pytest.raises(InputError) as refusal:
        read(LEAST + text.replace("ADDRESS", "postgresql://me:hunter2@localhost/studies"))
    assert "hunter2" not in str(refusal.value)
