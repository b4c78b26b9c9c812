"""The normal form of a program: a small language in which the usual disguises make no difference."""

from msgspec import Struct


class Binding(Struct, eq=False):
    reads: int = 0
    writes: int = 0
    value: "Term | None" = None
    """What stands in its place, if it merely names a value."""
    walks: "tuple[Term, Term] | None" = None
    """For an index: the sequence that it walks, and the element that it points at."""
    role: int = 0
    """A hash of how it got its first value, which tells variables apart without their names."""
    last_use: int = 0


class Term(Struct, eq=False):
    label: str
    line: int
    parts: "tuple[Term, ...]" = ()
    variable: Binding | None = None


class Clause(Struct, eq=False):
    term: Term
    body: "list[Clause]" = []
    """Of a loop or a definition; of a branch, where its test holds."""
    otherwise: "list[Clause]" = []


VARIABLE, NOT, AND, STRING, FORMAT = "variable", "not", "and", "string", "format"
UNORDERED = frozenset({AND, "Eq", "Add", "Mult", "BitAnd", "BitOr", "Set"})
"""The order of their parts does not count."""


def negated(test: Term) -> Term:
    return test.parts[0] if test.label == NOT else Term(NOT, test.line, (test,))


def both(line: int, tests: list[Term]) -> Term:
    parts = tuple(part for test in tests for part in (test.parts if test.label == AND else (test,)))
    return parts[0] if len(parts) == 1 else Term(AND, line, parts)


def is_same(one: Term, other: Term) -> bool:
    if one is other:
        return True
    alike = one.label == other.label and one.variable is other.variable and len(one.parts) == len(other.parts)
    return alike and all(map(is_same, one.parts, other.parts))


def unwrapped(sequence: Term) -> Term:
    """A loop does the same over `list(x)` or `x[:]` as over `x`."""
    while (sequence.label in ("list()", "tuple()", "iter()") and len(sequence.parts) == 1) or (
        sequence.label == "Subscript" and [part.label for part in sequence.parts[1].parts] == [""] * 3
    ):
        sequence = sequence.parts[0]
    return sequence
