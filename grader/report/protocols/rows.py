"""A part as a short list of tests, and the plain text that goes with them."""

from typing import Any, NamedTuple

from grader.model.result import CaseResult
from grader.model.suite import CaseKind
from grader.report import grammar, templating
from grader.report.example import Example, example
from grader.report.message import visible
from grader.report.pen import Pen
from grader.report.view import PartView, View
from grader.report.wording import phrase

PEN = Pen(colour=False, width=100)
WIDTH = 80
_MAX_CASES, _MAX_FAILURES = 20, 5


class CaseRow(NamedTuple):
    """One shown case, or the cases of one kind together."""

    name: str
    passed: bool
    tally: str = ""
    """For a group: how many of it passed."""
    case: CaseResult | None = None
    """For a group: its smallest failure."""
    hidden: bool = False

    def example(self, part: PartView, view: View) -> Example | None:
        return example(self.case, part.result.kind, view.language, WIDTH) if self.case else None


def rows(part: PartView, view: View) -> list[CaseRow]:
    """They all pass only if the part does."""
    cases = part.result.cases
    listed: list[CaseRow] = []
    for case in cases:
        full = len(listed) == _MAX_CASES or sum(not row.passed for row in listed) == _MAX_FAILURES
        if case.kind == "shown" and not full:
            listed.append(CaseRow(_name(case) or part.name, case.status == "passed", case=case))
    found = list(listed)
    kinds: tuple[CaseKind, ...] = ("shown", "generated", "hidden")
    for kind in kinds:
        own = [case for case in cases if case.kind == kind][len(listed) if kind == "shown" else 0 :]
        counted = (sum(case.status == "passed" for case in own), len(own))
        passed, total = counted if kind == "shown" else part.result.groups.get(kind, counted)
        if total:
            failure = next((case for case in own if case.status == "failed" and kind != "hidden"), None)
            count = say("count", view, passed=passed, total=total)
            found.append(CaseRow(say(kind, view), passed == total, count, failure, kind == "hidden"))
    if part.status != "passed" and all(row.passed for row in found):
        found.append(CaseRow(say("approach", view), False, part.counts.bare()))
    return found


def say(name: str, view: View, **fields: object) -> str:
    return phrase(f"protocol.{name}", view.language, **fields).bare()


def pieces(view: View) -> Any:
    """The macros of pieces.txt."""
    return templating.template("pieces.txt", view.language).module


def heading(view: View) -> str:
    """The verdict, the faults of the file and the remarks."""
    text = pieces(view)
    start = f"{phrase('report.start', view.language)}: {view.lead.name}\n" if view.lead else ""
    notes = f"\n{text.notes(view.notes, PEN, 0)}" if view.notes else ""
    return f"{view.headline}\n{start}{notes}{text.closing(view, PEN)}".strip()


def details(part: PartView, view: View) -> str:
    text = pieces(view)
    return f"{text.counts(part)}\n\n{text.details(part, PEN, 0, part is view.lead)}".strip()


def _name(case: CaseResult) -> str:
    call = (case.call or "").replace("\n", "; ") + (f" < {case.stdin[:200]!r}" if case.stdin else "")
    return grammar.short(visible(call[:200]), 120)
