"""How much a teacher would like a repair that passes.

A good repair keeps the student's approach. A bad one puts another solution in its place, switches code off, makes up
for a mistake further on, or answers one input apart.
"""

import ast
import keyword
import re
from collections import Counter
from collections.abc import Iterable

from grader.code.nodes import Loop, is_text, last_line, parameters
from grader.code.scopes import bound_names, names_read
from grader.code.source import Source
from grader.repair.hints.probes import Probes
from grader.repair.hints.screen import Screen
from grader.repair.hints.version import Change, Version

LEAST_KEPT = 0.4
"""The share of the student's words, in the functions that change, that must stay and still run."""
MAX_SHARE_BORROWED = 0.5
MAX_LINES = 4
MAX_SHARE_OF_LINES = 0.4
"""A repair that borrows may change that many lines, or this share of the file."""

_WORD = re.compile(r"""#.*|("[^"\n]*"|'[^'\n]*'|\w+|[-+*/%<>!=]=|[-+*/%<>]+)""")
_CANCELLING = ("off-by-one", "direction", "bound", "condition")


class Assessor:
    def __init__(self, start: Version, screen: Screen, probes: Probes) -> None:
        self._start = start
        self._source = Source.read(start.text)
        self._screen = screen
        self._probes = probes
        self._gutting: list[set[tuple[int, str]]] = []
        """The slots of repairs that proved to do the work in the student's place."""
        texts = {
            line for node in self._source.nodes if isinstance(node, ast.Expr) and is_text(node) for line in _lines(node)
        }
        self._words = {
            line: words
            for line, text in enumerate(self._source.lines, 1)
            if line not in texts and not text.lstrip().startswith("def ") and (words := _words(text))
        }

    def is_hopeless(self, version: Version) -> bool:
        """Too large, or built on a repair that was turned down. It costs no run to know."""
        written = _written(version)
        most = max(MAX_LINES, MAX_SHARE_OF_LINES * len(self._words))
        too_large = any(change.borrowed for change in version.changes) and _changed_lines(version) > most
        return too_large or any(bad <= written for bad in self._gutting)

    def merit(self, repair: Version) -> float:
        """At most its likelihood; 0 for a repair that should not become a hint."""
        source = Source.read(repair.text)
        covered = self._screen.run([repair.text], [*self._probes.all, *self._probes.checks[:10]], cover=True)[0]
        ran = {line for outcome in covered for line in outcome.covered}
        scope = self._scope(repair)
        unused = {
            line
            for node in source.nodes
            if isinstance(node, ast.stmt) and ran.isdisjoint(_lines(node))
            for line in _lines(node)
        }
        unused |= self._idle_loops(repair, source, scope, ran)
        kept = self._kept(repair, scope, unused)
        if (
            self._rewrites(repair, scope)
            or self._guts(repair, source, scope, unused)
            or (kept < LEAST_KEPT and any(c.borrowed for c in repair.changes))
        ):
            self._gutting.append(_written(repair))
            return 0
        merit = repair.likelihood * (0.5 + 0.5 * kept) * 0.35 ** max(_changed_lines(repair) - 3, 0)
        merit *= 0.6 ** len(_lost_variables(repair))
        # To go round a function of the student's own hides a mistake that is in that function.
        merit *= 0.05 ** len(
            (names_read(self._source.tree) - names_read(source.tree)) & self._source.definitions.keys()
        )
        for change in repair.changes:
            merit *= _manner(change, repair, source, ran)
        return merit

    def _scope(self, repair: Version) -> set[int]:
        """The lines, in the start's text, of the functions that the repair changes."""
        slots = self._start.slot_of_line
        lines = [slots.index(2 * change.line - 1) for change in repair.changes if 2 * change.line - 1 in slots]
        scopes = [self._source.function_at(line) for line in lines]
        inside = {line for function in self._source.functions for line in _lines(function)}
        return {line for scope in scopes for line in (_lines(scope) if scope else self._words.keys() - inside)}

    def _idle_loops(self, repair: Version, source: Source, scope: set[int], ran: set[int]) -> set[int]:
        """The lines of loops that the repair passes just as well without."""
        slots = {self._start.slot_of_line[line] for line in scope}
        loops = [
            n
            for n in source.nodes
            if isinstance(n, Loop) and n.lineno in ran and repair.slot_of_line[n.lineno] in slots
        ][:6]
        idle: set[int] = set()
        for loop in loops:
            patch = source.replace(loop.iter, "()") if isinstance(loop, ast.For) else source.replace(loop.test, "False")
            text = repair.text[: patch.start] + patch.text + repair.text[patch.end :]
            (outcomes,) = self._screen.run([text], self._probes.all)
            if all(outcome.passed for outcome in outcomes) and self._probes.failing_check(text) is None:
                idle.update(range(loop.lineno, last_line(loop.body[-1]) + 1))
        return idle

    def _guts(self, repair: Version, source: Source, scope: set[int], unused: set[int]) -> bool:
        """Whether the student's loops, which are the heart of a function, have all gone or become needless."""
        own = {
            self._start.slot_of_line[n.lineno] for n in self._source.nodes if isinstance(n, Loop) and n.lineno in scope
        }
        working = {
            repair.slot_of_line[n.lineno] for n in source.nodes if isinstance(n, Loop) and n.lineno not in unused
        }
        return bool(own) and own.isdisjoint(working) and not all(change.kind == "branch" for change in repair.changes)

    def _rewrites(self, repair: Version, scope: set[int]) -> bool:
        """Whether most of the lines are swapped for a right program's, each of which may look like a small change."""
        swapped = sum(change.borrowed for change in repair.changes)
        return swapped > 2 and swapped > MAX_SHARE_BORROWED * len(scope & self._words.keys())

    def _kept(self, repair: Version, scope: set[int], unused: set[int]) -> float:
        dead = {repair.slot_of_line[line] for line in unused}
        total = kept = 0
        for line in scope & self._words.keys():
            words, slot = self._words[line], self._start.slot_of_line[line]
            total += words.total()
            kept += 0 if slot in dead else (words & _words(repair.slots[slot])).total()
        return kept / total if total else 0


