"""Tells a printed `98.6` that was rounded from one that only happened to come out short.

Another right order of calculation gives `98.60000000000001` for the second. For the first, that is a missing `round`.
"""

import re

from msgspec.structs import replace

from grader.model.suite import Case, Part

_FLOAT = re.compile(r"\d\.\d")
# Also a format such as `.2f`, `{x:.3}` or `%g`. A match that rounds nothing only keeps the comparison strict.
_ROUNDS = re.compile(r"round|Decimal|Fraction|\.(?:\d+|\*|\{\w*\})[efg%]|:\d*\.\d+\}|[:%][efg]\b", re.IGNORECASE)


def marked(part: Part, reference: str) -> Part:
    if _ROUNDS.search(reference) or not any(map(_prints_a_float, part.cases)):
        return part
    cases = (
        replace(case, comparison=case.comparison and replace(case.comparison, unrounded=True)) for case in part.cases
    )
    return replace(part, comparison=replace(part.comparison, unrounded=True), cases=tuple(cases))


def _prints_a_float(case: Case) -> bool:
    return any(_FLOAT.search(text or "") for step in case.expected for text in (step.output, *step.files.values()))
