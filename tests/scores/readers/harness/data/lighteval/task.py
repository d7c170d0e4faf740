"""The lighteval task behind the results beside this file.

In the work folder of `pipelines/harness.py`, with `eng_Latn.jsonl` copied to `data/eng/test.jsonl`
and likewise for `deu`, for each model:

    lighteval accelerate model_name=MODEL,dtype=float32,batch_size=8 \
        "sib200_eng_cf,sib200_deu_cf" --custom-tasks task.py --max-samples 10
"""

from lighteval.metrics.metrics import Metrics
from lighteval.tasks.lighteval_task import LightevalTaskConfig
from lighteval.tasks.requests import Doc

TOPICS = ["science", "travel", "politics", "sports", "health", "entertainment", "geography"]


def prompt(line, task_name):
    query = f"{line['text']}\nThe topic of this sentence is"
    choices = [f" {topic}" for topic in TOPICS]
    return Doc(task_name=task_name, query=query, choices=choices, gold_index=line["label"])


def task(language, half, keeps):
    return LightevalTaskConfig(
        name=f"sib200_{language}_cf:{half}",
        prompt_function=prompt,
        hf_repo=f"data/{language}",
        hf_subset="default",
        hf_filter=keeps,
        hf_avail_splits=["test"],
        evaluation_splits=["test"],
        metrics=[Metrics.loglikelihood_acc],
    )


TASKS_TABLE = [
    task(language, half, keeps)
    for language in ("eng", "deu")
    for half, keeps in [
        ("a", lambda line: line["label"] < 2),
        ("b", lambda line: line["label"] >= 2),
    ]
]
