import re

import pytest
from harness import ROOT

from grader.report.wording import compiled, entries

SOURCE = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "grader").rglob("*.py"))


@pytest.mark.parametrize("file", ["batch", "course"])
def test_every_key_has_words_in_both_languages(file):
    words = entries("phrases", file)
    assert set(re.findall(rf'"{file}\.([a-z-]+)"', SOURCE)) - {"yaml"} <= set(words)
    for languages in words.values():
        assert set(languages) == {"nl", "en"}
        assert all(compiled(template, language) for language, template in languages.items())
