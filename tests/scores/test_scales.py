"""A metric's range, scale and direction."""

import pytest

from perfpred.errors import InputError
from perfpred.scores import Metric, read_scores, write_scores

TARGETS = ["de", "en", "fr", "hi"]


def scored(metric, **models):
    rows = (
        f"{model},t,{target},{score}\n"
        for model, scores in models.items()
        for target, score in zip(TARGETS, scores, strict=False)
    )
    return f"model,task,target,{metric}\n" + "".join(rows)


LOWER = ["metricx24", "MetricX-23", "EER", "DER", "der", "cpWER", "MQM", "ECE", "logloss"]
LOWER += ["log_loss", "Word error rate", "top1_error", "mean_squared_error", "bits_per_byte"]
HIGHER = ["Score", "VALUE", "test score", "chrF++", "xCOMET", "error_detection_f1", "pass@1"]
HIGHER += ["ROUGE-L", "ndcg_at_10", "cosine_spearman", "mcc_rescaled", "fluency \u2191"]
UNKNOWN = ["toxicity", "judge_score", "neg_log_loss", "1-WER", "F1 drop", "bleu_minus_ter"]


@pytest.mark.parametrize(
    ("name", "higher"),
    [(n, h) for names, h in [(LOWER, False), (HIGHER, True), (UNKNOWN, None)] for n in names],
)
def test_a_metrics_name_tells_its_direction(read, name, higher):
    for text in (scored(name, a=[0.2, 0.4]), f"metric,target,score\n{name},de,0.2"):
        [metric] = read(text).metrics.values()
        assert metric.higher_is_better is higher


@pytest.mark.parametrize("task", ["grammatical error correction", "wer", "loss \u2193"])
def test_a_tasks_name_does_not(read, task):
    assert read(f"task,target,score\n{task},de,70").metrics[task] == Metric(scale=100)


def test_an_option_serves_the_metrics_that_need_it(read):
    text = "task,metric,target,score\na,acc,de,70\nb,harm,de,3.5"
    metrics = read(text, higher_is_better=False, range="1,5").metrics
    assert metrics == {"a": Metric("acc", 100), "b": Metric("harm", 4, False, offset=1)}


@pytest.mark.parametrize(
    ("header", "scores", "options", "ends"),
    [
        ("spearman", [-0.03, 0.8], {}, "from -1 to 1"),
        ("pearson", [0.3, 0.8], {}, "from -1 to 1"),
        ("MCC", [-3, 80], {}, "from -100 to 100"),
        ("MCC", [-0.3, 0.8], {"scale": 100}, "from -100 to 100"),
        ("pearson", [0.3, 0.8], {"range": (0, 1)}, "from 0 to 1"),
        ("MOS", [2.2, 4.9], {}, "from 1 to 5"),
        ("MOS", [2.2, 8.9], {"scale": 10}, "from 0 to 10"),
        ("score", [2.2, 4.9], {"range": [1, 5]}, "from 1 to 5"),
        ("score", [2.2, 4.9], {"range": "0,100"}, "from 0 to 100"),
        ("score", [-20, 400], {"range": "-50,inf"}, "from -50 up"),
        ("bleu", [2.2, 4.9], {}, "from 0 to 100"),
        ("mqm", [-2.2, -4.9], {"range": "-25,0", "higher_is_better": True}, "from -25 to 0"),
    ],
)
def test_ranges_are_kept_and_written(read, tmp_path, header, scores, options, ends):
    table = read(scored(header, a=scores), **options)
    assert table.metrics["t"].span == ends
    assert table.to_frame()["score"].tolist() == scores
    assert table.frame["score"].min() >= 0
    write_scores(table, tmp_path / "clean.csv")
    assert read_scores(tmp_path / "clean.csv").metrics == table.metrics


def test_a_negated_cost_needs_its_direction(read):
    assert read(scored("mqm", a=[-2, -4]), range="-25,0").metrics["t"].higher_is_better is None


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (scored("score", a=[2.2, 4.9]), {}, "row 3: .* ratings or low percentages.*--range"),
        (scored("helpfulness", a=[7, 9.5]), {}, "ratings"),
        (scored("score", a=[0.5, 4.9]), {"range": "1,5"}, "row 2: The score 0.5 is below 1"),
        (scored("score", a=[2, 4.9]), {"range": "5,1"}, "LOW,HIGH"),
        (scored("score", a=[2, 4.9]), {"range": "1,5", "scale": 5}, "only --range or --scale"),
        ("higher_is_better,target,score\nyes,de,0.1\nno,en,0.2", {}, "row 3: .* not that of .*2"),
    ],
)
def test_what_leaves_the_range_open_is_refused(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("metric", "fractions", "percentages"),
    [
        ("acc", [0.9, 0.8, 0.7], [60, 50, 8]),
        ("bleu", [0.05, 0.08], [2.1, 12]),
        ("wer", [0.3, 0.5, 1.2], [5.3, 6.8, 7.2]),
        ("cer", [0.2, 0.3], [1.4, 2.6]),
        ("spearman", [-0.2, 0.7], [-10, 60]),
    ],
)
def test_two_scales_in_a_task_are_refused_however_they_are_filed(
    save, metric, fractions, percentages
):
    together = [save(scored(metric, a=fractions, b=percentages))]
    apart = [
        save(scored(metric, a=fractions), "a.csv"),
        save(scored(metric, b=percentages), "b.csv"),
    ]
    for files in (together, apart):
        with pytest.raises(InputError, match=r"row \d.*scale of.*row \d.*--scale 100"):
            read_scores(files)
        assert read_scores(files, scale=100).metrics["t"].scale in (100, 200)


def test_files_of_one_model_on_two_scales_are_refused(save):
    head = "model,task,target,wer\n"
    files = [
        save(head + "a,t,de,4\na,t,en,6\na,t,fr,5", "1.csv"),
        save(head + "a,t,sw,0.4", "2.csv"),
    ]
    with pytest.raises(InputError, match=r"2\.csv.*1\.csv"):
        read_scores(files)


def test_a_weak_model_is_in_percent_where_others_are_as_weak(read):
    table = read(scored("bleu", weak=[0.2, 0.4, 0.3], good=[0.9, 0.8, 6, 14], best=[2, 3, 9, 30]))
    assert table.metrics["t"].scale == 100


def test_one_runaway_error_rate_does_not_make_percentages(read):
    assert read(scored("wer", a=[0.2, 0.3, 4.2], b=[0.1, 0.2, 0.5])).metrics["t"].scale == 1


def test_spellings_of_a_metric_are_one(save):
    files = [save(scored("acc", a=[0.5]), "a.csv"), save(scored("Accuracy", b=[0.6]), "b.csv")]
    assert len(read_scores(files)) == 2


def test_the_order_of_files_does_not_choose_the_metric(save):
    files = [save(scored("bleu", a=[20]), "a.csv"), save(scored("ter", a=[60]), "b.csv")]
    with pytest.raises(InputError, match="--metric"):
        read_scores(files)
    assert read_scores(files, metric="ter").to_frame()["score"].tolist() == [60]


def test_an_arrow_in_one_task_holds_for_that_task_alone(read):
    metrics = read("task,metric,target,score\na,score,de,0.5\nb,score \u2193,de,0.5").metrics
    assert [metric.sign for metric in metrics.values()] == [1, -1]
