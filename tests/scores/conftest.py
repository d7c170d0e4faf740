import pytest

from perfpred.scores import read_scores


@pytest.fixture
def save(tmp_path):
    """Write text to a file, and return its path."""

    def save(text, name="scores.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
        return path

    return save


@pytest.fixture
def read(save):
    """Read text as a file of scores."""
    return lambda text, name="scores.csv", **options: read_scores(save(text, name), **options)


@pytest.fixture(scope="session")
def cells():
    """A table's scores, keyed by the parts of each cell that are given, as the user wrote them."""

    def cells(table):
        rows = table.to_frame()[["model", "task", "mix", "target"]].to_numpy()
        names = (" ".join(filter(None, row)) for row in rows)
        return dict(zip(names, table.frame["score"], strict=True))

    return cells
