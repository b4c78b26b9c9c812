import tomllib
from pathlib import Path

import jinja2
import pytest
from hypothesis import given
from invented import hostile, saying

from grader.model.result import Finding
from grader.report import grammar, wording
from grader.report.message import Message, Span

FILES = sorted(Path(wording.__file__).parent.glob("*/*.toml"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_every_entry_has_both_languages_and_compiles(path):
    environment = jinja2.Environment()
    environment.filters.update(grammar.filters("nl"))
    for name, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
        assert entry["nl"].strip() and entry["en"].strip(), name
        assert set(entry) in ({"nl", "en"}, {"nl", "en", "nl_group", "en_group"}), name
        for template in entry.values():
            environment.compile(template)


@given(hostile)
def test_a_value_stays_inside_its_code(text):
    *before, last = wording.message(saying(f"a{text}z"), None, "nl").spans
    assert [span.code for span in before] == [False]
    assert last.code and last.text.isprintable() and last.text[0] + last.text[-1] == "az"


@pytest.mark.parametrize(
    ("template", "value", "dutch", "english"),
    [
        ("{{ x | plural('rij', 'rijen') }}", 1, "1 rij", "1 rij"),
        ("{{ x | plural('rij', 'rijen') }}", [], "0 rijen", "0 rijen"),
        ("{{ x | codes }}", ["a", "b", "c"], "`a`, `b` en `c`", "`a`, `b` and `c`"),
        ("{{ x | listed('or') }}", [1, 2], "1 of 2", "1 or 2"),
        ("{{ x | a_type }}", "int", "een geheel getal", "an integer"),
        ("{{ x | types }}", "Punt", "`Punt`-objecten", "objects of type `Punt`"),
        ("{{ x | number }}", 10.50, "10,5", "10.5"),
        ("{{ x | number }}", 100.0, "100", "100"),
        ("{{ x | ordinal }}", 22, "22e", "22nd"),
        ("{{ x | text }}", {"nl": "ja"}, "ja", "ja"),
        ("{{ 'a\"b' if absent }}\n{{ x }}", "c\nd", "c d", "c d"),
    ],
)
def test_filters(template, value, dutch, english):
    assert [wording._fill(template, language, {"x": value}).plain() for language in ("nl", "en")] == [dutch, english]


@pytest.mark.parametrize(
    "finding",
    [
        Finding("new", 3),
        Finding("../phrases/general", 3, "unworded"),
        Finding("not-graded", 3, "new"),
        Finding("not-graded", 3),
    ],
)
def test_what_has_no_words_gets_plain_ones(finding, monkeypatch):
    monkeypatch.delenv("GRADER_DEBUG")
    assert wording.message(finding, "f", "nl").plain() == f"Er gaat iets mis bij regel 3 (`{finding.code}`)."
    assert wording.summary(finding, "f", "en").plain()


def test_a_finding_about_another_case_names_it():
    finding = Finding("not-graded", None, "no-file", {"other_call": "f(0)"})
    assert wording.message(finding, "f", "nl").plain().endswith("`.py`. Dit gebeurt bij `f(0)`.")


def test_a_teachers_backticks_mark_code():
    assert Message.written("Gebruik `len` of `.").spans == (Span("Gebruik "), Span("len", True), Span(" of `."))
