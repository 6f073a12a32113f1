import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def opened(browser):
    """Opens a results folder's report. It must ask for no other file, and raise no error."""
    requests, errors = [], []

    def open_report(results, width=1200):
        page = browser.new_page(viewport={"width": width, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((results / "report.html").as_uri())
        return page

    yield open_report
    assert errors == []
    assert [
        url for url in requests if not url.startswith("data:") and "report.html" not in url
    ] == []
