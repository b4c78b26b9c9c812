"""Dodona's partial output: a command on each line, with a tab for each part and the findings at their lines.

The protocol has no score, so that is a message. Only formats that Dodona escapes are used: never HTML or Markdown.
"""

import re
from collections.abc import Iterator
from typing import Any

from grader.report import json
from grader.report.example import Block
from grader.report.protocols import rows
from grader.report.view import PartView, View
from grader.report.wording import phrase

Command = dict[str, Any]

_STOPS = {
    "memory-limit": "memory limit exceeded",
    "time-limit": "time limit exceeded",
    "output-limit": "output limit exceeded",
}
_UNCOMPILED = ("syntax-error", "not-python", "encoding")
_SEVERITY = {"fault": "error", "hint": "warning", "remark": "info"}


def report(view: View) -> str:
    # Dodona splits its input wherever `}` meets `{`, also inside a string.
    return "".join(re.sub(r"(\} *)\{", r"\1\\u007b", json.encode(command)) + "\n" for command in _judgement(view))


def _judgement(view: View) -> Iterator[Command]:
    yield {"command": "start-judgement"}
    verdict = view.headline
    yield _message(verdict)
    yield from (_message(note.message) for note in view.notes)
    if view.lead and view.lead.notes:
        yield _message(f"{phrase('report.start', view.language)} ({view.lead.name}): {view.lead.notes[0].message}")
    free = phrase("report.remarks-are-free", view.language)
    yield from (_message(f"{note.message} {free}") for note in view.remarks if not note.line)
    if view.limited:
        yield _message(view.limited)
    for note in view.all_notes():
        if note.line:
            kind = _SEVERITY[note.kind]
            yield {"command": "annotate-code", "row": note.line - 1, "text": note.message.plain(), "type": kind}
    for part in view.parts:
        yield from _tab(part, view)
    status = {"enum": _status(view), "human": str(view.points or view.verdict)}
    yield {"command": "close-judgement", "accepted": view.status == "passed", "status": status}


def _tab(part: PartView, view: View) -> Iterator[Command]:
    yield {"command": "start-tab", "title": part.name}
    yield _message(" · ".join(str(text) for text in (part.points, part.counts) if text))
    yield from (_message(note.message) for note in part.notes)
    tests = [] if part.status == "not-graded" else rows.rows(part, view)
    for row in tests:
        yield {"command": "start-context"}
        yield from _testcase(row, part, view)
        yield {"command": "close-context", "accepted": row.passed}
    yield {"command": "close-tab", "badgeCount": sum(not row.passed for row in tests)}


def _testcase(row: rows.CaseRow, part: PartView, view: View) -> Iterator[Command]:
    example = row.example(part, view)
    blocks = example.blocks if example else ()
    texts = {block.role: _text(block) for block in blocks}
    if row.tally:
        yield _message(f"{row.name}: {row.tally}")
    form = "python" if "call" in texts and part.result.kind != "program" else "plain"
    yield {"command": "start-testcase", "description": {"format": form, "description": texts.get("call", row.name)}}
    for block in blocks:
        if block.role in ("given", "printed"):
            yield _message(f"{block.label.bare()}:\n{_text(block)}", "code")
    if example and row.case:
        status = "correct" if row.passed else "runtime error" if row.case.raised else "wrong"
        # A right answer need not be the stated one, and Dodona would mark the difference.
        yield {"command": "start-test", "expected": texts.get("actual" if row.passed else "expected", "")}
        yield {"command": "close-test", "generated": texts.get("actual", ""), "status": {"enum": status}}
        if not row.passed:
            yield from (_message(note) for note in (*example.notes, example.hint) if note)
    yield {"command": "close-testcase", "accepted": row.passed}


def _status(view: View) -> str:
    if view.status != "failed":
        return "correct" if view.status == "passed" else "internal error"
    findings = [*view.result.findings, *(finding for part in view.result.parts for finding in part.findings)]
    if any(finding.code in _UNCOMPILED and not finding.remark for finding in findings):
        return "compilation error"
    codes = [finding.code for finding in view.lead.result.findings] if view.lead else []
    return {**_STOPS, "exception": "runtime error"}.get(codes[0] if codes else "", "wrong")


def _text(block: Block) -> str:
    return f"({block.words})" if block.words else "\n".join(line.text for line in block.lines)


def _message(text: object, form: str = "plain") -> Command:
    return {"command": "append-message", "message": {"format": form, "description": str(text)}}
