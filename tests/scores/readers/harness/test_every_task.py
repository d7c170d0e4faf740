"""Every task that lm-evaluation-harness defines, by its name alone and with what a run states."""

import importlib.util
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest
import yaml

from perfpred.languages import resolve
from perfpred.scores.readers.harness import split_task_names

pytestmark = pytest.mark.lm_eval

# The suites, by folder, that have tasks in a language other than English, and which languages.
# Those of which the harness itself states each task's language are in the next list.
LANGUAGES = {
    "ar": "alghafa arab_culture arab_culture_completion arabicmmlu "
    "arabic_leaderboard_complete arabic_leaderboard_light",
    "ary": "darija_bench darijahellaswag darijammlu",
    "arz": "egyhellaswag egymmlu",
    "bn": "bangla",
    "ca": "cabbq",
    "el": "greekmmlu",
    "es": "esbbq mmlu-redux-spanish",
    "eu": "xnli_eu",
    "fr": "french_bench",
    "gu": "indicxnli",
    "id": "copal_id",
    "it": "evalita_llm",
    "ja": "japanese_leaderboard",
    "ko": "click csatqa haerae kbl kmmlu kobest kormedmcqa",
    "nl": "blimp_nl",
    "pl": "polemo2",
    "ro": "wmt2016",
    "tr": "turblimp turkishmmlu",
    "ug": "ulqa",
    "zh": "aclue ceval cmmlu tmlu tmmluplus zhoblimp",
    "nb nn": "noreval",
    "ar en": "aradice",
    "en es": "careqa headqa",
    "en es ca": "eq_bench ifeval",
    "en eu": "bertaqa",
    "en fr": "crows_pairs glianorex",
    "en ko": "hrm8k",
    "en zh": "agieval longbench",
    "es eu": "eus_exams",
    "eu hi sw": "bhs",
    "en fa it tr zh": "toksuite",
    "ca de en es eu fr gl it pt": "basque_bench catalan_bench galician_bench portuguese_bench "
    "spanish_bench",
}
MULTILINGUAL = (
    "afrimgsm afrimmlu afrixnli afrobench arc_mt belebele global_mmlu global_piqa include "
    "indicparam lambada_multilingual lambada_multilingual_stablelm llama3 mela mgsm mlqa mmlu_prox "
    "multiblimp okapi openai-mmmlu paws-x pisa translation truthfulqa-multi tydiqa xcopa xnli "
    "xquad xstorycloze xwinograd"
)
ENGLISH = (
    "arc blimp c4 common_voice gsm8k hellaswag infinitebench lambada openbookqa paloma piqa sciq "
    "score super_glue triviaqa truthfulqa wikitext winogrande"
)


@cache
def load(path):
    """A task's settings, over those of the files that it includes."""
    own = yaml.load(path.read_text(encoding="utf-8"), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    included = own.get("include", [])
    for name in reversed([included] if isinstance(included, str) else included):
        own = load(path.parent / name) | own
    return own


@pytest.fixture(scope="module")
def suites():
    """The subset of each task, by suite."""
    root = Path(importlib.util.find_spec("lm_eval").origin).parent / "tasks"
    suites = defaultdict(dict)
    for path in root.rglob("*.yaml"):
        if isinstance((task := load(path)).get("task"), str) and "group" not in task:
            suites[path.relative_to(root).parts[0]][task["task"]] = task.get("dataset_name", "")
    assert sum(map(len, suites.values())) > 13_000
    return suites


def code(language):
    return resolve(language).code if language not in ("", "und") else None


@pytest.mark.parametrize("stated", [False, True])
def test_no_task_gets_a_language_that_its_suite_lacks(suites, stated):
    allowed = {s: set(map(code, key.split())) for key in LANGUAGES for s in LANGUAGES[key].split()}
    allowed |= {suite: {"eng"} for suite in ENGLISH.split()}
    for suite in suites.keys() - MULTILINGUAL.split():
        tasks = suites[suite]
        together = split_task_names(tasks, tasks if stated else {})
        alone = {name: split_task_names([name], tasks if stated else {})[name] for name in tasks}
        found = {code(language) for _, language in [*together.values(), *alone.values()]}
        assert found - {None} <= allowed.get(suite, set()), suite


def test_names_alone_agree_with_the_subsets_that_tasks_load(suites):
    checked = 0
    for suite in MULTILINGUAL.split():
        for name, (_, language) in split_task_names(suites[suite]).items():
            subset = suites[suite][name]
            if subset and (told := split_task_names(["x"], {"x": subset})["x"][1]):
                assert code(language) == code(told), name
                checked += 1
    assert checked > 6_000


@pytest.mark.parametrize(
    ("suite", "start", "tasks", "languages"),
    [
        ("belebele", "belebele", 1, 122),
        ("global_mmlu", "global_mmlu_full", 57, 42),
        ("afrobench", "flores", 2, 62),
        ("include", "include", 33, 44),
        ("multiblimp", "multiblimp", 1, 101),
        ("openai-mmmlu", "mmmlu", 57, 14),
        ("global_piqa", "global_piqa", 4, 141),
    ],
)
def test_whole_families(suites, suite, start, tasks, languages):
    names = [name for name in suites[suite] if name.startswith(start)]
    split = split_task_names(names)
    assert len({task for task, _ in split.values()}) == tasks
    assert len({resolve(language) for _, language in split.values()}) == languages
    assert all(split_task_names([name])[name] == split[name] for name in names)
