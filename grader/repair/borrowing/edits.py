"""Writes the differences between a student's routine and a right one as edits of the student's text."""

import ast
import copy
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from grader.code.nodes import last_line
from grader.code.patch import Patch
from grader.code.source import Source
from grader.repair.borrowing.alignment import Aligner, Alignment, Difference, Renaming, renamings
from grader.repair.borrowing.differences import Swap, kind_of, swaps
from grader.repair.borrowing.donors import VARIABLE, Donor, unmarked
from grader.repair.borrowing.routine import Routine, Statement, flattened, is_compound
from grader.repair.edits.edit import Edit, Kind

MAX_DIFFERENCES = 12
"""With more than this, the right routine takes another approach."""

_LOOSE = (ast.BinOp, ast.BoolOp, ast.Compare, ast.UnaryOp, ast.IfExp, ast.Lambda)
_BINDING = (*_LOOSE, ast.Attribute, ast.Subscript, ast.Starred)


class Transplant(NamedTuple):
    """With all of its edits made, the student's routine does what the right one does."""

    edits: list[Edit]
    """One for each statement that differs."""
    details: list[Edit]
    """Where a statement differs in several places: each of those alone."""
    closeness: float
    """From 0 to 1."""


def transplants(
    source: Source, own: Routine, donor: Donor, names: Renaming, known: Collection[str]
) -> tuple[list[Transplant], int]:
    """One for each good pairing of the variables, and the work that it took.

    `names` gives the student's spelling of the exercise's functions, and `known` all that the student's file defines.
    """
    options = [
        (Aligner(own, donor.routine, pairs), pairs)
        for pairs in ({**names, **pairs} for pairs in renamings(own, donor.routine))
    ]
    least = min(aligner.alignment.cost for aligner, _ in options)
    found = [
        _Writer(source, own, donor, pairs, known).transplant(aligner.alignment)
        for aligner, pairs in options
        if aligner.alignment.cost <= least + 1.5 and len(aligner.alignment.differences) <= MAX_DIFFERENCES
    ]
    return found, sum(aligner.work for aligner, _ in options)


