import pytest

from benchmarks.paper import MOST_RATIO, XTREME_UDPOS, against_peer, only
from perfpred.scores import read_scores

pytestmark = pytest.mark.mirror


def test_our_features_match_the_authors_error_on_the_test_mixes():
    ratios = against_peer().set_index("Task")["Ratio"]
    assert list(ratios.index) == ["UDPOS", "WikiANN", "XNLI"]
    assert (ratios <= MOST_RATIO).all(), ratios


def test_xpos_has_the_targets_of_the_papers_udpos_table():
    assert len(only(read_scores("xpos"), XTREME_UDPOS).targets) == 33
