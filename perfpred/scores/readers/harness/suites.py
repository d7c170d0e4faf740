"""What is known about the harnesses' suites of tasks."""

import re

MULTILINGUAL = re.compile(
    r"global_piqa_(?:[a-z]+_)*?([a-z]{3}_[a-z]{4}(?:_[a-z]{4})?)$"
    r"|mmmlu_([a-z]{2}_[a-z]{2})(?![^_])"
    r"|(?:include_base_44|bhs_|toksuite)_((?:north_)?[a-z]+)"
    r"|(?:belebele|multiblimp|sib|sib200)_([a-z]{3})$"
    r"|(?:global_mmlu(?:_full)?|mmlu_prox(?:_lite)?|eus_exams|bertaqa|pisa|truthfulqa|xcopa|xnli)"
    r"_([a-z]{2}|fil)(?![^_])(?!.*_(?:m?cf|hybrid)\b)"
    r"|(?:(?:m_)?mmlu|arc|arc_challenge_mt)_([a-z]{2})(?:$|_llama|_easy$|_challenge$)"
)
"""Suites that have their language at a fixed place in a task's name: the group that matches."""

# Suites in one language, by how their names start. Those in English are matched whole, since
# their translations start the same way.
_MONOLINGUAL = {
    "en": "(.*agieval_lsat_..|arc[_:](easy|challenge)|boolq|gsm8k|hellaswag|ifeval|mmlu|piqa"
    "|lambada_openai|openbookqa|sciq|triviaqa|truthfulqa_(mc1|mc2|gen)|wikitext|winogrande)(:|$)"
    "|blimp_(?!nl)",
    "ar": "arab(ic|_culture)|aradice",
    "ary": "darija",
    "arz": "egy(hellaswag|mmlu)",
    "ca": "cabbq|catalanqa",
    "el": "greekmmlu",
    "es": "esbbq",
    "fr": "french_bench",
    "it": "evalita",
    "ja": "ja_leaderboard",
    "ko": "click_|csatqa.*|haerae|hrm8k|kbl|kmmlu|kobest|kormedmcqa",
    "nb": "norbelebele|norec_|norquad",
    "nl": "blimp_nl",
    "pl": "polemo2",
    "tr": "turblimp|turkishmmlu",
    "und": "transl[a-z]+_([a-z]+_)?dr(_.*)?$|uncheatable_eval",  # their codes are something else
    "zh": "aclue|agieval_(gaokao|jec_qa_..)|ceval|cmmlu|zhoblimp",
    "zh-TW": "tmlu|tmmluplus",
}
_STARTS = {language: re.compile(start, re.IGNORECASE) for language, start in _MONOLINGUAL.items()}

_CHOICES = {
    2: "x?copa|piqa|pawsx?|winogrande|xwinograd|xstory_?cloze",
    3: "xnli$",  # lighteval's `xnli_cf` and `xnli_mcf` drop the neutral class
    4: "belebele|hellaswag|(m_?|global_)?mmlu(_full)?|openbookqa",
    7: "sib(200)?",
}


def monolingual(task: str) -> tuple[str, str]:
    """The only language of a task's suite and the rest of its name; empty for other suites."""
    fitting = (
        (language, task[found.end() :])
        for language, start in _STARTS.items()
        if (found := start.match(task))
    )
    return next(fitting, ("", ""))


def usual_chance(task: str) -> float | None:
    """The score of guessing on a well-known benchmark."""
    fitting = (n for n in _CHOICES if re.fullmatch(f"({_CHOICES[n]})(_m?cf|_hybrid)?(:.*)?", task))
    return next((1 / choices for choices in fitting), None)
