"""The package works once installed, away from the checkout and with no data to download."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv"]  # It links the dependencies from its cache, where pip copies.
pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_new_environment_evaluates_trains_and_predicts(source, tmp_path):
    package = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        run(*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    python = tmp_path / "env" / "bin" / "python"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    run(*UV, "pip", "install", "--python", python, "-c", ROOT / "constraints.txt", package)

    def perfpred(*arguments):
        env = os.environ | {"PERFPRED_MIRROR": str(tmp_path / "empty")}
        return json.loads(
            run(python.with_name("perfpred"), *arguments, "--json", cwd=tmp_path, env=env)
        )

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    example = re.search(r"```bash\n(.*?)```", readme, re.DOTALL)[1]
    shown = run("bash", "-ec", example, cwd=tmp_path, env={"PATH": f"{python.parent}:{os.defpath}"})
    assert re.search(r"^Tibetan .* from the prior .* unlikely$", shown, re.MULTILINE)

    results = perfpred("evaluate", "sib200/mbert-pivots", "--protocol", "e2:2")["results"]
    assert results[0]["mae"] < results[0]["baseline_mae"] / 2
    perfpred("train", "sib200/xlmr-pivots", "--out", "saved")
    (answer,) = perfpred("predict", "saved", "--targets", "Breton")["predictions"]
    assert 0 < answer["lower"] < answer["predicted"] < answer["upper"] <= 1
    assert len(perfpred("rank", "sib200/llms")["ranking"]) > 1
    without_torch = subprocess.run(
        [python.with_name("perfpred"), "collect", "any", "--pivots", "en", "--out", "new.csv"],
        cwd=tmp_path, capture_output=True, text=True,
    )  # fmt: skip
    assert without_torch.returncode == 2
    assert "[collect]" in without_torch.stderr
