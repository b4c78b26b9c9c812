"""Small pieces of a program's normal form, as hashes. No piece says where it stands, so moving code changes few."""

from grader.similarity.terms import AND, NOT, UNORDERED, Clause, Term

Hashes = tuple[int, int, int, int, int]
"""Of a term: to a depth of zero, one and two; as a whole; and as a whole with each variable's role."""

_MOST_PARTS = 6
"""Of a long list or call. A table of data is one choice, and must not weigh as a hundred."""


class Fragments:
    def __init__(self, statements: list[Clause]) -> None:
        self.hashes: list[int] = []
        self.lines: list[int] = []
        self._block(statements, 0, 0)

    def _add(self, line: int, *hashes: int) -> None:
        self.hashes += hashes
        self.lines += [line] * len(hashes)

    def _block(self, statements: list[Clause], around: int, loop: int) -> None:
        before_near = before_whole = 0
        for statement in statements:
            term = statement.term
            if term.label in ("=", "for"):
                self._give_role(term)
            _, near, deep, whole, typed = self._term(term)
            self._add(term.line, hash((around, near)), hash((around, typed, 1)), hash((loop, deep, 2)))
            if before_near and not term.label.startswith("def"):
                self._add(term.line, hash((before_near, near, 3)), hash((before_whole, whole, 4)))
            before_near, before_whole = near, whole
            if term.label == "if":
                self._block(statement.body, whole, loop)
                self._block(statement.otherwise, ~whole, loop)
            elif statement.body:
                self._block(statement.body, whole, deep)

    def _give_role(self, term: Term) -> None:
        target, value = term.parts
        for place, part in enumerate(target.parts if target.label == "Tuple" else (target,)):
            if part.variable and not part.variable.role:
                source = value.variable.role if value.variable else 0
                part.variable.role = hash((term.label, place, value.label, source))

    def _term(self, term: Term) -> Hashes:
        label = term.label
        own = hash(label)
        if not term.parts:
            return own, own, own, own, term.variable.role if term.variable else own
        parts = term.parts if label == AND else term.parts[:_MOST_PARTS]
        inner = list(map(self._term, parts))
        unordered = label in UNORDERED
        columns = zip((own,) * 5, *(sorted(inner) if unordered else inner))  # noqa: B905 (a keyword costs a tenth)
        near, deep, deeper, whole, typed = map(hash, columns)
        if label == NOT:
            return own, near, deep, whole, typed
        found = [near, deep, typed] if deeper == whole else [near, deep, whole, typed]
        for place, part in enumerate(parts):
            if variable := part.variable:
                # What happens to one variable, step after step, survives new names and most rewriting.
                use = hash((near, 0 if unordered else place))
                found += (hash((variable.role, use)), hash((variable.last_use, use, 5)))
                variable.last_use = use
            elif part.parts and len(parts) > 1:
                found.append(hash((label, inner[place][2], 6)))
        self.hashes += found
        self.lines += [term.line] * len(found)
        return own, near, deep, whole, typed
