import re
import tomllib

import pytest
from harness import ROOT, check, findings
from hypothesis import given
from hypothesis import strategies as st

from grader.diagnose.file import syntax
from grader.diagnose.rule import every, found
from grader.model.observation import SyntaxFault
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
