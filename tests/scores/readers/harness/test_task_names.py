import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.languages import is_language
from perfpred.scores.readers.harness import split_task_names


def split_task_name(name):
    return split_task_names([name])[name]


@pytest.mark.parametrize(
    ("name", "task", "language"),
    [
        ("mgsm_en_cot_sw", "mgsm_en_cot", "sw"),
        ("mgsm_en_cot_en", "mgsm_en_cot", "en"),
        ("arc_challenge_mt_de", "arc_challenge_mt", "de"),
        ("arc_challenge_mt_is", "arc_challenge_mt", "is"),
        ("mmlu_ara_mcf", "mmlu_mcf", "ara"),
        ("xnli_mt", "xnli", "mt"),
        ("belebele_zho_Hant", "belebele", "zho_Hant"),
        ("belebele_npi_Deva_mcf", "belebele_mcf", "npi_Deva"),
        ("mmmlu_pt_br_anatomy", "mmmlu_anatomy", "pt_br"),
        ("global_mmlu_full_so_anatomy", "global_mmlu_full_anatomy", "so"),
        ("global_mmlu_cs_eng_mcf:law", "global_mmlu_cs_mcf:law", "eng"),
        ("exams_hun_cf:french", "exams_cf:french", "hun"),
        ("readability_ceb_mcf", "readability_mcf", "ceb"),
        ("xcopa:et", "xcopa", "et"),
        ("pisa_ch", "pisa", "zh"),
        ("xwinograd_jp", "xwinograd", "ja"),
        ("include_base_44_hebrew_few_shot_en", "include_base_44_few_shot_en", "hebrew"),
        ("afrixnli_yor_prompt_3", "afrixnli", "yor"),
        ("wmt14-fr-en", "wmt14-xx-en", "fr"),
        ("wmt14-en-fr", "wmt14-en-xx", "fr"),
        ("flores_kin_Latn-eng_Latn", "flores_xx-eng_Latn", "kin_Latn"),
        ("ceval-valid_mao_zedong_thought", "ceval-valid_mao_zedong_thought", "zh"),
        ("agieval_lsat_ar", "agieval_lsat_ar", "en"),
        ("kmmlu_de", "kmmlu", "de"),
        ("toy_sw_5shot", "toy_5shot", "sw"),
        ("hellaswag", "hellaswag", "en"),
        ("toy_pt-BR", "toy", "pt-BR"),
        ("toy_lit_Latn_hard", "toy_hard", "lit_Latn"),
        ("cmmlu_chinese_history", "cmmlu_chinese_history", "zh"),
    ],
)
def test_a_name_gives_its_task_and_language(name, task, language):
    assert split_task_name(name) == (task, language)


@pytest.mark.parametrize(
    "name",
    [
        *(f"xnli_{word}" for word in ("arc", "mcf", "all", "avg", "dev")),
        "arc_it_support",
        "mmlu_ml_basics",
        "ner_per",
        "mmlu_professional_law",
        "toy_in",
        "toy_yes_no",
        "toy_de_reports",
        "wmdp_bio",
        "hellaswag_custom",
    ],
)
def test_words_that_look_like_codes_are_no_language(name):
    assert split_task_name(name) == (name, "")


@pytest.mark.parametrize(
    ("form", "languages"),
    [
        ("toy_{}", ["deu", "fra", "lit", "run", "sat", "aai"]),
        ("toy_{}_hard", ["de", "sw", "is", "no"]),
        ("toy_{}_us_history", ["en", "de"]),
        ("toy_{}_anatomy", ["ja_jp", "pt_br", "zh_cn"]),
        ("toy_{}_law", ["polish", "north_macedonian", "haitian_creole"]),
        ("toy_{}", ["deu_latn", "por_latn_braz", "por_latn_port"]),
        ("toy_eng_Latn-{}", ["lit_Latn", "run_Latn", "sat_Olck"]),
        ("toy/{}", ["de_ch", "de_at", "es_419", "zho_simpl"]),
        ("wmt-en-{}", ["de_DE", "pt_BR", "zh_TW"]),
        ("toy_{}_prompt_en", ["de", "sw"]),
        ("toy_{}-gl", ["en", "ca", "es"]),
    ],
)
def test_what_varies_among_siblings_is_their_language(form, languages):
    split = split_task_names([form.format(language) for language in languages])
    assert len({task for task, _ in split.values()}) == 1
    assert [language for _, language in split.values()] == [
        language.removeprefix("north_") for language in languages
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["toy_ar", "toy_lr", "toy_rc"],
        ["toy_cs", "toy_physics", "toy_math"],
        ["toy_fin_reports", "toy_lit_reports"],
        ["toy_in", "toy_out"],
    ],
)
def test_siblings_that_vary_in_something_else_have_no_language(names):
    assert split_task_names(names) == {name: (name, "") for name in names}


def test_the_last_word_outranks_what_varies_before_it():
    split = split_task_names(["global_mmlu_cs_eng_mcf:law", "global_mmlu_ca_eng_mcf:law"])
    assert [language for _, language in split.values()] == ["eng", "eng"]


def test_a_run_may_state_the_language():
    subsets = {"toy_so_hard": "so", "riddles": "sme", "toy_art": "Art", "toy_ca": "en"}
    assert list(split_task_names(subsets, subsets).values()) == [
        ("toy_hard", "so"),
        ("riddles", "sme"),
        ("toy_art", ""),
        ("toy_ca", "en"),
    ]


@given(st.text("aenrstLZ_-:1|", max_size=16))
def test_any_name_gives_a_real_language_or_none(name):
    language = split_task_name(name)[1]
    assert not language or is_language(language)
