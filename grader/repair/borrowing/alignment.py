"""Pairs the variables and statements of a student's routine with those of a right one."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, product
from operator import itemgetter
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
Action = Literal["change", "remove", "add-before", "add-after", "add-else", "remove-else", "wrap"]
Place = tuple[int, int]


class Difference(NamedTuple):
    action: Action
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
    # Where each has one variable, as a short method has, there is no choice to make.
    ranked = sorted(
        (pair for pair in scores if scores[pair] >= LEAST_FIT or len(scores) == 1), key=lambda pair: -scores[pair]
    )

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
        self._renamed = {each: tuple(renaming.get(token, token) for token in each.tokens) for each in right.statements}
        self._pairs: dict[tuple[Statement, Statement], Alignment] = {}
        self.work = 0
        """How many pairs of statements it has looked at."""
        self.alignment = self._blocks(own.body, right.body)

    def _blocks(self, own: Sequence[Statement], right: Sequence[Statement]) -> Alignment:
        removals = [Alignment(1 + GAP * each.size, (Difference("remove", [each]),)) for each in own]
        # best[i, j] turns own[i:] into right[j:]: its cost, its first move, and where that leads. None is an addition.
        best: dict[Place, tuple[float, Alignment | None, Place]] = {}
        end = (len(own), len(right))
        best[end] = 0, None, end
        for i, j in product(range(len(own), -1, -1), range(len(right), -1, -1)):
            moves: list[tuple[float, Alignment | None, Place]] = []
            if i < len(own) and j < len(right):
                moves += [(move.cost + best[to][0], move, to) for move, to in self._pairings(own, i, right[j], j)]
            if j < len(right):
                moves.append((1 + GAP * right[j].size + best[i, j + 1][0], None, (i, j + 1)))
            if i < len(own):
                moves.append((removals[i].cost + best[i + 1, j][0], removals[i], (i + 1, j)))
            if moves:
                best[i, j] = min(moves, key=itemgetter(0))
        self.work += len(best)
        differences: list[Difference] = []
        i, j = 0, 0
        while (i, j) != end:
            _, move, to = best[i, j]
            action: Action = "add-before" if i < len(own) else "add-after"
            differences += move.differences if move else [Difference(action, own[i : i + 1] or own[-1:], [right[j]])]
            i, j = to
        return Alignment(best[0, 0][0], tuple(differences))

    def _pairings(
        self, own: Sequence[Statement], i: int, right: Statement, j: int
    ) -> Iterator[tuple[Alignment, Place]]:
        """The right statement as the partner of own[i], or as a missing `if` or loop around it."""
        if _comparable(own[i].node, right.node):
            if (own[i], right) not in self._pairs:
                self._pairs[own[i], right] = self._pair(own[i], right)
            yield self._pairs[own[i], right], (i + 1, j + 1)
        if right.body and not right.orelse and _unlikeness(own[i].tokens, self._renamed[right.body[0]]) <= 0.5:
            for end in sorted({i + 1, min(i + len(right.body), len(own))}):
                wrap = Alignment(2 + GAP * len(right.tokens), (Difference("wrap", own[i:end], [right]),))
                yield wrap.then(self._blocks(own[i:end], right.body)), (end, j + 1)

    def _pair(self, own: Statement, right: Statement) -> Alignment:
        found = Alignment(0)
        if own.tokens != self._renamed[right]:
            cost = 1 + _unlikeness(own.tokens, self._renamed[right]) * (len(own.tokens) + len(right.tokens)) * GAP
            found = Alignment(cost, (Difference("change", [own], [right]),))
        if own.body or right.body:
            found = found.then(self._blocks(own.body, right.body))
        if own.orelse and right.orelse:
            return found.then(self._blocks(own.orelse, right.orelse))
        if extra := own.orelse or right.orelse:
            difference = Difference("remove-else" if own.orelse else "add-else", [own], right.orelse)
            return found.then(Alignment(1 + GAP * sum(statement.size for statement in extra), (difference,)))
        return found


# Right programs share many statements, and so do the versions of one file.
@lru_cache(maxsize=8192)
def _unlikeness(own: tuple[str, ...], right: tuple[str, ...]) -> float:
    return 1 - likeness(_pieces(own), _pieces(right))


@lru_cache(maxsize=1024)
def _pieces(tokens: tuple[str, ...]) -> Bag:
    return bag([*tokens, *pairwise(tokens)])


def _comparable(own: ast.stmt, right: ast.stmt) -> bool:
    if is_compound(own) or is_compound(right):
        return type(own) is type(right) or (isinstance(own, Loop) and isinstance(right, Loop))
    return True
