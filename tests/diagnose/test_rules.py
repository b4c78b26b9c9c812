import re
import tomllib
from typing import get_args

import pytest
from harness import ROOT, check, findings
from hypothesis import given
from hypothesis import strategies as st

from grader.diagnose.file import syntax
from grader.diagnose.rule import every, found
from grader.model.observation import SyntaxFault
from grader.model.result import Finding
from grader.repair.edits.edit import Kind
from grader.report import wording

WORDS = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in (ROOT / "grader" / "report" / "findings").glob("*.toml")
    if path.stem not in ("wrong-line", "not-graded")
}


def test_a_rule_that_crashes_loses_only_its_own_finding(monkeypatch):
    rules = [lambda _: 1 / 0, lambda _: found("exit")]
    monkeypatch.delenv("GRADER_DEBUG", raising=False)
    assert list(every(rules, None)) == [found("exit")]
    monkeypatch.setenv("GRADER_DEBUG", "1")
    with pytest.raises(ZeroDivisionError):
        list(every(rules, None))


def test_every_kind_of_repair_has_its_question_and_names_its_line():
    questions = wording.entries("findings", "wrong-line")
    assert set(questions) == {"default", *get_args(Kind)}
    for kind in [*questions, "of-a-later-version"]:
        for language in ("nl", "en"):
            hint = Finding("line-hint", 12, kind)
            text = wording.message(hint, "f", language).plain()
            assert "?" in text and text.count("12") == 2
            assert "12" not in wording.summary(hint, "f", language).plain()


def test_every_cause_has_its_four_texts_and_a_place_in_the_manual():
    manual = (ROOT / "docs" / "feedback.md").read_text(encoding="utf-8")
    for code, causes in WORDS.items():
        row = re.search(rf"^\| `{code}` \|.*", manual, re.M)
        assert row, code
        for cause, texts in causes.items():
            assert set(texts) == {"nl", "en", "nl_group", "en_group"}
            assert cause == "default" or f"`{cause}`" in row[0]
            for language in ("nl", "en"):
                assert texts[language].count("`") % 2 == 0
                wording.compiled(texts[language], language)


@given(st.text("if else def():=<>'\"#x1 \t[]+", max_size=30), st.sampled_from(["invalid syntax", "expected ':'"]))
def test_any_unreadable_line_is_put_into_words(line, message):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRADER_DEBUG", "1")
        finding = syntax.explain(SyntaxFault(7, 1, "SyntaxError", message, 7, 7), line)
        assert "7" in wording.message(finding, None, "nl").plain()


def test_the_command_names_the_line_and_the_values(tmp_path):
    source = "def f(reeks):\n    return reeks[len(reeks)]\n"
    (finding,) = findings(check(tmp_path, source, ROOT / "tests" / "scenarios" / "once", "--no-hints"))
    assert (finding["code"], finding["line"]) == ("exception", 2)
    assert "`reeks` heeft 3 elementen: de laatste index is 2" in finding["message"]


def test_a_file_too_large_to_study_still_gets_its_exception(tmp_path):
    source = "def f(reeks):\n    return reeks[7]\n" + "x = 1\n" * 3000
    (finding,) = findings(check(tmp_path, source, ROOT / "tests" / "scenarios" / "once", "--no-hints"))
    assert (finding["code"], finding["line"]) == ("exception", 2)


@pytest.mark.parametrize(
    ("line", "python", "feature"),
    [
        ("type G = int", "3.11", "type-alias"),
        ("def som[T](a: T):", "3.11", "type-parameters"),
        ("class Stapel[T]:", "3.10", "type-parameters"),
        ('''x = f"{d["a"] + b}"''', "3.11", "quotes"),
        (r'''x = f"{'\n'.join(a)}"''', "3.11", "backslash"),
        ("except* ValueError:", "3.10", "except-star"),
        ("except ValueError, TypeError:", "3.13", "except-list"),
        ("type G = int int", "3.12", None),
        ("""print(f"{a" + "b}" c)""", "3.12", None),
        ('''print(f"{a} en {b}", "c"''', "3.11", None),
        ("""print(f"{a en", b, "c")""", "3.11", None),
        ("def som[a, b]:", "3.11", None),
    ],
)
def test_newer_syntax_is_blamed_only_where_a_newer_python_reads_it(line, python, feature):
    finding = syntax.explain(SyntaxFault(1, 1, "SyntaxError", "invalid syntax", 1, 1, python=python), line)
    assert finding.fields.get("feature") == feature
    assert ("--python" in wording.summary(finding, None, "en").plain()) == bool(feature)