class _Writer:
    def __init__(self, source: Source, own: Routine, donor: Donor, renaming: Renaming, known: Collection[str]) -> None:
        self._source = source
        self._own = own
        self._donor = donor
        self._known = known
        self._renaming = dict(renaming)
        taken = {*known, *own.variables, *(token for statement in own.statements for token in statement.tokens)}
        for variable in sorted(donor.routine.variables - renaming.keys()):
            name = unmarked(variable)
            while name in taken:
                name += "_"
            taken.add(name)
            self._renaming[variable] = name
        self._functions = {
            theirs: ours for theirs, ours in renaming.items() if theirs in donor.outer and theirs != ours
        }

    def transplant(self, alignment: Alignment) -> Transplant:
        edits: list[Edit] = []
        details: list[Edit] = []
        for difference in alignment.differences:
            if difference.own:
                found = list(self._edits(difference))
                edits += found[:1]
                details += found[1:]
        closeness = 1 - alignment.cost / (0.6 * (self._own.size + self._donor.routine.size) + 4)
        return Transplant(edits, details, max(closeness, 0.05))

    def _edits(self, difference: Difference) -> Iterator[Edit]:
        """The edit for the whole difference, then those for its parts. None where the text has no room for it."""
        node, right = difference.own[0].node, difference.right
        match difference.action:
            case "change":
                yield from self._changes(node, right[0])
            case "remove":
                yield from self._edit(
                    node, "superfluous", 0.35, difference.own[0].size, self._removal(difference.own[0])
                )
            case "remove-else":
                size = sum(statement.size for statement in difference.own[0].orelse)
                patch = self._source.replace_lines(_body_end(node) + 1, last_line(node))
                yield from self._edit(difference.own[0].orelse[0].node, "superfluous", 0.35, size, [patch])
            case "wrap":
                kind: Kind = "missing-case" if isinstance(right[0].node, ast.If) else "missing-step"
                yield from self._edit(node, kind, 0.55, len(right[0].tokens), self._wrapping(difference), right)
            case _:
                yield from self._addition(difference)

    def _edit(
        self,
        node: ast.stmt | int,
        kind: Kind,
        most: float,
        size: int,
        patches: Sequence[Patch],
        right: Sequence[Statement] = (),
    ) -> Iterator[Edit]:
        """`most` is the likelihood of the smallest such edit; it falls with the number of tokens."""
        text = "\n".join(patch.text for patch in patches)
        used = {token for statement in flattened(right) for token in statement.tokens}.intersection(
            re.findall(r"\w+", text)
        )
        lacking = sorted(
            name
            for name in used
            if name in self._donor.outer and name not in self._known and name not in self._own.variables
        )
        lines = [self._donor.outer[name] for name in lacking]
        if patches and None not in lines:
            top = [Patch(0, 0, f"{line}\n") for line in dict.fromkeys(lines)]
            likelihood = most / (1 + max(size - 2, 0) / 10) * 0.6 ** len(top)
            line = node if isinstance(node, int) else node.lineno
            yield Edit(self._source.text, (*top, *patches), line, kind, likelihood, borrowed=True)

    def _changes(self, node: ast.stmt, right: Statement) -> Iterator[Edit]:
        found = swaps(node, right.node, self._renaming)
        patches = [self._swapped(swap, right) for swap in found]
        kinds = [kind_of(swap, self._source) for swap in found]
        if found:
            kind = kinds[0] if len(set(kinds)) == 1 else kind_of(Swap(node, ast.Pass(), 0), self._source)
            whole = list(self._edit(found[0].own.lineno, kind, 0.5, sum(swap.size for swap in found), patches, [right]))
            yield from whole
            for swap, kind, patch in zip(found, kinds, patches, strict=True):
                if whole and len(found) > 1:
                    yield from self._edit(swap.own.lineno, kind, 0.35, swap.size, [patch], [right])

    def _swapped(self, swap: Swap, right: Statement) -> Patch:
        source, own = self._source, swap.own
        if isinstance(own, ast.expr):
            text, parent = self._text(swap.right), source.parents[own]
            binds = isinstance(parent, _BINDING) and getattr(parent, "slice", None) is not own
            return source.replace(own, f"({text})" if binds and isinstance(swap.right, _LOOSE) else text)
        if is_compound(own):
            end = max(source.end(inner) for inner in ast.walk(_header(own)) if isinstance(inner, ast.expr))
            return Patch(source.start(own), source.text.index(":", end) + 1, self._lines([right])[0])
        return source.replace(own, f"\n{source.indent(own) or ''}".join(self._lines([right])))

    def _removal(self, statement: Statement) -> list[Patch]:
        source, node = self._source, statement.node
        rest = getattr(node, "orelse", []) if not statement.orelse else []
        if source.is_elif(node):
            return [source.replace_lines(node.lineno, _body_end(node) if rest else last_line(node))]
        if rest and source.is_elif(rest[0]):
            return [Patch(source.start(node), source.start(rest[0]) + len("el"), "")]
        if rest:
            return [source.replace(node.test, "False")] if isinstance(node, ast.If) else []
        if len(source.block(node)) > 1 and source.indent(node) is not None:
            return [source.replace_lines(node.lineno, last_line(node))]
        return [source.replace(node, "pass")]

    def _wrapping(self, difference: Difference) -> list[Patch]:
        source, first, last = self._source, difference.own[0].node, difference.own[-1].node
        if (margin := source.indent(first)) is None or last not in source.block(first):
            return []
        header = self._lines(difference.right)[0]
        return [source.before(first, header), *source.reindent(first, last, margin + source.indent_step)]

    def _addition(self, difference: Difference) -> Iterator[Edit]:
        source, node, right = self._source, difference.own[0].node, difference.right
        lines, first = self._lines(right), right[0].node
        kind: Kind = (
            "missing-case"
            if isinstance(first, ast.If)
            else "missing-return"
            if isinstance(first, ast.Return)
            else "missing-step"
        )
        line, patches = node.lineno, []
        if difference.action == "add-else":
            if not getattr(node, "orelse", None):
                kind, patches = (
                    "missing-case",
                    [source.after(node, "else:", *(source.indent_step + line for line in lines))],
                )
        elif difference.action == "add-after":
            if source.indent(node) is not None or source.is_elif(node):
                line, patches = last_line(node), [source.after(node, *lines)]
        elif source.indent(node) is not None:
            patches = [source.before(node, *lines)]
        elif source.is_elif(node) and isinstance(first, ast.If) and not right[0].orelse:
            patches = [source.before(node, f"el{lines[0]}", *lines[1:])]
        yield from self._edit(line, kind, 0.45, sum(statement.size for statement in right), patches, right)

    def _lines(self, block: Sequence[Statement]) -> list[str]:
        """The donor's statements in the student's names."""
        lines, step = [], self._source.indent_step
        for statement in block:
            if is_compound(statement.node):
                lines.append(self._text(_header(statement.node)).split("\n")[0])
                lines += [step + line for line in self._lines(statement.body)]
                lines += ["else:", *(step + line for line in self._lines(statement.orelse))] if statement.orelse else []
            else:
                lines += self._text(statement.node).split("\n")
        return lines or ["pass"]

    def _text(self, node: ast.AST) -> str:
        text = VARIABLE.sub(lambda found: self._renaming.get(found[0], found[0]), ast.unparse(node))
        for theirs, ours in self._functions.items():
            text = re.sub(rf"\b{theirs}\b", ours, text)
        return text


def _header(node: ast.stmt) -> ast.stmt:
    """A compound statement without its blocks."""
    header = copy.copy(node)
    vars(header).update(body=[], orelse=[])
    return header


def _body_end(node: ast.stmt) -> int:
    return last_line(getattr(node, "body", [node])[-1])
