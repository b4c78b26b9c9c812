"""Writes one difference with a right routine as an edit of the student's text."""

import ast
import copy
import re
from collections.abc import Collection, Iterator, Sequence

from grader.code.nodes import Loop, last_line
from grader.code.patch import Patch
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.repair.borrowing.alignment import Difference, Renaming
from grader.repair.borrowing.differences import Swap, kind_of, swaps
from grader.repair.borrowing.donors import Donor, unmarked
from grader.repair.borrowing.routine import VARIABLE, Routine, Statement, flattened, is_compound
from grader.repair.edits.edit import Edit, Kind

_MISSING: dict[type[ast.stmt], Kind] = {ast.If: "missing-case", ast.Return: "missing-return"}
_LOOSE = (ast.BinOp, ast.BoolOp, ast.Compare, ast.UnaryOp, ast.IfExp, ast.Lambda)
_BINDING = (*_LOOSE, ast.Attribute, ast.Subscript, ast.Starred)


class Writer:
    """Writes a donor's code in the student's names and layout."""

    def __init__(self, source: Source, own: Routine, donor: Donor, renaming: Renaming, known: Collection[str]) -> None:
        self._source = source
        self._own = own
        self._donor = donor
        self._known = known
        self._renaming = dict(renaming)
        taken = {*known, *own.variables, *(token for statement in own.statements for token in statement.tokens)}
        self._unpaired = sorted(donor.routine.variables - renaming.keys())
        for variable in self._unpaired:
            name = unmarked(variable)
            while name in taken:
                name += "_"
            taken.add(name)
            self._renaming[variable] = name
        self._functions = {
            theirs: ours for theirs, ours in renaming.items() if theirs in donor.outer and theirs != ours
        }

    def renamed(self, statement: Statement) -> tuple[str, ...]:
        return tuple(self._renaming.get(token, token) for token in statement.tokens)

    def edits(self, difference: Difference) -> Iterator[Edit]:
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
                is_loop = isinstance(right[0].node, Loop)
                kind = "missing-loop" if is_loop else _MISSING.get(type(right[0].node), "missing-step")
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
        words = {word for patch in patches for word in re.findall(r"\w+", patch.text)}
        used = words.intersection(token for statement in flattened(right) for token in statement.tokens)
        lacking = sorted(
            name for name in used & self._donor.outer.keys() - self._own.variables if name not in self._known
        )
        lines = [self._donor.outer[name] for name in lacking]
        if patches and None not in lines:
            top = [Patch(0, 0, f"{line}\n") for line in dict.fromkeys(lines)]
            likelihood = most / (1 + max(size - 2, 0) / 10) * 0.6 ** len(top)
            line = node if isinstance(node, int) else node.lineno
            new = {self._renaming[name] for name in self._unpaired}.intersection(words)
            brings = frozenset(new and new & self._assigned(right))
            edit = Edit(self._source.text, (*top, *patches), line, kind, likelihood, borrowed=True)
            yield edit._replace(needs=frozenset(new - brings), brings=brings)

    def _assigned(self, block: Sequence[Statement]) -> set[str]:
        """In the student's names. `x += 1` needs an `x`, so that does not count."""
        nodes = [each.node for each in flattened(block) if not isinstance(each.node, ast.AugAssign)]
        return {self._renaming.get(name, name) for name in bound_names(map(_header, nodes))}

    def _changes(self, node: ast.stmt, right: Statement) -> Iterator[Edit]:
        found = swaps(node, right.node, self._renaming)
        patches = [self._swapped(swap, right) for swap in found]
        kinds = [kind_of(swap, self._source) for swap in found]
        if found:
            # Several differences are one mistake in the statement as a whole, unless all are in an index, say.
            alike = len(kinds) == 1 or (len(set(kinds)) == 1 and kinds[0] != "name")
            kind = kinds[0] if alike else kind_of(Swap(node, ast.Pass(), 0), self._source)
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
            return Patch(source.start(own), source.text.index(":", end) + 1, self._first_line(right))
        return source.replace(own, f"\n{source.indent(own) or ''}".join(self._lines([right])))

    def _removal(self, statement: Statement) -> list[Patch]:
        source, node = self._source, statement.node
        # Branches that `routine` took for the statements that follow, and that must therefore stay.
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
        header = self._first_line(difference.right[0])
        return [source.before(first, header), *source.reindent(first, last, margin + source.indent_step)]

    def _addition(self, difference: Difference) -> Iterator[Edit]:
        source, node, right = self._source, difference.own[0].node, difference.right
        lines, first = self._lines(right), right[0].node
        kind = _MISSING.get(type(first), "missing-step")
        line, patches = node.lineno, []
        if difference.action == "add-else":
            kind = "missing-case"
            if not getattr(node, "orelse", None):
                patches = [source.after(node, "else:", *(source.indent_step + each for each in lines))]
        elif difference.action == "add-after":
            if source.indent(node) is not None or source.is_elif(node):
                line, patches = last_line(node), [source.after(node, *lines)]
        elif source.indent(node) is not None:
            patches = [source.before(node, *lines)]
        elif source.is_elif(node) and isinstance(first, ast.If) and not right[0].orelse:
            patches = [source.before(node, f"el{lines[0]}", *lines[1:])]
        misplaced = [each for each in self._own.statements if each.tokens == self.renamed(right[0])]
        wanted = sum(self.renamed(each) == self.renamed(right[0]) for each in self._donor.routine.statements)
        if len(misplaced) >= wanted and len(right) == 1 and isinstance(first, ast.Assign | ast.AugAssign | ast.Expr):
            # The student has this very line elsewhere, where the right routine does not: that is the one to point at.
            line, kind = misplaced[0].node.lineno, "placement"
        yield from self._edit(line, kind, 0.45, sum(statement.size for statement in right), patches, right)

    def _lines(self, block: Sequence[Statement]) -> list[str]:
        """The donor's statements in the student's names."""
        lines, step = [], self._source.indent_step
        for statement in block:
            if is_compound(statement.node):
                lines.append(self._first_line(statement))
                lines += [step + line for line in self._lines(statement.body)]
                lines += ["else:", *(step + line for line in self._lines(statement.orelse))] if statement.orelse else []
            else:
                lines += self._text(statement.node).split("\n")
        return lines or ["pass"]

    def _first_line(self, statement: Statement) -> str:
        return self._text(_header(statement.node))

    def _text(self, node: ast.AST) -> str:
        text = VARIABLE.sub(lambda found: self._renaming.get(found[0], found[0]), ast.unparse(node))
        for theirs, ours in self._functions.items():
            text = re.sub(rf"\b{theirs}\b", ours, text)
        return text


def _header(node: ast.stmt) -> ast.stmt:
    """A compound statement without its blocks."""
    if not is_compound(node):
        return node
    header = copy.copy(node)
    vars(header).update(body=[], orelse=[])
    return header


def _body_end(node: ast.stmt) -> int:
    return last_line(getattr(node, "body", [node])[-1])
