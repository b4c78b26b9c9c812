"""One activity to one exercise, with the teacher's solution tried on it in the sandbox."""

import ast
import contextlib
import math
import shutil
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from grader.dodona import document, snippets, suites
from grader.dodona.draft import DodonaCase, DodonaExercise, Unsupported
from grader.dodona.materials import Materials
from grader.dodona.source import Activity, section
from grader.exercise import build, loader
from grader.grading import grade
from grader.model.errors import ExerciseError
from grader.model.private import write_private
from grader.model.result import Result
from grader.model.submission import Submission
from grader.model.text import decode
from grader.sandbox import Sandbox

NOTE = "IMPORT.md"
DODONA_SECONDS = 42
_TIME_MARGIN = 3
"""How many times slower than the solution a student's code may be, at least."""


@dataclass
class ImportOutcome:
    status: Literal["imported", "skipped", "not imported"]
    reason: str = ""
    losses: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    solutions: dict[str, str | None] = field(default_factory=dict)
    """For each of the teacher's files, why it does not pass; None where it does."""

    @property
    def has_problems(self) -> bool:
        return self.status == "not imported" or bool(self.losses) or any(self.solutions.values())

    def verdicts(self) -> list[str]:
        return [f"{name} does not pass: {why}" if why else f"{name} passes." for name, why in self.solutions.items()]


def why_skipped(config: dict[str, Any]) -> str | None:
    if config.get("type") == "content":
        return "a reading activity"
    language = str(config.get("programming_language") or "python")
    return None if language.lower().startswith("python") else f"its programming language is {language}"


def convert(activity: Activity, target: Path, sandbox: Sandbox) -> ImportOutcome:
    try:
        config = activity.config()
        if reason := why_skipped(config):
            return ImportOutcome("skipped", reason)
        if is_taken(target):
            raise Unsupported(f"{target} is there already, and is left as it is")
        # Only an exercise that loads reaches the target.
        with tempfile.TemporaryDirectory() as scratch:
            outcome = _Conversion(activity, config, Path(scratch, target.name or "exercise"), sandbox).run()
            shutil.copytree(next(Path(scratch).iterdir()), target, dirs_exist_ok=True)
        return outcome
    except Unsupported as error:
        return ImportOutcome("not imported", str(error))
    except ExerciseError as error:
        problems = dict.fromkeys(problem.message for problem in error.problems)
        return ImportOutcome("not imported", f"it would be a faulty exercise: {'; '.join(list(problems)[:3])}")
    except RecursionError:
        return ImportOutcome("not imported", "something in it is nested too deeply")


def is_taken(target: Path) -> bool:
    return any(target.iterdir()) if target.is_dir() else target.exists() or target.is_symlink()


class _Relaxation(NamedTuple):
    """A more lenient reading of the suite, and the note that the teacher gets if it is taken."""

    note: str
    cases: list[DodonaCase]
    limits: dict[str, float]


class _Conversion:
    def __init__(self, activity: Activity, config: dict[str, Any], folder: Path, sandbox: Sandbox) -> None:
        self.activity = activity
        self.folder = folder
        self.sandbox = sandbox
        self.evaluation = evaluation = section(config, "evaluation")
        self.draft = suites.read(activity, evaluation)
        self.materials = Materials(activity, config, self.draft)
        if self.draft.fresh and not self.materials.solutions:
            # Only a solution can show that the calls of a context do not build on each other.
            self.draft.cases = self._together()
        self.limits = _limits(evaluation, self.draft)
        if evaluation.get("image"):
            self.draft.remark(f"It ran in the image {evaluation['image']}; its packages must be installed here.")

    def run(self) -> ImportOutcome:
        for name, content in self.materials.files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_private(self.folder / name, content)
        start = time.monotonic()
        results = self._try()
        if results and not _passing(results):
            results = self._relax(results)
        elif results and (room := _TIME_MARGIN * (time.monotonic() - start) / len(results)) > self.limits["seconds"]:
            # A solution that only just fits would leave a student's, or a busy machine, no room.
            self.limits["seconds"] = min(math.ceil(room), self.limits["total_seconds"], 600)
            self._write()
        if self.evaluation.get("network_enabled"):
            # Dodona's sample config has this, so many exercises ask for a network that they never use.
            say = self.draft.remark if _passing(results) else self.draft.lose
            say("The exercise asks for the network, which the sandbox never gives.")
        solutions = {name: _why_not(result) for name, result in results.items()}
        outcome = ImportOutcome("imported", "", self.draft.losses, self.draft.remarks, solutions)
        write_private(self.folder / NOTE, _note(self.activity, outcome).encode(errors="replace"))
        return outcome

    def _together(self) -> list[DodonaCase]:
        return suites.read(self.activity, self.evaluation, together=True).cases

    def _write(self) -> None:
        text = document.text({**self.materials.keys, "limits": self.limits}, self.draft, self.materials.modules)
        self.folder.mkdir(exist_ok=True)
        write_private(self.folder / "exercise.yaml", text.encode())

    def _try(self) -> dict[str, Result]:
        self._write()
        suite = build.build(loader.load(self.folder), self.sandbox)
        return {
            name: grade.grade(suite, Submission(name, self.materials.files[name]), self.sandbox, hints=False)
            for name in self.materials.solutions
        }

    def _relax(self, results: dict[str, Result]) -> dict[str, Result]:
        """Where Dodona's rules leave room, the teacher's solution says how they were meant."""
        cases, limits = self.draft.cases, self.limits
        failures = [case for result in results.values() for part in result.parts for case in part.cases]
        tries: list[_Relaxation] = []
        if any(case.stop == "time-limit" for case in failures) and limits["seconds"] < limits["total_seconds"]:
            longer = limits | {"seconds": min(limits["total_seconds"], 600)}
            tries.append(_Relaxation("One call may take all of the time, since the solution is slow.", cases, longer))
        else:
            if any(case.status == "failed" and case.channel in ("output", "file") for case in failures):
                for message, change in _LOOSER_COMPARISONS:
                    tries.append(_Relaxation(message, [_with_compare(case, change) for case in cases], limits))
                prompts = _prompts([self.materials.files[name] for name in results])
                tries.append(_Relaxation(_OWN_LINES, [_with_open_prompts(case, prompts) for case in cases], limits))
            tries.append(_Relaxation(_TOGETHER, self._together(), limits))
        for message, self.draft.cases, self.limits in tries:
            if (self.draft.cases, self.limits) != (cases, limits) and _passing(relaxed := self._try()):
                self.draft.remark(message)
                return relaxed
        self.draft.cases, self.limits = cases, limits
        self._write()
        return results


