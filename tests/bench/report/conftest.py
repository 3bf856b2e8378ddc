import pytest
from browsing import chromium


@pytest.fixture(scope="module")
def browser():
    with chromium() as found:
        yield found


@pytest.fixture
def no_figures(monkeypatch):
    """They take most of a small report's time."""
    monkeypatch.setattr("synthboard.report.build._figures", lambda standings, folder: [])
