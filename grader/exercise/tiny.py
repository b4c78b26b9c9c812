"""Tells a tiny result, such as the energy of a photon, from rounding noise, such as `sin(pi)`.

The first must be right at its own scale, or 0.0 would pass for it. The second differs between right solutions.
"""

import ast
import math
import re
from collections.abc import Iterable

from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.model.observation import Observation
from grader.model.suite import Case, Comparison, Expected, Part
from grader.model.trial import Program
from grader.sandbox import Sandbox
from grader.verdict.compare.numbers import TINY, is_set

# Where the noise of calculations with everyday numbers lies.
_USUAL_NOISE = (1e-17, 1e-13)
_FLOAT = re.compile(r'\["float","([^"]*)"\]')
_SLOWDOWN = 20
_STABLE = 1e-8
# Errors a thousand times those of rounding. Whole numbers are exact, and may well be used to count.
_DISTURB = """
def _disturbed(value, errors=__import__("random").Random(0)):
    if (isinstance(value, float) and not value.is_integer()) or getattr(value, "dtype", None) == "float64":
        return value * (1 + errors.uniform(-1e-13, 1e-13))
    return value
"""


def by_size(case: Case, of_part: Comparison) -> Case:
    """The best guess where there is no reference to try."""
    low, high = _USUAL_NOISE
    tiny = [abs(number) for number in _floats(case.expected) if _is_tiny(number)]
    return _scaled(case, of_part, not any(low <= size < high for size in tiny)) if tiny else case


def by_trying(part: Part, reference: Program, sandbox: Sandbox) -> Part:
    """Runs the reference once more, with a small error in each calculation. Only noise changes much by that."""
    doubtful = [
        index
        for index, case in enumerate(part.cases)
        if any(map(_is_tiny, _floats(case.expected))) and not is_set(case.comparison or part.comparison)
    ]
    if not doubtful:
        return part
    cases = list(part.cases)
    program = replace(reference, source=_disturbed(reference.source), setup=reference.setup + _DISTURB)
    with sandbox.open(program) as session:
        trials = [_disturbed_case(cases[index]).trial for index in doubtful]
        # It ends early where the errors make the reference hang. The cases after that keep their guess.
        for index, seen in zip(doubtful, session.run(trials, _SLOWDOWN * part.seconds), strict=False):
            if (is_stable := _is_stable(cases[index], seen)) is not None:
                cases[index] = _scaled(cases[index], part.comparison, is_stable)
    return replace(part, cases=tuple(cases))


def _is_stable(case: Case, seen: tuple[Observation, ...]) -> bool | None:
    """None where the disturbed run gave something else altogether."""
    pairs = []
    for expected, step in zip(case.expected, seen, strict=False):
        if before := _floats([expected]):
            if len(before) != len(after := _floats([step])):
                return None
            pairs += [pair for pair in zip(before, after, strict=True) if _is_tiny(pair[0])]
    return all(math.isclose(*pair, rel_tol=_STABLE) for pair in pairs) if pairs else None


def _scaled(case: Case, of_part: Comparison, to_scale: bool) -> Case:
    return replace(case, comparison=replace(case.comparison or of_part, to_scale=to_scale))


def _is_tiny(number: float) -> bool:
    return 0 < abs(number) < TINY


def _floats(steps: Iterable[Expected | Observation]) -> list[float]:
    values = [value for step in steps for value in (step.value, *(piece.value for piece in step.prints or ()))]
    return [float(text) for value in values for text in _FLOAT.findall(value or "")]


def _disturbed_case(case: Case) -> Case:
    steps = tuple(replace(step, source=step.source and _disturbed(step.source)) for step in case.trial.steps)
    return replace(case, trial=replace(case.trial, steps=steps))


def _disturbed(source: str) -> str:
    try:
        return ast.unparse(_Disturber().visit(parse_or_raise(source)))
    except UNREADABLE:
        return source


class _Disturber(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.pattern):
            return node
        node = self.generic_visit(node)
        is_float = isinstance(node, ast.Constant) and isinstance(node.value, float)
        is_constant = isinstance(node, ast.Attribute) and node.attr in ("pi", "tau") and type(node.ctx) is ast.Load
        if isinstance(node, ast.expr) and (is_float or is_constant or isinstance(node, ast.BinOp | ast.Call)):
            return ast.Call(ast.Name("_disturbed", ast.Load()), [node], [])
        return node
