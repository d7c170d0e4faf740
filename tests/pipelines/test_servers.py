"""MLflow's own servers, on loopback."""

import json
import shutil
from dataclasses import replace
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from perfpred.predictors import load

pytestmark = pytest.mark.server


def post(address, *records, **params):
    body = json.dumps({"dataframe_records": records, "params": params}).encode()
    try:
        answer = urlopen(
            Request(f"{address}/invocations", body, {"Content-Type": "application/json"})
        )
    except HTTPError as refusal:
        answer = refusal
    with answer:
        return answer.status, json.load(answer)


def test_a_model_goes_through_a_tracking_server_to_a_scoring_server(clone, tmp_path):
    (tmp_path / "server").mkdir()
    (tmp_path / "scoring").mkdir()
    server = replace(clone, folder=tmp_path / "server")
    with server.serving("mlflow", "server") as tracking:
        clone.env["MLFLOW_TRACKING_URI"] = tracking
        settings = ["task=data/mixes.csv", "predictor=auto", "register_as=topics@best", "out=saved"]
        clone.run("mlflow", "run", ".", "-e", "train", *(f"-P{each}" for each in settings))
        (run,) = clone.runs()
        assert "scores.csv" in [file.path for file in clone.client.list_artifacts(run.info.run_id)]
        assert not (clone.folder / "mlflow.db").exists()

        scoring = replace(clone, folder=tmp_path / "scoring")
        serve = ["mlflow", "models", "serve", "-m", "models:/topics@best", "--env-manager", "local"]
        with scoring.serving(*serve) as address:
            status, answer = post(address, {"target": "Swahili", "mix": "en:200"}, coverage=0.8)
            expected = load(clone.folder / "saved").predict("Swahili", mix="en:200", coverage=0.8)
            assert status == 200
            assert answer["predictions"] == [pytest.approx(expected.iloc[0].to_dict())]
            for record, cause in [
                ({"target": "Klingonese", "mix": "en:200"}, "Klingonese"),
                ({"target": "sw", "mix": "en:lots"}, "en:lots"),
                ({"target": "sw"}, "Give amounts of data"),
                ({"mix": "en:200"}, "target"),
            ]:
                status, answer = post(address, record)
                assert (status, cause in answer["message"]) == (400, True), answer


@pytest.mark.browser
def test_the_ui_compares_paper_with_tuned_on_two_tasks(reproduced, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with reproduced.serving("mlflow", "ui") as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1900, "height": 620})
        # MLflow's assistant would have the server look for language models on this machine.
        page.route(
            lambda url: not url.startswith(address) or "/assistant/" in url,
            lambda route: route.abort(),
        )
        page.goto(f"{address}/#/experiments/1/runs?workflowType=machine_learning", timeout=60_000)
        expect(page.get_by_text("evaluate xlmr-pivots").first).to_be_visible()
        page.get_by_role("button", name="Views").click()
        page.get_by_text("Tuned against paper").click()

        for task in ("xlmr-mixes", "xlmr-pivots"):
            expect(page.get_by_role("link", name=f"tune {task}")).to_be_visible()
            metrics = reproduced.runs(f"tune {task}")[0].data.metrics
            for name in ("tuned_mae", "paper_mae"):
                cells = page.locator(f".ag-cell[col-id$='{name}']")
                expect(cells.filter(has_text=str(metrics[name])[:5])).to_be_visible()
        page.screenshot(path=tmp_path / "tuning.png")

        page.get_by_role("button", name="Tuned against paper").click()
        page.get_by_text("Errors", exact=True).click()
        expect(page.get_by_role("link", name="evaluate xlmr-pivots")).to_be_visible()
        for _ in range(2):
            page.locator(".ExpanderOpen, [aria-label='Expand']").first.click()
        for predictor in ("auto", "paper", "mean"):
            expect(page.get_by_role("link", name=f"{predictor} on xlmr-mixes")).to_be_visible()
        page.screenshot(path=tmp_path / "errors.png")
