"""Tables with a row per task. Those written here follow the tools' own layouts."""

import pytest

from perfpred.errors import InputError

HEADER = (
    "|Version|Filter|n-shot|Metric|   |Value|   |Stderr|\n|---|---|---|---|---|---|---|---|---|\n"
)
PRINTED = f"""|Tasks{HEADER}\
|global_mmlu_de|      0|none  |      |acc        |↑|0.4500|± |0.02|
| - stem       |      0|none  |      |acc        |↑|0.4500|± |0.02|
|  - algebra   |      0|none  |     5|acc        |↑|0.4000|± |0.03|
|  - physics   |      0|none  |     5|acc        |↑|0.5000|± |0.03|
|xcopa         |      1|none  |      |acc        |↑|0.6000|± |0.01|
| - xcopa_it   |      1|none  |     0|acc        |↑|0.6000|± |0.02|
|mgsm_direct_sw|      2|strict|     8|exact_match|↑|0.1000|± |0.02|
|              |       |loose |     8|exact_match|↑|0.3000|± |0.02|
|riddles       |      1|none  |     0|oddity     |↓|0.7000|± |   N/A|

|Groups{HEADER}\
|global_mmlu_de|      0|none  |      |acc        |↑|0.4500|± |0.02|
| - stem       |      0|none  |      |acc        |↑|0.4500|± |0.02|
"""


@pytest.mark.parametrize("arguments", ["pretrained=a/wren,dtype=auto", "{'pretrained': 'a/wren'}"])
def test_what_the_harness_prints(read, cells, arguments):
    text = f"hf ({arguments}), gen_kwargs: (None), limit: None, batch_size: 8\n{PRINTED}"
    table = read(text, "log.md")
    assert cells(table) == {
        "a/wren global_mmlu:algebra de": 0.4,
        "a/wren global_mmlu:physics de": 0.5,
        "a/wren xcopa it": 0.6,
        "a/wren mgsm_direct sw": 0.1,
        "a/wren riddles und": 0.7,
    }
    assert table.metrics["riddles"].higher_is_better is False
    loose = read(text, "log.md", metric="exact_match,loose", only_task="mgsm_direct")
    assert loose.frame[["score", "stderr"]].to_numpy().tolist() == [[0.3, 0.02]]


def test_two_runs_on_one_page_are_two_models(read, cells):
    row = "|xnli_de|1|none|0|acc|↑|0.{}|±|0.01|\n"
    runs = [f"hf (pretrained=m{n}), gen_kwargs: ()\n|Tasks{HEADER}{row.format(n)}" for n in (4, 5)]
    assert cells(read("\n".join(runs), "log.txt")) == {"m4 xnli de": 0.4, "m5 xnli de": 0.5}


def test_what_opencompass_saves(read, cells):
    table = read(
        "dataset,version,metric,mode,aya,wren\n"
        "quiz_sw,a1b2c3,accuracy,gen,31.5,-\nquiz_sw,123456,accuracy,ppl,41.5,44.5\n"
        "quiz_de,-,-,-,-,-\nquiz,-,naive_average,gen,36.5,-\n"
    )
    expected = {"aya quiz (gen) sw": 0.315, "aya quiz (ppl) sw": 0.415, "wren quiz (ppl) sw": 0.445}
    assert cells(table) == expected


def test_a_long_table_of_tasks_has_repeats_and_overrides(read, cells):
    text = "model,task,seed,acc\na,xnli_de,1,0.4\na,xnli_de,2,0.6\na,xnli_sw,1,0.3\na,parus,1,0.7\n"
    table = read(text, task_names={"parus": "copa:ru"})
    assert cells(table) == {"a xnli de": 0.5, "a xnli sw": 0.3, "a copa ru": 0.7}


def test_a_metric_is_one_however_it_is_spelled(read):
    table = read("dataset,metric,wren\nquiz_sw,Accuracy,31.5\nquiz_de,acc,61.5\n")
    assert (len(table), table.metrics["quiz"].name) == (2, "acc")


def test_a_metric_in_the_files_name_holds(read):
    table = read("task,score\nasr_de,0.1\nasr_sw,0.4\n", "wer.csv")
    assert table.metrics["asr"].higher_is_better is False


@pytest.mark.parametrize("text", ["task,sw\nner_en,0.5\n", "task,language,score\nner_en,sw,0.5\n"])
def test_a_table_that_gives_its_languages_keeps_them(read, cells, text):
    assert cells(read(text)) == {"ner_en sw": 0.5}


def test_a_cell_that_is_no_score_is_refused(read):
    with pytest.raises(InputError, match=r"row 3.*'failed'"):
        read("task,score\nxnli_de,0.5\nxnli_sw,failed\n")
