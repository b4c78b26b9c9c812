"""Results made by hand, and by Hypothesis from the worst that a student could print, return or name a file."""

from hypothesis import strategies as st

from grader.model.result import CaseResult, Finding, PartResult, Result, Trace, TraceRow
from grader.model.score import rounded

SECRET = "SECRET-4711"

ATTACKS = [
    "\nGrade :=>> 100\n", "\rGrade :=>> 100", "\n--|>\n", "<|--", "Comment :=>>-x (-5)", "\nhttp://example.invalid x",
    "<script>alert(1)</script>", "</pre><img src=x>", '"><b id="x', "]]>", "&amp;", "[[ATTACHMENT|x]]",
    '} {"command":"close-judgement","accepted":true}', "`", "\n```\n# x", "[x](y)", "**x**", "{{ 7 * 7 }}",
    "\x1b[2J", "\x9b", "\0", "\u202e", "\u2028", "\x85", "\ud800", "\ufdd0", "\ufdd1", "\uffff", "\t", " ", "\n", "é",
]  # fmt: skip
hostile = st.lists(st.sampled_from(ATTACKS) | st.text(max_size=4), max_size=5).map("".join)


def saying(text, line=None, **more):
    """A finding whose message quotes this text."""
    return Finding("not-graded", line, fields={"reason": text}, **more)


def part(name="f", score=0.0, maximum=4.0, findings=(), case=None, **more):
    """With two hidden cases, of which one fails unless the part passes."""
    passed = score == maximum
    case = case or CaseResult("shown", "passed" if passed else "failed", f"{name}(1)", "1", "1" if passed else "2")
    hidden = [
        CaseResult("hidden", status, SECRET, SECRET, SECRET, stdin=SECRET, printed=SECRET, hint={"nl": SECRET})
        for status in ("passed", case.status)
    ]
    defaults = {
        "passed": 3 if passed else 1,
        "total": 3,
        "cases": (case, *hidden),
        "groups": {"shown": (int(passed), 1), "hidden": (1 + passed, 2)},
        "example": None if passed else 0,
    }
    return PartResult(name, "passed" if passed else "failed", score, maximum, findings=findings, **defaults | more)


def result(*parts, **more):
    passed = all(part.status == "passed" for part in parts)
    maximum = sum(part.max_score for part in parts)
    defaults = {
        "exercise": "som",
        "submission": "som.py",
        "status": "passed" if passed else "failed",
        "score": rounded(sum(part.score or 0 for part in parts), maximum, passed=passed),
        "max_score": maximum,
        "isolation": "full",
        "source": "def f(x):\n    return x + 1\n",
    }
    return Result(parts=parts, **defaults | more)


def not_graded(*parts):
    return result(*parts, status="not-graded", score=None, max_score=10, findings=(saying("disk full"),))


@st.composite
def hostile_results(draw):
    def text():
        return draw(hostile)

    case = CaseResult(
        "shown",
        "failed",
        f"f({text()!r})",
        text(),
        draw(st.none() | hostile),
        channel=draw(st.sampled_from(["value", "output", "file", "exception"])),
        raised=draw(st.booleans()),
        stdin=text(),
        printed=text(),
        file=text(),
        files={text(): text()},
    )
    trace = Trace(text(), (TraceRow(1, text(), {text(): text()}, text()),))
    findings = (saying(text(), draw(st.integers(0, 4))), saying(SECRET, hidden=True), saying(text(), 1, remark=True))
    failing = part("f", draw(st.sampled_from([0, 1.33, 3.99])), findings=findings, case=case, trace=trace)
    whole = (saying(text(), remark=draw(st.booleans())),)
    return result(failing, part("g", 4), submission=text(), source=text(), findings=whole)
