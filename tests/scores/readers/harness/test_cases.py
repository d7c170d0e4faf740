"""Small made-up files, each of a kind that is easily misread."""

from pathlib import Path

import pytest

from perfpred.errors import InputError
from perfpred.ranking import rank
from perfpred.scores import read_scores

CASES = Path(__file__).parents[2] / "cases"

# Each score, under its task and the code of its language.
SCORES = {
    "01-masked-codes.json": {
        "belebele": {"deu": 0.71, "lit": 0.52},
        "multiblimp": {"lit": 0.85},
        "sib": {"run": 0.33, "sat": 0.24},
    },
    "02-masked-in-pair.json": {"flores_eng_Latn-xx": {"deu": 0.555, "lit": 0.415, "run": 0.225}},
    "05-words-as-languages.json": {
        "blimp_dummy_it_subject": {"eng": 0.81},
        "blimp_nl__clause__te_order": {"nld": 0.62},
        "bhs___S_ne_V": {"hin": 0.73},
        "polemo2_in": {"pol": 0.54},
        "longbench2_fin_reports": {"und": 0.35},
        "translation_dr_msa_toy": {"und": 0.26},
    },
    "06-subject-as-region.json": {
        "global_mmlu_full_us_history": {"eng": 0.61, "deu": 0.52},
        "mlqa": {"deu": 0.43, "spa": 0.44, "eng": 0.55},
    },
    "07-variety-suffix.json": {
        "global_piqa_toy": {"deu": 0.71, "por_braz": 0.62, "por_port": 0.63},
        "include_base_44_law": {"mkd": 0.45, "pol": 0.47},
        "include_base_44_stem": {"pol": 0.46},
    },
    "08-single-language-suites.json": {
        "norquad": {"nob": 0.31},
        "catalanqa": {"cat": 0.42},
        "indicparam": {"mai": 0.53},
        "noreval_multiblimp_1-2": {"sme": 0.64},
    },
    "17-harness-printed.md": {"xcopa": {"swa": 0.555, "tur": 0.615}},
    "19-mteb": {"ToyRetrieval": {"deu": 0.41, "swa": 0.22}},
    "34-task-rows.txt": {"quiz": {"swa": 0.315, "deu": 0.615}},
    "35-trainer.json": {"": {"swa": 0.55, "deu": 0.72}},
    "32-split-as-language.csv": {"quiz": {"swa": 0.315, "deu": 0.615}},
}


@pytest.mark.parametrize("case", SCORES)
def test_each_score_has_its_task_and_language(case):
    found = {}
    for row in read_scores(CASES / case).frame.itertuples():
        code, _, *variety = row.target.split("_")
        found.setdefault(row.task, {})["_".join([code, *variety])] = row.score
    assert found == SCORES[case]


@pytest.mark.parametrize(
    ("case", "means"),
    [
        ("03-vllm-adapters", {"acme/wren": 0.45, "adapters/swahili": 0.65}),
        (
            "04-lighteval-setups",
            {
                "acme/wren (dtype=bfloat16)": 0.4,
                "acme/wren (dtype=4bit, system_prompt=213c22)": 0.6,
            },
        ),
        ("09-flat-metric", {"acme/heron": 0.47, "acme/wren": 0.12}),
        ("18-task-rows.csv", {"wren": 0.465, "heron": 0.545}),
        ("19-mteb", {"acme/wren": 0.315}),
        ("34-task-rows.txt", {"wren": 0.465}),
        ("35-trainer.json", {"": 0.635}),
        ("31-false-setup", {"acme/wren": 0.41}),
    ],
)
def test_each_score_has_its_model(case, means):
    found = read_scores(CASES / case).frame.groupby("model")["score"].mean()
    assert found.to_dict() == pytest.approx(means)


def test_a_metric_that_is_zero_throughout_does_not_decide():
    table = read_scores(CASES / "09-flat-metric", higher_is_better=True)
    assert list(rank(table).overall["average_rank"]) == [1, 2]


def test_euroevals_results_are_refused_by_name():
    with pytest.raises(InputError, match="EuroEval"):
        read_scores(CASES / "20-euroeval.jsonl")
