import pytest
from hypothesis import given
from hypothesis import strategies as st

from perfpred.languages import is_language
from perfpred.scores.readers.harness import split_task_name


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
        ("cmmlu_chinese_history", "cmmlu_chinese_history", "zh"),
    ],
)
def test_a_name_gives_its_task_and_language(name, task, language):
    assert split_task_name(name) == (task, language)


@pytest.mark.parametrize(
    "name",
    [
        *(f"xnli_{word}" for word in ("arc", "mcf", "all", "avg", "dev")),
        "arc:easy",
        "arc_mt_challenge",
        "mmlu_professional_law",
        "agieval_lsat_ar",
        "wmdp_bio",
        "hellaswag",
    ],
)
def test_words_that_look_like_codes_are_no_language(name):
    assert split_task_name(name) == (name, "")


@given(st.text("aenrstLZ_-:1|", max_size=16))
def test_any_name_gives_a_real_language_or_none(name):
    language = split_task_name(name)[1]
    assert not language or is_language(language)
