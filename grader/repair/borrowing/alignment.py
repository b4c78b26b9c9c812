"""Pairs the variables and statements of a student's routine with those of a right one."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from grader.code.nodes import Loop
from grader.repair.borrowing.routine import Bag, Routine, Statement, bag, is_compound, likeness

GAP = 0.6
"""What a token costs in a statement that has no partner. A token that differs from its partner's costs about 1."""
MAX_RENAMINGS = 3
LEAST_FIT = 0.12
"""Variables whose uses have less in common than this are not each other's counterpart."""

Renaming = Mapping[str, str]
"""From the donor's names to the student's."""


class Difference(NamedTuple):
    action: Literal["change", "remove", "add-before", "add-after", "add-else", "remove-else", "wrap"]
    own: Sequence[Statement]
    """The student's statements that it concerns, or the one beside which something is added."""
    right: Sequence[Statement] = ()


class Alignment(NamedTuple):
    cost: float
    differences: tuple[Difference, ...] = ()

    def then(self, other: "Alignment") -> "Alignment":
        return Alignment(self.cost + other.cost, self.differences + other.differences)


def renamings(own: Routine, right: Routine) -> list[Renaming]:
    """Parameters pair by position, other variables by how they are used. The best pairing, then near ones."""
    fixed = dict(zip(right.parameters, own.parameters, strict=False))
    scores = {
        (theirs, ours): likeness(their_roles, our_roles)
        for theirs, their_roles in right.roles.items()
        for ours, our_roles in own.roles.items()
        if theirs not in fixed and ours not in own.parameters
    }
    ranked = sorted((pair for pair in scores if scores[pair] >= LEAST_FIT), key=lambda pair: -scores[pair])

    def greedy(barred: tuple[str, str] | None) -> dict[str, str]:
        pairs: dict[str, str] = {}
        for theirs, ours in ranked:
            if (theirs, ours) != barred and theirs not in pairs and ours not in pairs.values():
                pairs[theirs] = ours
        return pairs

    def fit(pairs: dict[str, str]) -> float:
        return sum(scores[pair] for pair in pairs.items())

    best = greedy(None)
    options = {frozenset(pairs.items()): pairs for pairs in (best, *map(greedy, list(best.items())[-8:]))}
    ordered = sorted(options.values(), key=lambda pairs: -fit(pairs))[:MAX_RENAMINGS]
    return [fixed | pairs for pairs in ordered if fit(pairs) >= fit(ordered[0]) - 0.2]


class Aligner:
    """The cheapest way to turn one routine into the other: an edit distance over blocks, and within their blocks."""

    def __init__(self, own: Routine, right: Routine, renaming: Renaming) -> None:
        self._tokens = {statement: statement.tokens for statement in own.statements}
        for statement in right.statements:
            self._tokens[statement] = tuple(renaming.get(token, token) for token in statement.tokens)
        self._bags: dict[Statement, Bag] = {}
        self._pairs: dict[tuple[Statement, Statement], Alignment | None] = {}
        self.work = 0
        """How many pairs of statements it has looked at."""
        self.alignment = self._blocks(own.body, right.body)

    def _blocks(self, own: Sequence[Statement], right: Sequence[Statement], wraps: bool = True) -> Alignment:
        # best[i, j] turns own[i:] into right[j:].
        best = {(len(own), len(right)): Alignment(0)}
        for i in range(len(own), -1, -1):
            for j in range(len(right), -1, -1):
                if (i, j) not in best:
                    self.work += 1
                    moves = self._moves(own, right, i, j, wraps)
                    step, rest = min(moves, key=lambda move: move[0].cost + best[move[1]].cost)
                    best[i, j] = step.then(best[rest])
        return best[0, 0]

    def _moves(
        self, own: Sequence[Statement], right: Sequence[Statement], i: int, j: int, wraps: bool
    ) -> Iterator[tuple[Alignment, tuple[int, int]]]:
        if i < len(own) and j < len(right):
            if paired := self._paired(own[i], right[j]):
                yield paired, (i + 1, j + 1)
            if wraps and right[j].body and not right[j].orelse:
                for end in sorted({i + 1, min(i + len(right[j].body), len(own))}):
                    inside = self._blocks(own[i:end], right[j].body, wraps=False)
                    wrap = Difference("wrap", own[i:end], [right[j]])
                    yield Alignment(2 + GAP * len(right[j].tokens), (wrap,)).then(inside), (end, j + 1)
        if j < len(right):
            added = Difference("add-before" if i < len(own) else "add-after", own[i : i + 1] or own[-1:], [right[j]])
            yield Alignment(1 + GAP * right[j].size, (added,)), (i, j + 1)
        if i < len(own):
            yield Alignment(1 + GAP * own[i].size, (Difference("remove", [own[i]]),)), (i + 1, j)

    def _paired(self, own: Statement, right: Statement) -> Alignment | None:
        if (own, right) not in self._pairs:
            self._pairs[own, right] = self._pair(own, right) if _comparable(own.node, right.node) else None
        return self._pairs[own, right]

    def _pair(self, own: Statement, right: Statement) -> Alignment:
        found = Alignment(0)
        if self._tokens[own] != self._tokens[right]:
            unlike = 1 - likeness(self._bag(own), self._bag(right))
            cost = 1 + unlike * (len(own.tokens) + len(right.tokens)) * GAP
            found = Alignment(cost, (Difference("change", [own], [right]),))
        if own.body or right.body:
            found = found.then(self._blocks(own.body, right.body))
        if own.orelse and right.orelse:
            return found.then(self._blocks(own.orelse, right.orelse))
        if extra := own.orelse or right.orelse:
            difference = Difference("remove-else" if own.orelse else "add-else", [own], right.orelse)
            return found.then(Alignment(1 + GAP * sum(statement.size for statement in extra), (difference,)))
        return found

    def _bag(self, statement: Statement) -> Bag:
        if statement not in self._bags:
            tokens = self._tokens[statement]
            self._bags[statement] = bag([*tokens, *pairwise(tokens)])
        return self._bags[statement]


def _comparable(own: ast.stmt, right: ast.stmt) -> bool:
    if is_compound(own) or is_compound(right):
        return type(own) is type(right) or (isinstance(own, Loop) and isinstance(right, Loop))
    return True
