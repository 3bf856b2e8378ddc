"""Opens a report in headless Chromium, or reads its words."""

import html
import re
import shutil
from contextlib import contextmanager

import pytest

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]


def words_in(report):
    body = re.sub("(?s)<(script|style).*?</\\1>", "", report.read_text())
    return " ".join(html.unescape(re.sub("<.*?>", " ", body)).split())


@contextmanager
def chromium():
    """Skips the test where there is no Chromium, or reads its words."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("chromium is not on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path, args=OFFLINE)


@contextmanager
def opened(browser, report, width=1200):
    """The page. Fails if it logs anything, throws, or asks for anything but itself."""
    page = browser.new_page(viewport={"width": width, "height": 900})
    trouble, requests = [], []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(str(error)))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert trouble == []
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
