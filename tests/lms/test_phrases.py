import re
from pathlib import Path

import pytest

import grader.lms
from grader.report.wording import entries, phrase

PACKAGE = Path(grader.lms.__file__).parent.parent
SOURCE = "".join(path.read_text(encoding="utf-8") for room in ("lms", "batch") for path in PACKAGE.glob(f"{room}/*.py"))
FIELDS = {
    **dict.fromkeys(["path", "reason", "date", "column", "value", "name", "stated", "given"], "x"),
    **dict.fromkeys(["limit", "size", "count", "line"], 3),
    **{name: ["a", "b"] for name in ["found", "dates", "columns", "maxima", "lines", "ids"]},
    "kinds": {".git": 2},
}


@pytest.mark.parametrize("language", ["nl", "en"])
def test_every_key_has_words(monkeypatch, language):
    monkeypatch.setenv("GRADER_DEBUG", "1")
    keys = set(re.findall(r'["`]lms\.([a-z-]+)["`]', SOURCE))
    assert keys == set(entries("phrases", "lms"))
    assert all(phrase(f"lms.{key}", language, **FIELDS).plain().endswith(".") for key in keys)
