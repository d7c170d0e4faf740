import pandas as pd
import pytest

from perfpred.scores import read_scores


@pytest.fixture
def suite():
    """Make a table from each model's scores on the English tasks t0, t1, ...; None is missing."""

    def make(scores, **options):
        rows = [
            (model, f"t{task}", "en", score)
            for model, own in scores.items()
            for task, score in enumerate(own)
        ]
        frame = pd.DataFrame(rows, columns=["model", "task", "target", "score"])
        return read_scores(frame, **options)

    return make
