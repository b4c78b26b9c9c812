"""Divides the search over a submission's files, and the budget over their failing parts."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from grader.code.parsing import parse
from grader.code.source import Source
from grader.model.observation import Loaded
from grader.model.result import HINTS, Finding, places
from grader.model.suite import Part, Suite
from grader.model.trial import Program
from grader.repair.hints.budget import Budget
from grader.repair.hints.finding import Hint
from grader.repair.hints.proof import Attempts, Broken, Mender
from grader.repair.hints.reach import runnable
from grader.sandbox import Sandbox

WORK = 900_000
"""For one submission, in the units of `budget`."""
SHARED_WORK = 1_200_000
"""Where several parts fail."""
LEAST_WORK = 60_000
MAX_CHARACTERS = 40_000


def line_hints(
    suite: Suite,
    program: Program,
    loaded: Loaded,
    attempts: Attempts,
    broken: Broken,
    right: Iterable[str],
    sandbox: Sandbox,
) -> Iterator[tuple[str, Hint]]:
    """Each with the name of its part, as soon as it is proved: a hint, or that the part `depends-on` another.

    `right` has the texts of programs that pass.
    """
    # Whatever a hidden case could change about a hint would tell the student something of that case.
    attempts = {name: [a for a in tried if a.case.kind != "hidden"] for name, tried in attempts.items()}
    suite = replace(suite, parts=tuple(map(_without_hidden, suite.parts)))
    failing = [part for part in suite.parts if any(attempt.status == "failed" for attempt in attempts[part.name])]
    programs = tuple(right) if failing else ()
    jobs: list[tuple[Mender, Part]] = []
    for home in dict.fromkeys(_home(part, program) for part in failing):
        own = replace(suite, parts=tuple(part for part in suite.parts if _home(part, program) == home))
        file, outcome = _as_main_file(home, suite, program, sandbox) if home else (program, loaded)
        text = runnable(file.source, outcome, own_tests=False)
        present = [part for part in failing if _home(part, program) == home and _is_present(part, outcome)]
        if present and len(text) <= MAX_CHARACTERS and (tree := parse(text)):
            mender = Mender(own, file, Source(text, tree), outcome, attempts, broken, programs, sandbox)
            jobs += [(mender, part) for part in mender.in_order(present)]
    yield from _within_budget(jobs, program)


def _within_budget(jobs: Sequence[tuple[Mender, Part]], program: Program) -> Iterator[tuple[str, Hint]]:
    left: float = WORK if len(jobs) == 1 else SHARED_WORK
    for index, (mender, part) in enumerate(jobs):
        if left < LEAST_WORK:
            break
        share = max(left / (len(jobs) - index), LEAST_WORK)
        budget = Budget(share)
        for hint in mender.findings(part, budget):
            yield part.name, Hint(_in_file(hint.finding, part.file)) if _home(part, program) else hint
        left -= share - budget.left


def _without_hidden(part: Part) -> Part:
    return replace(part, cases=tuple(case for case in part.cases if case.kind != "hidden"))


def _key(part: Part) -> str:
    return "" if part.kind == "program" else part.name


def _home(part: Part, program: Program) -> str | None:
    return program.homes.get(_key(part))


def _is_present(part: Part, loaded: Loaded) -> bool:
    return not loaded.outline.faults if part.kind == "program" else part.name in loaded.found


def _as_main_file(home: str, suite: Suite, program: Program, sandbox: Sandbox) -> tuple[Program, Loaded]:
    """Only the main file can be edited and metered, so this module changes places with it."""
    modules = program.modules | ({program.name: program.source} if program.name else {})
    source = modules.pop(home)
    homes = {_key(part): _home(part, program) or program.name for part in suite.parts}
    homes = {name: module for name, module in homes.items() if module in modules}
    swapped = replace(program, source=source, name=home, modules=modules, homes=homes)
    with sandbox.open(swapped) as session:
        return swapped, session.loaded


def _in_file(finding: Finding, file: str | None) -> Finding:
    """A finding's `line` is always one of the main file."""
    listed = [place._asdict() | {"also": list(place.also)} for place in places(finding)]
    where = {"file": file, "places": listed} if finding.code in HINTS else {"file": file}
    return replace(finding, line=None, fields={**finding.fields, **where})
