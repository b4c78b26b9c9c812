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
# Keys that start like this are put together from a state, a reason or a name.
FAMILIES = {
    "site": "role- status-",
    "student": "sign- phase- group- tab- try- stop- rule-",
    "serve": "",
    "editor": "",
    "teaching": "tab- filter- figure- case- column- log- file- counts- badge-",
    "lti": "problem- held- done- field- help- own-",
}


@pytest.mark.parametrize("file", FAMILIES)
def test_phrases(file):
    phrases = entries("phrases", file)
    for name, forms in phrases.items():
        assert forms.keys() == {"nl", "en"}, name
        assert not re.search(r"\{\{ *(none|true|false)\b", "".join(forms.values())), (
            f"{name} has a constant for a field"
        )
        is_named = re.search(rf"[\"'.]{name}\b", SOURCES)
        assert is_named or name.startswith(tuple(FAMILIES[file].split())), f"{name} is not used"
    used = set(re.findall(rf"(?<!_SALT = )(?<!to=)[\"']{file}\.([a-z-]+[a-z])[\"']", SOURCES)) - {"css", "js"}
    if file == "lti":
        used |= {f"problem-{reason}" for reason in re.findall(r'CallFailed\("([a-z-]+)"', SOURCES)}
    assert used <= phrases.keys()