Change = Callable[[dict[str, Any]], dict[str, Any]]


def _without_prompts(compare: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in compare.items() if key != "prompts"}


def _trailing(compare: dict[str, Any]) -> dict[str, Any]:
    return compare | {"whitespace": "trailing"} if compare.get("whitespace") == "inner" else compare


_TOGETHER = "Calls in a row form one case, since the solution remembers what earlier calls did."
_OWN_LINES = "A prompt needs no line end after it, since the suite has one there and the solution does not."
_LOOSER_COMPARISONS: list[tuple[str, Change]] = [
    ("Prompts do not count as output, since the solution has prompts that the suite lacks.", _without_prompts),
    ("White space at the end of a line or of the output is ignored, since the solution differs in it.", _trailing),
]


def _with_compare(case: DodonaCase, change: Change) -> DodonaCase:
    alternatives = tuple(_with_compare(other, change) for other in case.alternatives)
    return replace(case, compare=change(case.compare), alternatives=alternatives)


def _prompts(sources: list[bytes]) -> list[str]:
    """The fixed texts that these files give to `input`."""
    nodes: list[ast.AST] = []
    for source in sources:
        with contextlib.suppress(Unsupported):
            nodes += ast.walk(snippets.parse(decode(source)[0]))
    calls = [node for node in nodes if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "input"]
    texts = [given.value for call in calls for given in call.args if isinstance(given, ast.Constant)]
    return [text for text in texts if isinstance(text, str) and text.strip()]


def _with_open_prompts(case: DodonaCase, prompts: list[str]) -> DodonaCase:
    """Copied from a terminal, a prompt has the line end that the user typed."""
    if case.compare.get("prompts") != "compare" or not (text := case.steps[0].stdout):
        return case
    for prompt in prompts:
        text = text.replace(f"{prompt}\n", prompt).replace(f"{prompt.rstrip()}\n", prompt)
    if text == case.steps[0].stdout:
        return case
    return replace(case, steps=(replace(case.steps[0], stdout=text),), alternatives=(case,))


def _passing(results: dict[str, Result]) -> bool:
    return any(result.status == "passed" for result in results.values())


def _limits(evaluation: dict[str, Any], draft: DodonaExercise) -> dict[str, float]:
    """Dodona limits the whole submission. A call gets well over its share of that, yet an endless loop ends soon."""
    total = math.ceil(max(_number(evaluation.get("time_limit"), 1, 3600) or DODONA_SECONDS, draft.seconds))
    steps = sum(len(case.steps) for case in draft.cases)
    limits: dict[str, float] = {"seconds": min(math.ceil(total / min(max(steps, 4), 10)), 600), "total_seconds": total}
    if (memory := _number(evaluation.get("memory_limit"), 1, 16384 << 20)) and memory > 256 << 20:
        limits["memory_mb"] = math.ceil(memory / (1 << 20))
    return limits


def _number(value: object, low: int, high: int) -> float | None:
    number = int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 20 else value
    return max(low, min(high, number)) if isinstance(number, int | float) and number > 0 else None


def _why_not(result: Result) -> str | None:
    if result.status == "passed":
        return None
    if result.status == "not-graded":
        return f"it cannot be graded ({result.findings[0].fields.get('reason', 'see `grader check`')})."
    passed, total = (sum(getattr(part, count) for part in result.parts) for count in ("passed", "total"))
    score = f"{passed} of {total} cases"
    failed = next((case for part in result.parts for case in part.cases if case.status == "failed"), None)
    if failed is None:
        return f"{score}; {', '.join(finding.code for finding in result.findings if not finding.remark)}."
    call = (failed.call or "").strip().rpartition("\n")[2]
    where = f"with the input {failed.stdin!r:.60}" if failed.stdin else f"at `{call:.80}`"
    got = f"stopped ({failed.stop})" if failed.stop else f"gave {failed.actual!r:.80}"
    wanted = "" if failed.expected is None else f", where {failed.expected!r:.80} is expected"
    return f"{score}; {where} it {got}{wanted}."


def _note(activity: Activity, outcome: ImportOutcome) -> str:
    sections = {
        "Not carried over": outcome.losses or ["Nothing."],
        "Differences": outcome.remarks,
        "Solutions": outcome.verdicts() or ["There is none to try."],
    }
    lists = [f"## {title}\n\n" + "".join(f"- {line}\n" for line in lines) for title, lines in sections.items() if lines]
    return "\n".join(
        [f"# Imported from Dodona\n\nSource: `{activity.label}`. The grader does not read this note.\n", *lists]
    )
