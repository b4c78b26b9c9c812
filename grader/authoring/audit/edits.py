"""Grades an edit of the reference and, where it passes, looks for an input that proves it wrong."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Literal, NamedTuple

from msgspec.structs import replace

from grader.authoring.audit.inputs import FurtherCases
from grader.authoring.observations import Seen, observe
from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.model.case_run import CaseRun
from grader.model.suite import Case, Part, Suite
from grader.repair.edits import Edit, edits
from grader.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.verdict import rules
from grader.verdict.compare import first_mismatch
from grader.verdict.judge import judge
from grader.verdict.program import program_for

MAX_EDITS = 300
MAX_CONFIRMATIONS = 3

# An edit gets this many times the reference's time, so that one that hangs costs little.
TIME_FACTOR = 5
SHORTEST_LIMIT = 0.03
SLOW_CASE = 0.01

# These mend something that is missing. On a right program they only add code that does nothing.
_ADDITIONS = {"empty-input", "base-case", "missing-start", "missing-update", "missing-return", "unknown-name"}


class Hole(NamedTuple):
    edit: Edit
    part: Part
    attempt: CaseRun
    """The edit on a further input, where it fails."""


def chosen_edits(reference: str, suite: Suite) -> tuple[list[Edit], int]:
    """The likeliest mistakes, spread evenly over the lines; and how many are left untried."""
    try:
        body = parse_or_raise(reference).body
    except UNREADABLE:
        return [], 0
    if all(part.kind != "program" for part in suite.parts):
        # Beside its definitions and constants, such a file has only its author's try-outs.
        body = [n for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef | ast.Assign | ast.AnnAssign)]
    lines = {line for node in body for line in range(node.lineno, node.end_lineno + 1)}
    by_line: dict[int, list[Edit]] = {}
    for edit in edits(reference):
        if edit.kind not in _ADDITIONS and edit.line in lines:
            by_line.setdefault(edit.line, []).append(edit)
    in_turn = (edit for edit in chain.from_iterable(zip_longest(*by_line.values())) if edit)
    chosen = list(islice(in_turn, MAX_EDITS))
    return chosen, sum(map(len, by_line.values())) - len(chosen)


class _Batch(NamedTuple):
    part: Part
    cases: list[Case]
    seconds: float


class EditGrader:
    def __init__(self, suite: Suite, reference: str, further: dict[str, FurtherCases], sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.reference = reference
        with sandbox.open(program_for(suite, reference, {})) as session:
            self.definitions = session.loaded.outline.definitions
            # A reference may use what it forbids, and then so may its edits.
            broken = rules.broken_parts(suite, program_for(suite, reference, {}), sandbox)
            parts = [replace(p, forbid=(), require=()) if p.name in broken else p for p in suite.parts]
            self.suite = replace(suite, parts=tuple(parts))
            self.written = [batch for p in parts for batch in self._batches(p, p.cases, session)]
            self.further = [batch for p in parts for batch in self._batches(p, further[p.name].cases, session)]

    def outcome(self, edit: Edit) -> Hole | Literal["caught", "alike"]:
        source = edit.source
        with self.sandbox.open(program_for(self.suite, source, {})) as session:
            for batch in self._nearest_first(self.written, edit):
                if next(self._failures(batch, session, source), None):
                    return "caught"
            if rules.broken_parts(self.suite, program_for(self.suite, source, {}), self.sandbox):
                return "caught"
            failures = (
                (batch.part, attempt.case)
                for batch in self._nearest_first(self.further, edit)
                for attempt in self._failures(batch, session, source)
            )
            for part, case in islice(failures, MAX_CONFIRMATIONS):
                # The proof: alone, with the full time, the edit fails where the reference does not.
                attempt = self._alone(part, case, source)
                if attempt.mismatch and not self._alone(part, case, self.reference).mismatch:
                    return Hole(edit, part, attempt)
        return "alike"

    def _nearest_first(self, batches: list[_Batch], edit: Edit) -> list[_Batch]:
        """Slow cases come last. Of the others, those of the part that was edited are likeliest to fail."""
        above = [(line, name) for name, line in self.definitions.items() if line <= edit.line]
        owner = max(above, default=(0, ""))[1]
        return sorted(batches, key=lambda batch: (batch.seconds > TIME_FACTOR * SLOW_CASE, batch.part.name != owner))

    def _failures(self, batch: _Batch, session: Session, source: str) -> Iterator[CaseRun]:
        """As they arrive, so that the caller can stop at the first. A checker is asked once for the whole batch."""
        part, cases, seconds = batch
        for_checker: list[tuple[Case, Seen]] = []
        for case, seen in self._runs(cases, session, seconds):
            if mismatch := first_mismatch(part, case, seen):
                yield from self._unless_alternative(part, [CaseRun(case, seen, mismatch)], source)
            elif any(step.check for step in case.expected):
                for_checker.append((case, seen))
        mismatches = judge(self.suite, part, for_checker, source, self.sandbox)
        rejected = (CaseRun(*run, mismatch) for run, mismatch in zip(for_checker, mismatches, strict=True) if mismatch)
        yield from self._unless_alternative(part, rejected, source)

    def _unless_alternative(self, part: Part, failed: Iterable[CaseRun], source: str) -> Iterator[CaseRun]:
        for attempt in failed:
            others = () if attempt.observations[-1].stop else attempt.case.alternatives
            if all(self._alone(part, other, source).mismatch for other in others):
                yield attempt

    def _alone(self, part: Part, case: Case, source: str) -> CaseRun:
        with self.sandbox.open(program_for(self.suite, source, {})) as session:
            [seen] = observe(session, [case.trial], part.seconds)
        [mismatch] = judge(self.suite, part, [(case, seen)], source, self.sandbox)
        return CaseRun(case, seen, mismatch)

    def _runs(self, cases: Sequence[Case], session: Session, seconds: float) -> Iterator[tuple[Case, Seen]]:
        runs = observe(session, [case.trial for case in cases], seconds, fresh=self.suite.fresh)
        return zip(cases, runs, strict=False)

    def _batches(self, part: Part, cases: Sequence[Case], session: Session) -> Iterator[_Batch]:
        """The quick cases together, and each slow one apart, with a limit that suits the reference's time."""
        quick = []
        for case, seen in self._runs(cases, session, part.seconds):
            took = max(step.seconds for step in seen)
            if took > SLOW_CASE:
                yield _Batch(part, [case], min(part.seconds, TIME_FACTOR * took))
            else:
                quick.append((case, took))
        if quick:
            seconds = max(SHORTEST_LIMIT, TIME_FACTOR * max(took for _, took in quick))
            yield _Batch(part, [case for case, _ in quick], min(part.seconds, seconds))
