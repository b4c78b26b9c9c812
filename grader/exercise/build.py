"""An exercise to a suite: generate the inputs, run the reference, and prove that it passes."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader.exercise import tiny, unrounded
from grader.exercise.draft import CaseDraft, ExerciseDraft, PartDraft
from grader.exercise.expectations import Seen, opaque_class, settle
from grader.exercise.generate import with_generated
from grader.exercise.repeats import with_repeats
from grader.model.base import in_language
from grader.model.case_run import CaseRun
from grader.model.errors import ExerciseError, Problem
from grader.model.observation import Loaded
from grader.model.suite import Case, Part, Suite
from grader.model.trial import Program, Trial
from grader.model.values import parse
from grader.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.verdict.judge import CheckerError, judge
from grader.verdict.libraries import missing_libraries
from grader.verdict.program import program_for
from grader.verdict.results import case_result

# Of a part's generated cases, which tend to fail together.
MAX_GENERATED_PROBLEMS = 1
MAX_HANGS = 3


def build(exercise: ExerciseDraft, sandbox: Sandbox) -> Suite:
    """Raises ExerciseError with every problem that running the reference brings out."""
    if missing := missing_libraries(exercise.suite, sandbox, exercise.file, load=True):
        raise ExerciseError(missing)
    drafts, problems = with_generated(exercise)
    drafts = [replace(draft, cases=tuple(furnished(draft, case) for case in draft.cases)) for draft in drafts]
    suite = replace(exercise.suite, parts=tuple(draft.part for draft in drafts))
    runs: Sequence[Sequence[Seen]] = [[()] * len(draft.cases) for draft in drafts]
    if exercise.reference is not None:
        with sandbox.open(_program(exercise, suite, drafts)) as session:
            if unloadable := list(_load_problems(exercise, session.loaded)):
                raise ExerciseError(problems + unloadable)
            runs = _run_all(drafts, session, fresh=suite.fresh)
    suite = replace(suite, parts=tuple(map(settle, drafts, runs)))
    for part, seen in zip(suite.parts, runs, strict=True):
        problems += _disagreements(exercise, suite, part, seen, sandbox)
    if problems:
        raise ExerciseError(problems)
    if exercise.reference is None:
        return suite
    reference = program_for(suite, exercise.reference, {})
    parts = [unrounded.marked(tiny.by_trying(part, reference, sandbox), exercise.reference) for part in suite.parts]
    return replace(suite, parts=tuple(with_repeats(suite, part, reference, sandbox) for part in parts))


def _program(exercise: ExerciseDraft, suite: Suite, drafts: list[PartDraft]) -> Program:
    parts = tuple(replace(draft.part, cases=tuple(each.case for each in draft.cases)) for draft in drafts)
    return program_for(replace(suite, parts=parts), exercise.reference or "", {})


def furnished(part: PartDraft, draft: CaseDraft) -> CaseDraft:
    """With all that the sandbox needs to know about the case."""
    trial, steps = draft.case.trial, draft.case.trial.steps
    stdin = trial.stdin if trial.stdin is not None or part.part.kind != "program" else ""
    trial = replace(
        trial,
        stdin=stdin + "\n" if stdin and not stdin.endswith("\n") else stdin,
        files=part.files | trial.files,
        # Only literal arguments are the case's own: a variable is there to be looked at by a later step.
        watch=part.part.name if part.part.kind == "function" and (len(steps) == 1 or part.part.arguments) else None,
        keep_output=True,
        fresh=part.part.kind == "class",
        room=Trial(()).room,
        contents=(),
    )
    alternatives = tuple(furnished(part, other) for other in draft.alternatives)
    return replace(draft, case=replace(draft.case, trial=trial), alternatives=alternatives)


def _run_all(drafts: list[PartDraft], session: Session, *, fresh: bool) -> list[list[Seen]]:
    """In the order in which a student's file gets them, so that a reference with a memory passes its own suite."""
    runs: list[list[Seen]] = [[] for _ in drafts]
    for hidden in (False, True):
        for draft, seen in zip(drafts, runs, strict=True):
            cases = tuple(case for case in draft.cases if (case.case.kind == "hidden") == hidden)
            seen += run_reference(replace(draft, cases=cases), session, fresh=fresh or draft.part.kind == "program")
    return runs


def run_reference(draft: PartDraft, session: Session, *, fresh: bool = False) -> list[Seen]:
    """A reference that keeps hanging is not waited for: the cases after that stay without an observation."""
    trials = [case.case.trial for case in draft.cases]
    runs: list[Seen] = []
    while len(runs) < len(trials) and sum(seen[-1].stop == "time-limit" for seen in runs) < MAX_HANGS:
        if fresh:
            session.restart()
        runs += session.run(trials[len(runs) : len(runs) + 1 if fresh else None], draft.part.seconds)
    return runs + [()] * (len(trials) - len(runs))