def _manner(change: Change, repair: Version, source: Source, ran: set[int]) -> float:
    """A factor for a change that works in a way that a teacher would not advise."""
    touched = [n for n in source.nodes if isinstance(n, ast.stmt) and repair.slot_of_line[n.lineno] in change.slots]
    factor = 1.0
    for node in touched:
        slot = repair.slot_of_line[node.lineno]
        if isinstance(node, ast.If) and not repair.base[slot]:
            factor *= _special_case(node, source)
        elif isinstance(node, ast.If) and change.kind not in ("superfluous", "indentation"):
            # An edit that only keeps a branch from running hides that the branch should go.
            factor *= 0.15 if ran.isdisjoint(range(node.body[0].lineno, last_line(node.body[-1]) + 1)) else 1
        elif isinstance(node, ast.Assign) and change.borrowed and bound_names([node]) - names_read(source.tree):
            factor *= 0.1  # A value that nothing reads only takes the place of the line that was there.
        elif (
            isinstance(node, ast.Return)
            and change.kind in _CANCELLING
            and node is source.scope_at(node.lineno).body[-1]
        ):
            # To adjust the answer at the very end often makes up for a mistake in how it was worked out.
            factor *= 0.55 if len(repair.slots[slot]) > len(repair.base[slot]) else 1
    return factor


def _special_case(added: ast.If, source: Source) -> float:
    if not isinstance(added.body[-1], ast.Return):
        return 1
    function = source.function_at(added.lineno)
    match added.test:
        case ast.Compare(ast.Name(name), [ast.Eq()], [value]) if function and name in parameters(function):
            if isinstance(value, ast.List | ast.Tuple) and value.elts:
                return 0
            if isinstance(value, ast.Constant) and value.value not in (0, 1, "", None):
                return 0.1
    return 0.4


def _changed_lines(version: Version) -> int:
    """A line that is only indented otherwise does not count."""
    count = 0
    for index in {index for change in version.changes for index in change.slots}:
        old, new = (Counter(map(str.strip, slots[index].splitlines())) for slots in (version.base, version.slots))
        count += max((old - new).total(), (new - old).total())
    return count


def _written(version: Version) -> set[tuple[int, str]]:
    return {(index, version.slots[index]) for change in version.changes for index in change.slots}


def _words(text: str) -> Counter[str]:
    return Counter(word for word in _WORD.findall(text) if word and not (keyword.iskeyword(word) and word.islower()))


def _lines(node: ast.stmt) -> Iterable[int]:
    return range(node.lineno, last_line(node) + 1)


def _lost_variables(version: Version) -> set[str]:
    """Those that the student's code reads and this version does not."""
    return _variables_read("".join(version.base)) - _variables_read(version.text)


def _variables_read(text: str) -> set[str]:
    source = Source.read(text)
    given = {node.arg for node in source.nodes if isinstance(node, ast.arg)}
    assigned = {node.id for node in source.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return names_read(source.tree) & (given | assigned)
