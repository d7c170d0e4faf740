import shutil

import pytest

from perfpred.report import write_report

pytestmark = pytest.mark.browser

MARKUP = ["<script>", "</script><img src=x onerror=alert(1)>"]
ROWS = "#listing tbody tr"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module", params=[15, 1500])
def written(request, models, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    scores = models(MARKUP, request.param)
    return path, write_report(scores, path, predictor="additive", targets="Sumerian", threshold=75)


@pytest.fixture
def page(browser, written):
    """The report, opened offline; an error, a dialog or a request fails the test."""
    page, events = browser.new_page(offline=True), []
    for event in ("pageerror", "console", "dialog", "request"):
        page.on(event, lambda happened: events.append(happened))
    page.goto(written[0].as_uri())
    yield page
    assert [getattr(event, "url", event) for event in events] == [written[0].as_uri()]
    page.close()


def test_names_stay_text(page):
    assert set(page.locator("#run option").all_text_contents()) == set(MARKUP)
    assert "<script>" in page.inner_text("#ranking")
    assert page.locator("script").count() == 2


def test_predictions_are_told_from_measurements(page):
    assert page.locator(f"{ROWS}.measured .span").count() == 0
    page.select_option("#kind", "predicted")
    assert page.locator(ROWS).count() == page.locator(f"{ROWS} .span").count() == 1
    assert "Sumerian" in page.inner_text(ROWS)
    assert "new language" in page.inner_text(ROWS)


def test_a_language_is_found_by_name_in_each_model(page, written):
    scores = written[1].scores.query("name == 'Russian' and target == 'rus_Cyrl'")
    page.fill("#search", " RUSSIAN rus_c")
    for model, score in zip(scores["model"], scores["score"], strict=True):
        page.select_option("#run", label=model)
        assert float(page.inner_text(f"{ROWS} .score")) == pytest.approx(score, abs=0.051)


def test_columns_sort_both_ways_over_all_rows(page, written):
    scores = written[1].scores.query("model == model.iloc[0]")["score"]
    for first, descending in [(scores.max(), True), (scores.min(), False)]:
        page.click("[data-sort=score]")
        shown = list(map(float, page.locator(f"{ROWS} .score").all_text_contents()))
        assert shown == sorted(shown, reverse=descending)
        assert shown[0] == pytest.approx(first, abs=0.051)


def test_scrolling_reaches_every_language(page, written):
    count = written[1].scores["target"].nunique()
    while (shown := page.locator(ROWS).count()) < count:
        page.locator(ROWS).last.scroll_into_view_if_needed()
        page.locator(ROWS).nth(shown).wait_for()
    assert page.locator(ROWS).count() == count


def test_pictures_load_and_the_page_fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 800})
    assert min(page.evaluate("[...document.images].map((image) => image.naturalWidth)")) > 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