def _load_problems(exercise: ExerciseDraft, loaded: Loaded) -> Iterator[Problem]:
    file = exercise.reference_file or exercise.file
    for fault in loaded.outline.faults:
        yield Problem(file, fault.line, f"the reference is not Python: {fault.message}")
    for draft in exercise.parts if not loaded.outline.faults else ():
        if draft.part.kind != "program" and draft.part.name not in loaded.found:
            yield Problem(exercise.file, draft.line, f"the reference does not define `{draft.part.name}`")
    for incident in loaded.incidents if all(draft.part.kind != "program" for draft in exercise.parts) else ():
        raised = incident.observation.raised
        if raised and {"ImportError", "ModuleNotFoundError"} & {raised.type, *raised.bases}:
            yield Problem(file, incident.first, f"the reference cannot load: {raised.type}: {raised.message}")


def _disagreements(
    exercise: ExerciseDraft, suite: Suite, part: Part, runs: Sequence[Seen], sandbox: Sandbox
) -> Iterator[Problem]:
    ran = [(case, seen) for case, seen in zip(part.cases, runs, strict=True) if seen]
    try:
        mismatches = judge(suite, part, ran, exercise.reference or "", sandbox)
    except CheckerError as error:
        yield error.problem._replace(file=exercise.file.removesuffix("exercise.yaml") + error.problem.file)
        return
    generated = 0
    for (case, seen), mismatch in zip(ran, mismatches, strict=True):
        message = _describe(part, CaseRun(case, seen, mismatch)) if mismatch else _unusable(case, seen)
        generated += bool(message) and case.kind == "generated"
        if message and case.kind == "hidden":
            yield Problem(exercise.file, case.line, "the reference does not pass this hidden case", message)
        elif message and (case.kind == "shown" or generated <= MAX_GENERATED_PROBLEMS):
            yield Problem(exercise.file, case.line, message)


def _unusable(case: Case, seen: Seen) -> str | None:
    call, last = case.trial.steps[-1].source or "the program", case.expected[-1]
    results = [value for value in (last.value, *(piece.value for piece in last.prints or ())) if value]
    is_cut = any('["cut",' in (step.value or "") for step in case.expected)
    if is_cut or any(mark in value for value in results for mark in ('["cut",', '["mark","size"]') if not last.check):
        mend = "look at a piece of it"
        return f"the result of `{call:.200}` is too large or too deep to compare, or contains itself; {mend}"
    objects = (parse(value) for value in results if '["object",' in value and not last.check)
    if opaque := next(filter(None, map(opaque_class, objects)), None):
        mend = "compare what is in it or what it does, with a call or an attribute (in `generate`, through `session`)"
        return (
            f"the result of `{call:.200}` holds an object of type `{opaque}`, and any other would pass for it; {mend}"
        )
    missing = [name for name, text in seen[-1].files.items() if text is None and not seen[-1].raised]
    return f"the reference does not write `{missing[0]}`" if missing else None


def _describe(part: Part, attempt: CaseRun) -> str:
    assert attempt.mismatch
    result, mismatch = case_result(part, attempt), attempt.mismatch
    seen = attempt.observations[min(mismatch.step, len(attempt.observations) - 1)]
    call = f"`{(result.call or '').splitlines()[-1]:.200}`" + (
        f" with input {result.stdin!r:.80}" if result.stdin else ""
    )
    where = f" at its line {seen.line}" if seen.line else ""
    if seen.stop:
        mend = {"time-limit": "; raise `limits.seconds`", "memory-limit": "; raise `limits.memory_mb`"}.get(
            seen.stop, ""
        )
        return f"for {call} the reference is stopped{where} ({seen.stop}){mend or '; mend it or the case'}"
    if seen.raised and not attempt.case.expected[mismatch.step].raises:
        mend = "narrow the strategy" if attempt.case.kind == "generated" else "mend it or the case"
        return f"for {call} the reference raises {result.actual}{where}; {mend}, or list the type under `raises`"
    if mismatch.channel == "arguments":
        return f"for {call} the reference changes or returns its argument, against `arguments: unchanged`"
    if result.checked:
        return f"for {call} the checker rejects the reference: {in_language(mismatch.message, 'en') or result.actual}"
    form = "{:.200}" if mismatch.channel in ("value", "exception", "exit-code") else "{!r:.200}"
    expected, actual = form.format(result.expected or ""), form.format(result.actual or "")
    return f"for {call} the case states {expected}, but the reference gives {actual}; mend one of them"
