"""Runs the `>>>` examples of a statement against the reference or, without one, holds them against the cases."""

import html
import re
from collections.abc import Iterator

from msgspec.structs import replace

from grader.authoring.observations import Seen, as_observed, call_of, observe, sides
from grader.authoring.validate.findings import Findings
from grader.exercise import session
from grader.exercise.cases import from_session
from grader.exercise.draft import CaseDraft, ExerciseDraft, PartDraft
from grader.exercise.expectations import settle
from grader.exercise.preparation import joined
from grader.model.case_run import CaseRun
from grader.model.errors import Problem
from grader.model.suite import Case, Part, Suite
from grader.sandbox import Sandbox
from grader.verdict.judge import CheckerError, judge
from grader.verdict.program import program_for

_FENCE = re.compile(r"\s*(```|~~~)|.*</?pre\b")
_PROMPT = re.compile(r"\s*>>> ")
_QUOTATION = re.compile(r"^(?:>(?: .*)?(?:\n|\Z))+", re.M)
# An example may lean on a variable or a file that only the text around it gives.
_LACKS_CONTEXT = {"NameError", "FileNotFoundError", "EOFError"}


def statement_findings(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> Findings:
    """The problems, and notes on the examples that cannot be run."""
    found = Findings()
    texts = {file: suite.statement[language] for language, file in exercise.statement_files.items()}
    for file, text in texts.items():
        entries = []
        for line, block in sessions(text):
            try:
                entries += session.entries(block, line)
            except session.SessionError as error:
                found.notes.append(Problem(file, error.args[0], f"this example was not checked: {error.args[1]}"))
        # A result that is shortened with dots states nothing that can be compared.
        entries = [replace(entry, text=None) if _is_shortened(entry.text) else entry for entry in entries]
        examples = [from_session(group, "shown") for group in session.grouped(entries)]
        for example in joined(examples, suite.setup, suite.names):
            if owner := _part_of(example, exercise, suite):
                _StatementExample(exercise, suite, *owner, example, file).check(sandbox, found)
    return found


def sessions(text: str) -> Iterator[tuple[int, str]]:
    """Each stretch from a `>>>` to the end of its code block, or of its paragraph, with its first line."""
    block: list[str] = []
    fenced = in_html = False
    # Only a quotation with a prompt in it: elsewhere, a `>` may be what a program prints.
    text = _QUOTATION.sub(lambda lines: re.sub(r"(?m)^> ?", "", lines[0]) if ">>> " in lines[0] else lines[0], text)
    for number, line in enumerate([*text.split("\n"), "```"], 1):
        is_fence = bool(_FENCE.match(line))
        in_html = in_html or "<pre" in line
        plain = html.unescape(re.sub(r"</?(pre|code|span|b|i|em|strong)\b[^>]*>", "", line)) if in_html else line
        # Text at the margin ends an indented code block.
        is_prose = not line.strip() or (bool(block) and block[0][:1].isspace() and not line[0].isspace())
        if block and ((is_fence and not in_html) or (not fenced and is_prose)):
            yield number - len(block), "\n".join(block)
            block = []
        if block or _PROMPT.match(plain):
            # A comment between two examples is no part of the first one's result.
            block.append("" if block and not block[-1].strip() and plain.lstrip().startswith("# ") else plain)
        if in_html and "</pre" in line:
            if block:
                yield number + 1 - len(block), "\n".join(block)
            block, fenced, in_html = [], False, False
        elif is_fence:
            fenced = not fenced


def _part_of(example: CaseDraft, exercise: ExerciseDraft, suite: Suite) -> tuple[PartDraft, Part] | None:
    """The part whose settings count: the first that the last step names, which is its outermost call."""
    owners = {
        name: (draft, part)
        for draft, part in zip(exercise.parts, suite.parts, strict=True)
        for name in suite.names_of(part.name)
        if part.kind != "program"
    }
    words = (word for step in reversed(example.case.trial.steps) for word in re.findall(r"\w+", step.source or ""))
    return next((owners[word] for word in words if word in owners), None)


class _StatementExample:
    def __init__(
        self, exercise: ExerciseDraft, suite: Suite, draft: PartDraft, part: Part, example: CaseDraft, file: str
    ) -> None:
        self.source, self.suite, self.file = exercise.reference, suite, file
        self.draft = replace(draft, part=replace(draft.part, arguments=None))
        self.part = part
        self.example = example

    def check(self, sandbox: Sandbox, found: Findings) -> None:
        written = self._written()
        if self.source is not None:
            seen, witness = self._run(self.source, written, sandbox), "the reference gives"
        elif twin := self._twin(written):
            seen, witness = tuple(map(as_observed, twin.expected)), f"the case on line {twin.line} states"
        else:
            return
        [case] = settle(replace(self.draft, cases=(written,)), [seen]).cases
        try:
            attempt = self._judged(case, written, seen, sandbox)
        except CheckerError:
            return  # `checker_problems` speaks of the checker.
        if not attempt.mismatch:
            return
        step = attempt.mismatch.step
        entry, did = self.example.stated[step], seen[min(step, len(seen) - 1)]
        stated, actual = sides(self.part, attempt)
        if did.stop == "input" or (did.raised and did.raised.type in _LACKS_CONTEXT):
            found.notes.append(Problem(self.file, entry.line, f"this example was not checked: it gives {actual}"))
        elif case.expected[step].check and not (did.raised or did.stop):
            message = f"the checker rejects the result that this example shows for {call_of(case, step)}"
            found.problems.append(Problem(self.file, entry.line, message))
        else:
            shows = f"shows {stated}" if entry.text or entry.expected.raises else "shows nothing"
            message = f"for {call_of(case, step)} the statement {shows}, but {witness} {actual}"
            found.problems.append(Problem(self.file, entry.line, message))

    def _run(self, source: str, written: CaseDraft, sandbox: Sandbox) -> Seen:
        # An example may use an alias, or a name that the reference has only under an alias.
        names = {alias: (name, *aliases) for name, aliases in self.suite.names.items() for alias in aliases}
        names = {alias: others for alias, others in names.items() if "." not in others[0]} | self.suite.names
        with sandbox.open(replace(program_for(self.suite, source, {}), names=names)) as process:
            [seen] = observe(process, [written.case.trial], self.part.seconds)
        return seen

    def _twin(self, written: CaseDraft) -> Case | None:
        """A case with the same steps and no other input, which says all that they show in a session."""
        for draft, case in zip(self.draft.cases, self.part.cases, strict=False):
            trial = case.trial
            same = trial.steps == written.case.trial.steps and not (trial.stdin or trial.files or case.alternatives)
            if same and draft.stated[-1].text is not None and not case.comparison:
                return case
        return None

    def _written(self) -> CaseDraft:
        """With the files that the shown cases are given."""
        written = self.example
        shown = [case.trial for case in self.part.cases if case.kind == "shown"]
        same = [trial for trial in shown if trial.steps == written.case.trial.steps]
        files = {name: content for trial in [*reversed(shown), *same] for name, content in trial.files.items()}
        trial = replace(written.case.trial, files=self.draft.files | files, keep_output=True)
        return replace(written, case=replace(written.case, trial=trial))

    def _judged(self, case: Case, written: CaseDraft, seen: Seen, sandbox: Sandbox) -> CaseRun:
        """Under a checker the sides change places: it is the example's answer that has to be right."""
        if any(step.check for step in case.expected) and all(step.value is not None for step in seen):
            silent = replace(written, stated=tuple(replace(step, text=None) for step in written.stated))
            [true] = settle(replace(self.draft, cases=(silent,)), [seen]).cases
            case, seen = true, tuple(map(as_observed, case.expected))
        [mismatch] = judge(self.suite, self.draft.part, [(case, seen)], self.source or "", sandbox)
        return CaseRun(case, seen, mismatch)


def _is_shortened(text: str | None) -> bool:
    outside_quotes = re.sub(r"""'[^'\n]*'|"[^"\n]*\"""", "", text or "")
    return "Traceback" not in outside_quotes and bool(re.search(r"(^|[\s,(\[{])(\.\.\.|…)", outside_quotes))
