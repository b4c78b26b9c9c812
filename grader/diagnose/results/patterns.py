"""What all the results of a function have in common: they never change, repeat the input, or err one way."""

from grader.diagnose import trees
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.results.returns import return_line
from grader.diagnose.rule import found
from grader.model.result import Finding
from grader.model.values import Tree


def _returned(evidence: Evidence) -> list[tuple[Tree, Tree, list[Tree]]]:
    """Actual, wanted and the arguments of every single call that gave a value."""
    return [(run.actual, run.wanted, run.arguments) for run in evidence.runs if run.seen.value and run.arguments]


def constant_result(evidence: Evidence) -> Finding | None:
    results = _returned(evidence)
    if len(results) < 4 or len(evidence.alike) < 2 or len({trees.key(wanted) for _, wanted, _ in results}) < 2:
        return None
    if len({trees.key(actual) for actual, _, _ in results}) > 1 or evidence.example.actual == trees.UNKNOWN:
        return None
    return found("constant-result", "default", return_line(evidence), value=trees.show(evidence.example.actual))


def returns_input(evidence: Evidence) -> Finding | None:
    results = _returned(evidence)
    for index in range(len(evidence.example.arguments) if len(evidence.alike) > 1 else 0):
        same = all(trees.keys(arguments[index : index + 1]) == [trees.key(actual)] for actual, _, arguments in results)
        changed = any(run.seen.changes for run in evidence.runs)
        if same and not changed and (parameter := evidence.parameter(index)):
            return found("returns-input", "default", return_line(evidence), parameter=parameter)
    return None


def opposite(evidence: Evidence) -> Finding | None:
    results = _returned(evidence)
    flipped = all(type(wanted) is bool and actual is (not wanted) for actual, wanted, _ in results)
    if flipped and len(results) > 2 and len({wanted for _, wanted, _ in results}) == 2:
        return found("opposite", "default", return_line(evidence))
    return None


def one_sided(evidence: Evidence) -> Finding | None:
    """A yes-or-no function that errs in one direction only."""
    said = evidence.example.actual
    if len(evidence.alike) < 3 or type(said) is not bool:
        return None
    if not all(run.actual is said and run.wanted is (not said) for run in evidence.alike):
        return None
    return found("one-sided", "lenient" if said else "strict", return_line(evidence))


RULES: tuple[Rule, ...] = (
    constant_result,
    returns_input,
    opposite,
    one_sided,
)
