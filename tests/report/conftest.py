import pytest


@pytest.fixture(autouse=True)
def _plain_surroundings(monkeypatch):
    """A message that cannot be rendered fails the test, and no terminal of the developer's shapes a report."""
    monkeypatch.setenv("GRADER_DEBUG", "1")
    monkeypatch.setenv("COLUMNS", "100")
