"""The kind of input on which it goes wrong, where passing and failing cases split clearly along it."""

from collections.abc import Iterator
from itertools import permutations

from grader.diagnose import trees
from grader.diagnose.evidence import Evidence
from grader.diagnose.rule import found
from grader.model import values
from grader.model.result import Finding
from grader.model.values import Tree

Trait = tuple[str, int, int]
"""A cause, and the one or two arguments that it is about."""


CHANCE = 0.01
"""How unlikely it must be that all failures share the trait by luck."""


def _traits(arguments: list[Tree]) -> Iterator[Trait]:
    """The plainest first."""
    arguments = arguments[:5]
    for index, tree in enumerate(arguments):
        length, number, items = trees.length(tree), values.number(tree), trees.items(tree)
        holds = {
            "empty": length == 0,
            "single": length == 1,
            "zero": number == 0,
            "one": number == 1,
            "negative": number is not None and number < 0,
            "tuple": trees.kind(tree) == "tuple",
            "list": trees.kind(tree) == "list",
            "string": type(tree) is str,
            "repeats": bool(items) and len(set(trees.keys(items or []))) != length,
            "all-negative": bool(items) and all(type(item) is int and item < 0 for item in items or []),
            "capitals": type(tree) is str and tree != tree.lower(),
        }
        yield from ((cause, index, index) for cause, true in holds.items() if true)
    for (one, first), (other, second) in permutations(enumerate(arguments), 2):
        items = trees.items(second)
        if one < other and first != trees.UNKNOWN and trees.key(first) == trees.key(second):
            yield "equal", one, other
        if type(first) is int and (length := trees.length(second)):
            holds = {"equals-length": first == length, "beyond-length": first > length}
            yield from ((cause, one, other) for cause, true in holds.items() if true)
        if type(first) in (int, str) and items:
            fields = [field for item in items for field in trees.items(item) or [item]]
            if any(type(field) is type(first) for field in fields) and first not in fields:
                yield "absent", one, other
        if type(first) is int and items and all(type(item) is int for item in items):
            holds = {
                "above": first > max(items),
                "below": first < min(items),
                "equals-last": first == items[-1],
                "equals-first": first == items[0],
                "among": first in items,
            }
            yield from ((cause, one, other) for cause, true in holds.items() if true)


def edge_case(evidence: Evidence) -> Finding | None:
    failing = evidence.alike
    # Beside an exception or the like, it is only news if nothing else is wrong.
    only = len(failing) == sum(run.mismatch is not None for run in evidence.runs)
    if evidence.symptom == "arguments" or (evidence.symptom != "value" and not only):
        return None
    shared = list(_traits(evidence.example.arguments))
    for run in failing:
        if not shared:
            return None
        traits = set(_traits(run.arguments))
        shared = [trait for trait in shared if trait in traits]
    passing = [set(_traits(run.arguments)) for run in evidence.runs if not run.mismatch] if shared else []
    if len(passing) < 2:
        return None
    trait = min(shared, key=lambda trait: sum(trait in traits for traits in passing))
    spared = sum(trait in traits for traits in passing)
    share = (len(failing) + spared) / (len(failing) + len(passing))
    cause, one, other = trait
    beyond_chance = share ** len(failing) < CHANCE and share <= 0.6 and spared <= 3 * len(failing)
    if not beyond_chance and not (cause == "empty" and not spared):
        return None
    names = evidence.parameter(one), evidence.parameter(other)
    return found("edge-case", cause, parameter=names[0], other=names[1], only=only) if all(names) else None
