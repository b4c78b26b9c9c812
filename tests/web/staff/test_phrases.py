"""The phrases of staff's pages: each in both languages, none missing and none unused."""

import re

from harness import ROOT

from grader.report.wording import entries

SOURCES = "\n".join(
    path.read_text("utf-8")
    for room in ("web", "cli")
    for path in (ROOT / "grader" / room).rglob("*")
    if path.suffix in (".py", ".html")
)
# Their keys are put together from a state or a name.
FAMILIES = ("tab-", "filter-", "figure-", "case-", "column-", "log-", "file-", "counts-", "badge-")


def test_phrases():
    phrases = entries("phrases", "teaching")
    assert [name for name, forms in phrases.items() if forms.keys() != {"nl", "en"}] == []
    named = set(re.findall(r"[\"']teaching\.([a-z-]+[a-z])[\"']", SOURCES))
    assert named - phrases.keys() == set()
    assert [
        name for name in phrases.keys() - named if not name.startswith(FAMILIES) and f'"{name}"' not in SOURCES
    ] == []
