import numpy as np
import pandas as pd

from perfpred import read_scores
from perfpred.scores.matrix import ScoreMatrices, has_own_data


def test_own_data_is_in_the_targets_language_and_script_for_cells_and_matrices_alike():
    targets = ["sr_Cyrl", "sr_Latn", "pt-BR", "de"]
    cells = pd.DataFrame({"pivot": ["sr_Cyrl"] * 4 + ["pt-PT"] * 4, "target": targets * 2})
    table = read_scores(cells.assign(score=np.linspace(0.5, 0.9, 8)))
    (matrix,) = ScoreMatrices(table)
    own = has_own_data(table.frame)
    assert sorted(table.to_frame()["target"][own]) == ["pt-BR", "sr_Cyrl"]
    assert list(matrix.own[matrix.places]) == list(own)


def test_each_task_is_a_matrix_that_locates_its_cells():
    rows = [
        ("a", "x", "en", 0.9),
        ("a", "x", "de", 0.8),
        ("b", "x", "de", 0.7),
        ("a", "y", "en", 0.1),
    ]
    table = read_scores(pd.DataFrame(rows, columns=["model", "task", "target", "score"]))
    matrices = ScoreMatrices(table)
    np.testing.assert_array_equal(matrices[0].scores, [[0.8, 0.9], [0.7, np.nan]])
    asked = table.frame.head(2).assign(model=["b", "c"], task=["x", "z"])
    assert [matrix for matrix, _ in matrices.assign(asked)] == [matrices[0], None]
    assert [list(places) for places in matrices[0].locate(asked)] == [[1, -1], [0, 1]]
