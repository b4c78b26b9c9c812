"""Where a run of the student's program first departs from a run of its repaired version."""

import ast
import difflib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from grader.code.nodes import spans
from grader.code.source import Source
from grader.diagnose.steps import Executed

MAX_CHANGED = 12
"""The lines of one changed stretch that are paired up."""


@dataclass(frozen=True)
class Divergence:
    index: int
    """Of the student's step that does something else. With `gap`, of the last step that the runs share."""
    lines: tuple[int, ...]
    """The student's lines that can be to blame, the likeliest first."""
    gap: bool = False
    """The repaired version does something next that the student's does not."""


def line_map(own: Source, repaired: Source) -> dict[int, int]:
    """For each line of the repaired source that is not new: the student's line that it is, or that it replaces."""
    old, new = ([line.strip() for line in source.lines] for source in (own, repaired))
    mapping: dict[int, int] = {}
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            mapping.update(zip(range(new_start, new_end), range(start, end), strict=True))
        else:
            mapping.update(_pairs(old, new, range(start, end)[:MAX_CHANGED], range(new_start, new_end)[:MAX_CHANGED]))
    return {theirs + 1: ours + 1 for theirs, ours in mapping.items()}


def _pairs(old: list[str], new: list[str], removed: range, added: range) -> dict[int, int]:
    """In a changed stretch, the lines that are most alike go together, if they are statements of one kind."""
    candidates = [
        (difflib.SequenceMatcher(None, old[ours][:200], new[theirs][:200]).ratio(), theirs, ours)
        for ours in removed
        for theirs in added
        if _opening(old[ours]) == _opening(new[theirs])
    ]
    pairs: dict[int, int] = {}
    for likeness, theirs, ours in sorted(candidates, reverse=True):
        in_order = all((theirs - one) * (ours - other) > 0 for one, other in pairs.items())
        if in_order and (likeness > 0.5 or len(removed) == len(added)):
            pairs[theirs] = ours
    return pairs


def _opening(line: str) -> str:
    word = line.replace("(", " ").replace(":", " ").partition(" ")[0]
    if word in ("if", "elif", "while"):
        return "test"
    return word if word in ("", "for", "else", "return", "def", "pass") else "other"


def divergence(own: Sequence[Executed], repaired: Sequence[Executed], mapping: dict[int, int]) -> Divergence | None:
    """None where the recorded steps do the same. Steps that only one version has count once they have an effect."""
    kept = set(mapping.values())
    ours = theirs = 0
    while ours < len(own) and theirs < len(repaired):
        mine, other = own[ours], repaired[theirs]
        line = mapping.get(other.line)
        if line == mine.line:
            if mine.outcome != other.outcome and (idle := _idle(own, ours)) and (also := _idle(repaired, theirs)):
                ours, theirs = ours + idle, theirs + also
                continue
            if _differ(mine, other):
                return Divergence(ours, _blame(own, ours))
            ours, theirs = ours + 1, theirs + 1
        elif mine.line not in kept and (line is not None or _has_effect(mine, other)):
            if _has_effect(mine, other):
                return Divergence(ours, (mine.line,))
            ours += 1
        elif line is None and not _has_effect(other, mine):
            theirs += 1
        else:
            before = own[max(ours - 1, 0)].line
            return Divergence(max(ours - 1, 0), (_neighbour(mapping, other.line), mine.line, before), gap=True)
    if theirs < len(repaired) and own:
        return Divergence(len(own) - 1, (own[-1].line, _neighbour(mapping, repaired[theirs].line)), gap=True)
    return Divergence(ours, (own[ours].line,)) if ours < len(own) and repaired else None


def _idle(steps: Sequence[Executed], index: int) -> int:
    """For an `if` whose branch only gives variables the values that they had: its number of steps. Else 0."""
    choice = steps[index].statement
    if not isinstance(choice, ast.If):
        return 0
    branch = list(takewhile(lambda step: spans(choice, step.line), steps[index + 1 :]))
    return 1 + len(branch) if all(_is_plain_assignment(step.statement) and not step.changes for step in branch) else 0


def _is_plain_assignment(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign) and all(isinstance(target, ast.Name) for target in statement.targets)


def _differ(mine: Executed, other: Executed) -> bool:
    ours, theirs = mine.row.variables, other.row.variables
    # Running off the end of a function also returns. That it goes on in the other version shows in the next step.
    returns = isinstance(mine.statement, ast.Return) and mine.row.returned != other.row.returned
    changed = {*mine.changes, *other.changes} & ours.keys() & theirs.keys()
    prints = None not in (mine.printed, other.printed) and mine.printed != other.printed
    return returns or prints or mine.outcome != other.outcome or any(ours[name] != theirs[name] for name in changed)


def _has_effect(step: Executed, other: Executed) -> bool:
    """A test that fails has none, nor has a value for a variable that the other version lacks."""
    if step.outcome is not None:
        return step.outcome
    if isinstance(step.statement, ast.Assign):
        return not step.changes.keys().isdisjoint(other.row.variables)
    return not isinstance(step.statement, ast.Pass | ast.Import | ast.ImportFrom)


def _blame(own: Sequence[Executed], index: int) -> tuple[int, ...]:
    """A call that starts with other values is the doing of the line that made it."""
    step = own[index]
    callers = [later.line for later in own[index:] if later.row.depth < step.row.depth] if step.is_call else []
    return (*callers[:1], step.line)


def _neighbour(mapping: dict[int, int], line: int) -> int:
    """The student's line for a line of the repaired source. For a new one, the line above it."""
    return mapping.get(max((known for known in mapping if known <= line), default=0), 1)
