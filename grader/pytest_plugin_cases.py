"""An exercise's cases as pytest's tests. A file is graded once, in the sandbox, when its first test runs."""

import functools
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from grader.api import ExerciseError, Grader, GraderError, UsageError
from grader.code.decoding import MAX_NOTEBOOK_BYTES
from grader.exercise import catalogue
from grader.model.base import Language
from grader.model.case_run import CaseRun
from grader.model.errors import Refusal
from grader.model.result import CaseResult
from grader.model.suite import Part
from grader.report import grammar
from grader.report.example import example
from grader.report.message import visible
from grader.report.protocols import rows
from grader.report.view import PartView, View, view
from grader.report.wording import phrase
from grader.verdict.results import case_result


class GraderPlugin:
    """While this is registered, pytest collects nothing else: any other test might import the student's file."""

    def __init__(self, config: pytest.Config) -> None:
        self.language: Language = config.getoption("grader_lang")
        self.modules = {Path(file).stem: Path(file).absolute() for file in config.getoption("grader_with")}
        self.graded: list[View] = []
        try:
            self.grader = Grader()
            config.add_cleanup(self.grader.close)
            self.exercise = self.grader.load_exercise(config.getoption("grader"))
        except (UsageError, ExerciseError, GraderError) as error:
            raise pytest.UsageError(self.complaint(error)) from None
        self.suite = self.exercise._suite

    def say(self, key: str, **fields: object) -> str:
        return phrase(key, self.language, **fields).plain()

    def complaint(self, error: Exception) -> str:
        if isinstance(error, ExerciseError):
            return self.say("general.faulty-exercise", problems=[str(problem) for problem in error.problems])
        if isinstance(refusal := error.__cause__, Refusal):
            return self.say(refusal.key, **refusal.fields)
        return self.say("general.grader-failed", reason=str(error))

    @pytest.hookimpl(tryfirst=True)
    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> pytest.Collector:
        # As a package, it would have its __init__.py imported.
        return pytest.Dir.from_parent(parent, path=path)

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, object, list[pytest.Collector]]:
        yield
        # Folders on the way to a named file are listed too, but only that file is kept of them.
        if parent.session.isinitpath(file_path) or self._is_solution(file_path):
            return [SolutionFile.from_parent(parent, path=file_path, grading=self)]
        return []

    def _is_solution(self, path: Path) -> bool:
        """Of the files in a folder: those that are named after the exercise or define what it asks for."""
        own = path.is_relative_to(self.exercise._path) and path.stem != self.suite.name
        if path.suffix not in (".py", ".ipynb") or path.name.startswith("test") or own or path in self.modules.values():
            return False
        summary = catalogue.Summary(self.suite.name, {}, self.suite.names, self.exercise.parts)
        with open(path, "rb") as file:
            return bool(catalogue.identify([path.stem], file.read(MAX_NOTEBOOK_BYTES + 1), {summary.name: summary}))

    def pytest_terminal_summary(self, terminalreporter: Any, exitstatus: int) -> None:
        for shown in self.graded:
            terminalreporter.write_sep("=", shown.submission)
            terminalreporter.write_line(rows.heading(shown))
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and not terminalreporter.stats.get("deselected"):
            terminalreporter.write_line(self.say("platforms.nothing-to-grade", name=self.suite.name))


class SolutionFile(pytest.File):
    def __init__(self, *, grading: GraderPlugin, **others: Any) -> None:
        super().__init__(**others)
        self.grading = grading

    def collect(self) -> Iterator[pytest.Collector]:
        for index, part in enumerate(self.grading.suite.parts):
            yield PartCollector.from_parent(self, name=part.name, solution=self, part=part, index=index)

    def setup(self) -> None:
        """Without a grade the tests are errors, not failures."""
        if isinstance(self.outcome, str):
            pytest.fail(self.outcome, pytrace=False)

    @functools.cached_property
    def outcome(self) -> View | str:
        grading = self.grading
        try:
            result = grading.grader.grade(grading.exercise, self.path, name=self.nodeid, modules=grading.modules)
        except UsageError as error:
            return str(error)
        shown = view(result, grading.language, rows.WIDTH)
        grading.graded.append(shown)
        return rows.heading(shown) if result.status == "not-graded" else shown


class PartCollector(pytest.Collector):
    """One part: a test for each shown and hidden case, one for the generated cases, and one for its rules."""

    def __init__(self, *, solution: SolutionFile, part: Part, index: int, **others: Any) -> None:
        super().__init__(**others)
        self.solution, self.part, self.index = solution, part, index

    def collect(self) -> Iterator[pytest.Item]:
        shown = [case for case in self.part.cases if case.kind == "shown"]
        for number, case in enumerate(shown):
            call = (case_result(self.part, CaseRun(case)).call or "").replace("\n", "; ")
            call += f" < {case.trial.stdin[:60]!r}" if case.trial.stdin else ""
            # Editors split a test's name at `::`.
            label = grammar.short(visible(call[:200]), 60).replace("::", ": :")
            yield self._test("shown", number, f"-{number + 1}[{label}]")
        if any(case.kind == "generated" for case in self.part.cases):
            yield self._test("generated")
        for number in range(sum(case.kind == "hidden" for case in self.part.cases)):
            yield self._test("hidden", number, f"-{number + 1}")
        if self.part.forbid or self.part.require:
            yield self._test("approach")

    def _test(self, kind: str, number: int = 0, suffix: str = "") -> pytest.Item:
        name = self.solution.grading.say(f"platforms.test-{kind}") + suffix
        return CaseItem.from_parent(self, name=name, cases=self, kind=kind, number=number)


class CaseItem(pytest.Item):
    def __init__(self, *, cases: PartCollector, kind: str, number: int, **others: Any) -> None:
        super().__init__(**others)
        self.cases, self.kind, self.number = cases, kind, number

    def runtest(self) -> None:
        shown = self.cases.solution.outcome
        assert isinstance(shown, View)
        part = shown.parts[self.cases.index]
        own = [case for case in part.result.cases if case.kind == self.kind]
        if self.kind == "approach":
            broken = any(finding.code in ("forbidden", "required") for finding in part.result.findings)
            if broken or (part.status == "failed" and not part.result.passed):
                self._fail(shown, part, None)
        elif self.kind == "generated":
            passed, total = part.result.groups["generated"]
            if passed < total:
                count = self.cases.solution.grading.say("protocol.count", passed=passed, total=total)
                self._fail(shown, part, next((case for case in own if case.status == "failed"), None), count)
        elif own[self.number].status != "passed":
            if self.kind == "hidden":
                self._fail(shown, part, None, self.cases.solution.grading.say("platforms.hidden-failed"))
            self._fail(shown, part, own[self.number])

    def _fail(self, shown: View, part: PartView, case: CaseResult | None, start: str = "") -> None:
        """An editor shows one test at a time, so each says why. The notes come with the case that they speak of."""
        pieces = rows.pieces(shown)
        texts = [start]
        if case and case.status == "failed":
            own = example(case, part.result.kind, shown.language, rows.WIDTH)
            if own != part.example:
                texts.append(pieces.example(own, rows.PEN, 0, False))
                texts += [self.cases.solution.grading.say("platforms.other-example")] if part.example else []
        texts.append(pieces.notes(shown.notes, rows.PEN, 0))
        # With a hidden case, another case's values could be taken for its own.
        if self.kind != "hidden" or not part.example:
            texts.append(pieces.details(part, rows.PEN, 0))
        pytest.fail("\n\n".join(text.strip("\n") for text in texts if text.strip()) or str(part.counts), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.cases.name}: {self.name}"
