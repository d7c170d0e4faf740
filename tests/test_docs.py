"""The `bash` and `python` examples of each page run, in order, in an empty folder.

Links lead somewhere, and the public API's parameters are described.
"""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import perfpred
from perfpred.scores.options import Options

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(bash|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    for language, command in {"bash": ["bash", "-ec"], "python": [sys.executable, "-c"]}.items():
        script = "\n".join(code for kind, code in blocks if kind == language)
        done = subprocess.run(
            [*command, script], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for link, anchor in links:
        path = page.parent / (link or page.name)
        assert path.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


PUBLIC = [getattr(perfpred, name) for name in perfpred.__all__] + [
    getattr(perfpred.TrainedPredictor, name)
    for name in ("predict", "predict_queries", "explain", "importances", "save")
]


@pytest.mark.parametrize(
    "function", [f for f in PUBLIC if inspect.isfunction(f)], ids=lambda f: f.__name__
)
def test_every_parameter_is_described(function):
    """In its docstring, its own row of the API's page, or that page's shared parameters."""
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*?) \| (.*(?:\n\| \|.*)*)", page, re.MULTILINE)
    shared = re.search(r"^\| Shared parameter.*?\n\n", page, re.MULTILINE | re.DOTALL)[0]
    own = [text for names, text in rows if f"`{function.__name__}`" in names]
    described = re.findall(r"`(\w+)`", " ".join([function.__doc__, shared, *own]))
    names = set()
    for parameter in inspect.signature(function).parameters.values():
        reading = parameter.kind is parameter.VAR_KEYWORD and function is perfpred.read_scores
        names |= set(inspect.signature(Options).parameters) if reading else {parameter.name}
    assert names - {"self", *described} == set()
