"""The jobs that a team lead does on the page, in Chromium."""

import shutil

import pandas as pd
import pytest

from perfpred.report import write_report

pytestmark = pytest.mark.browser

MARKUP = ["<script>", "</script><img src=x onerror=alert(1)>"]
MODELS = [*MARKUP, "an-organisation/a-model-with-a-very-long-name-7B-Instruct", "Llama 3 8B"]
LANGUAGES = ["en", "deu_Latn", "swh_Latn", "Yoruba", "yom", "sv", "zho_Hans", "zho_Hant", "he"]
ROWS = "#listing tbody tr"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def written(models, mixes, pivots, tmp_path_factory):
    """Each page's path and findings, by what it is about."""
    few = models(MODELS, len(LANGUAGES)).assign(target=LANGUAGES * len(MODELS))
    few.loc[(few["model"] == "Llama 3 8B") & (few["target"] == "Yoruba"), "score"] = 95
    tasks = pd.concat([few.assign(task="qa"), few.assign(task="nli", score=few["score"] / 100)])
    pages = {
        "models": (few, {"targets": "Sumerian,yo", "threshold": 75}),
        "many": (models(["a"], 700), {"targets": "Sumerian"}),
        "tasks": (tasks, {"targets": "sw"}),
        "mixes": (mixes, {"targets": "sw,hi", "mix": "en:1000", "budget": 2000}),
        "pivots": (pivots, {"targets": "sw,yo", "threshold": 70}),
    }
    folder, found = tmp_path_factory.mktemp("report"), {}
    for name, (scores, options) in pages.items():
        path, predictor = folder / f"{name}.html", "auto" if name == "mixes" else "additive"
        found[name] = path, write_report(scores, path, predictor=predictor, **options)
    return found


@pytest.fixture
def visit(browser, written):
    """Open a report offline; an error, a dialog or a request for anything else fails the test."""
    page, events = browser.new_page(offline=True), []
    for event in ("pageerror", "console", "dialog", "request"):
        page.on(event, lambda happened: events.append(happened))

    def open_(name):
        page.goto(written[name][0].as_uri())
        return page

    yield open_
    own = {path.as_uri() for path, _ in written.values()}
    assert {getattr(event, "url", event) for event in events} <= own
    page.close()


def cells(page, column):
    return page.locator(f"{ROWS} .{column}").all_text_contents()


def test_names_stay_text(visit):
    page = visit("models")
    assert set(page.locator("#model option").all_text_contents()) == {"All models", *MODELS}
    assert set(cells(page, "model")) == set(MODELS)
    assert "<script>" in page.inner_text("#ranking")
    assert page.locator("script").count() == 2


def test_predictions_are_told_from_measurements_and_verdicts_are_predicts(visit, written):
    page, scores = visit("models"), written["models"][1].scores
    assert page.locator(f"{ROWS}.measured .span").count() == 0
    page.select_option("#kind", "predicted")
    assert page.locator(ROWS).count() == page.locator(f"{ROWS} .span").count() == len(MODELS)
    assert set(cells(page, "name")) == {"Sumerian "}
    for words, verdict in [("ship", "likely"), ("do not ship", "unlikely")]:
        page.select_option("#kind", words)
        assert cells(page, "grade") == [words] * (scores["verdict"] == verdict).sum()


def test_one_click_compares_all_models_in_a_language(visit, written):
    page, scores = visit("models"), written["models"][1].scores
    page.select_option("#model", index=1)
    assert "Llama 3 8B" in page.inner_text("#answer li:has-text('Yoruba')")
    page.click("#answer [data-language=yo]")
    expected = scores[scores["name"] == "Yoruba"].sort_values("score", ascending=False)
    assert cells(page, "model") == list(expected["model"])
    assert cells(page, "score") == [f"{score:.1f}" for score in expected["score"]]


def test_a_language_is_found_by_any_spelling_and_a_model_by_its_name(visit):
    page = visit("models")
    spellings = {
        "Swahili swh_Latn": ["sw", "swa", "swh", " KISWAHILI", "swa_Latn", "sw-KE", "swahi"],
        "Yoruba yo": ["yo", "yor", "Yorùbá", "yor_Latn"],
        "German deu_Latn": ["de", "ger", "de-CH"],
        "Chinese zho_Hant": ["zh-TW", "zh-Hant", "cmn_Hant", "Traditional Chinese"],
        "Hebrew he": ["iw"],
    }
    for name, queries in spellings.items():
        for query in queries:
            page.fill("#search", query)
            assert cells(page, "name") == [name] * len(MODELS), query
    page.fill("#search", "llama 3")
    assert cells(page, "model") == ["Llama 3 8B"] * (len(LANGUAGES) + 1)
    page.fill("#search", "yo llama")
    assert cells(page, "score") == ["95.0"]
    page.fill("#search", "nothing-like-this")
    assert not cells(page, "score")


def test_after_back_the_rows_are_those_of_the_controls(visit):
    page = visit("models")
    page.select_option("#model", label="Llama 3 8B")
    page.fill("#search", "yo")
    visit("tasks").go_back()
    page.wait_for_function("document.querySelector('#listing').tBodies[0].rows.length == 1")
    assert page.input_value("#model") == "Llama 3 8B"
    assert cells(page, "score") == ["95.0"]


def test_each_task_keeps_its_own_scale(visit):
    page = visit("tasks")
    page.fill("#search", "yo llama")
    assert dict(zip(cells(page, "task"), cells(page, "score"), strict=True)) == {
        "nli": "0.950",
        "qa": "95.0",
    }


def test_columns_sort_both_ways_and_scrolling_reaches_every_language(visit, written):
    page, scores = visit("many"), written["many"][1].scores["score"]
    for first, descending in [(scores.max(), True), (scores.min(), False)]:
        page.click("[data-sort=merit]")
        shown = list(map(float, cells(page, "score")))
        assert shown == sorted(shown, reverse=descending)
        assert shown[0] == pytest.approx(first, abs=0.051)
    while (count := page.locator(ROWS).count()) < len(scores):
        page.locator(ROWS).last.scroll_into_view_if_needed()
        page.locator(ROWS).nth(count).wait_for()
    assert page.locator(ROWS).count() == len(scores)


@pytest.mark.parametrize("name", ["models", "tasks", "mixes", "pivots"])
def test_on_a_phone_no_column_is_off_screen_and_no_picture_is_shrunk(visit, name):
    page = visit(name)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    hidden = "boxes => boxes.filter((box) => box.scrollWidth > box.clientWidth).length"
    assert page.eval_on_selector_all(".scrolls", hidden) == 0
    assert page.locator(f"{ROWS} .name, {ROWS} .verdict").last.is_visible()
    # Nine points are the largest that a picture's names have.
    pixels = "images => images.map((image) => (9 / 72) * 190 * image.width / image.naturalWidth)"
    assert min(page.eval_on_selector_all("img", pixels)) >= 10.4
