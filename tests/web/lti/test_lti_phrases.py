"""LTI's phrases: each in both languages, none missing and none unused."""

import re

from harness import ROOT

from grader.report.wording import entries

SOURCES = "\n".join(
    path.read_text("utf-8") for path in (ROOT / "grader/web/lti").rglob("*") if path.suffix in (".py", ".html")
)
# Their keys are put together from a reason or a name.
FAMILIES = ("problem-", "held-", "done-", "field-", "help-", "own-")


def test_phrases():
    phrases = entries("phrases", "lti")
    assert [name for name, forms in phrases.items() if forms.keys() != {"nl", "en"}] == []
    named = set(re.findall(r'(?<!_SALT = )(?<!to=)"lti\.([a-z-]+[a-z])"', SOURCES))
    named |= {f"problem-{reason}" for reason in re.findall(r'CallFailed\("([a-z-]+)"', SOURCES)}
    assert named - phrases.keys() == set()
    assert [name for name in phrases.keys() - named if not name.startswith(FAMILIES)] == []
