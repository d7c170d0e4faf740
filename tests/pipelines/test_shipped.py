"""`dvc repro` on the project's own settings, and its runs in MLflow's UI."""

import shutil
from pathlib import Path

import pytest

from perfpred.scores import read_scores

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def reproduced(origin, tmp_path_factory):
    """A fresh clone with the project's own settings and lock file, after `dvc repro`."""
    project = origin.clone(tmp_path_factory.mktemp("reproduced") / "project")
    for name in ("params.yaml", "dvc.lock"):
        shutil.copy(ROOT / name, project.folder)
    project.commit()
    project.run("dvc", "repro")
    return project


def test_a_fresh_clone_reproduces_once_and_logs_its_runs(reproduced):
    commit = reproduced.run("git", "rev-parse", "HEAD").strip()
    for task in ("xlmr-mixes", "xlmr-pivots", "mbert-pivots"):
        for step in ("prepare", "features", "tune", "train", "evaluate"):
            run = reproduced.runs(f"{step} {task}")[-1]
            assert run.info.status == "FINISHED"
            assert run.data.tags["mlflow.source.git.commit"] == commit
            assert run.data.tags["data_hash"] == read_scores(f"sib200/{task}").hash
    assert "Running stage" not in reproduced.run("dvc", "repro")
    assert "average_rank_lower_is_better" in reproduced.run("dvc", "metrics", "show")
    assert "index.html" in reproduced.run("dvc", "plots", "show")


def confined_page(playwright, address):
    """A page that can request nothing but the server at `address`."""
    # Routes miss workers, sockets and Chromium's own requests, so all but that host and port go
    # to a proxy whose name, like every other, does not resolve.
    flags = [
        "--proxy-server=http://nowhere.invalid",
        f"--proxy-bypass-list=<-loopback>;{address}",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
    context = browser.new_context(viewport={"width": 1800, "height": 640}, service_workers="block")
    # MLflow's assistant would have the server look for language models on this machine.
    context.route(
        lambda url: not url.startswith(f"{address}/") or "/assistant/" in url,
        lambda route: route.abort(),
    )
    return context.new_page()


@pytest.mark.browser
def test_the_ui_compares_paper_with_tuned_on_two_tasks(reproduced, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with reproduced.serving("mlflow", "ui") as address, sync_playwright() as playwright:
        page = confined_page(playwright, address)
        page.goto(f"{address}/#/experiments/1/runs?workflowType=machine_learning", timeout=60_000)
        expect(page.get_by_text("evaluate xlmr-pivots").first).to_be_visible()
        page.get_by_role("button", name="Close", exact=True).click()  # The assistant's panel.
        page.get_by_role("button", name="Views").click()
        page.get_by_text("Tuned against paper").click()

        for task in ("xlmr-mixes", "xlmr-pivots"):
            expect(page.get_by_role("link", name=f"tune {task}")).to_be_visible()
            metrics = reproduced.runs(f"tune {task}")[0].data.metrics
            for name in ("tuned_mae", "paper_mae"):
                expect(page.get_by_role("columnheader", name=name).first).to_be_visible()
                expect(
                    page.get_by_role("gridcell", name=str(metrics[name])[:8]).first
                ).to_be_visible()
        page.screenshot(path=tmp_path / "tuning.png")

        page.get_by_role("button", name="Tuned against paper").click()
        page.get_by_text("Errors", exact=True).click()
        for task in ("xlmr-mixes", "xlmr-pivots"):
            for predictor in ("auto", "paper", "mean"):
                expect(page.get_by_role("link", name=f"{predictor} on {task}")).to_be_visible()
        page.screenshot(path=tmp_path / "errors.png")
