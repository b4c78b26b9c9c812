"""The site's phrases: each in both languages, none missing and none unused."""

import re

import pytest
from harness import ROOT

from grader.report.wording import entries

SOURCES = "\n".join(
    path.read_text("utf-8")
    for room in ("web", "cli")
    for path in (ROOT / "grader" / room).rglob("*")
    if path.suffix in (".py", ".html", ".js")
)
# Their keys are put together from a state or a name.
FAMILIES = ("role-", "status-", "sign-", "phase-", "group-", "tab-", "try-", "stop-", "rule-")


@pytest.mark.parametrize("file", ["site", "student", "serve", "editor"])
def test_phrases(file):
    phrases = entries("phrases", file)
    for name, forms in phrases.items():
        assert forms.keys() == {"nl", "en"}, name
        assert name.startswith(FAMILIES) or re.search(rf"[\"'.]{name}\b", SOURCES), f"{name} is not used"
    used = set(re.findall(rf"[\"']{file}\.([a-z-]+[a-z])[\"']", SOURCES)) - {"css", "js"}
    assert used <= phrases.keys()
