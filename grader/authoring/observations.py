"""What validate and audit share: the reference's runs, made-up runs, and both in a few words."""

from collections.abc import Iterator, Sequence

from grader.model.case_run import CaseRun
from grader.model.observation import Observation, Raised
from grader.model.suite import Case, Expected, Part
from grader.model.trial import Trial
from grader.model.values import NONE
from grader.sandbox.session import Session
from grader.verdict.results import case_result

Seen = tuple[Observation, ...]

MAX_HANGS = 3
MAX_QUOTED = 120


def observe(session: Session, trials: Sequence[Trial], seconds: float, *, fresh: bool = False) -> Iterator[Seen]:
    """One for each trial, up to where the code has hung a few times. `fresh`: each in a process of its own."""
    done = hangs = 0
    while done < len(trials) and hangs < MAX_HANGS:
        if fresh:
            session.restart()
        for seen in session.run(trials[done : done + 1] if fresh else trials[done:], seconds):
            done += 1
            hangs += seen[-1].stop == "time-limit"
            yield seen


def as_observed(expected: Expected) -> Observation:
    """A step that does just what is expected."""
    error = expected.raises
    return Observation(
        value=None if error else expected.value or NONE,
        output=expected.output or expected.session or "",
        errors=expected.errors or "",
        raised=Raised(error.type, error.message or "", deliberate=True) if error else None,
        exit_code=expected.exit_code,
        changes=expected.changes,
        files=dict(expected.files),
        binary=expected.binary,
        prints=expected.prints or (),
    )


def brief(text: str) -> str:
    return text if len(text) <= MAX_QUOTED else text[:MAX_QUOTED] + "…"


def call_of(case: Case, step: int = -1) -> str:
    """The step, as a message names it."""
    trial = case.trial
    source, argv = trial.steps[step].source, trial.steps[step].argv
    call = (
        f"`{brief(source)}`" if source else "the program" + (f" with arguments {brief(str(list(argv)))}" * bool(argv))
    )
    return call + (f" with input {brief(repr(trial.stdin))}" if trial.stdin else "")


def sides(part: Part, attempt: CaseRun) -> tuple[str, str]:
    """What a failed case expects, and what it got."""
    result = case_result(part, attempt)

    def worded(text: str | None) -> str:
        match result.channel:
            case "output" | "errors" | "session":
                return repr(text or "")
            case "file":
                return f"no file {result.file}" if text is None else f"{text!r} in {result.file}"
            case "exit-code":
                return f"exit code {text}"
            case "arguments":
                return f"{text} as its argument afterwards"
        return text or "None"

    expected, actual = worded(result.expected), worded(result.actual)
    if result.stop or result.raised:
        actual = f"no result ({result.stop})" if result.stop else result.actual or ""
    elif result.channel == "arguments" and part.arguments == "unchanged":
        expected, actual = "an unchanged argument", "one that is changed or returned"
    return brief(expected), brief(actual)
