"""What the readers of the catalogue's own layouts leave out."""

import pytest

from perfpred import InputError, read_scores


@pytest.mark.mirror
@pytest.mark.parametrize(
    ("name", "absent", "note"),
    [
        ("firefox", "score == 0", "630 scores of 0"),
        ("evals-for-every-language/arc", "model == 'qwen/qwen3-32b'", "qwen/qwen3-32b"),
        ("gloteval", "task == 'ntrex:xx-eng-US' and target == 'eng-GB'", "eng-GB->eng-US"),
        ("dialectbench/ner-all", "model == 'xlmr' and target == 'ku'", "under 1%: ckb"),
        ("dialectbench/parsing", "target == 'UD_Arabic-NYUAD'", "without their text"),
        ("dialectbench/pos", "target == 'UD_Turkish_German-SAGT'", "UD_Turkish_German-SAGT"),
        ("dialectbench/pos-all", "target == 'UD_French-PUD'", "UD_French-PUD"),
        ("open-clip", "target == 'avg'", "the averages"),
    ],
)
def test_what_is_no_score_of_a_language_is_left_out_and_noted(name, absent, note):
    table = read_scores(name)
    assert table.to_frame().query(absent).empty
    assert note in " ".join(table.notes)
    assert not [key for key in table.targets if "Zzzz" in key]


@pytest.mark.mirror
def test_options_choose_the_metric_and_direction():
    table = read_scores("firefox", metric="comet", only_task="flores-test:en-xx")
    assert [(metric.name, metric.scale) for metric in table.metrics.values()] == [("comet", 1)]


def test_a_source_of_several_tables_names_them():
    with pytest.raises(InputError, match="Did you mean mteb/belebele or mteb/bible"):
        read_scores("mteb")
