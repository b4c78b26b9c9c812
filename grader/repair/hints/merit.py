"""How much a teacher would like a repair that passes.

A good repair keeps the student's approach. One that puts another solution in its place guts the function, and is
turned down. Lines are named by their slot here (see `version`), which is the same before and after a repair.
"""

import ast
import keyword
import re
from collections import Counter
from collections.abc import Collection
from functools import cached_property

from grader.code.nodes import Loop, each, is_text, last_line
from grader.code.patch import Patch, patched
from grader.code.source import Source
from grader.repair.hints.manner import manner
from grader.repair.hints.probes import Probes
from grader.repair.hints.version import Version

# The limits for a repair that borrows. Shares are of the functions that it changes.
LEAST_WORDS_KEPT = 0.4
MOST_WORDS_ADDED = 0.7
FREE_WORDS = 12
"""So many may be added to a function of any size."""
MOST_LINES_SWAPPED = 0.5
MAX_LINES = 4
MAX_SHARE_OF_FILE = 0.4
"""It may change MAX_LINES lines, or this share of the file's."""

FEW_LINES = 3
"""Each line beyond these counts heavily against a repair."""
MAX_LOOPS_TRIED = 6
MAX_BYPASSED = 3
"""The lines that a repair may keep from ever running again."""

_WORD = re.compile(r"""#.*|("[^"\n]*"|'[^'\n]*'|\w+|[-+*/%<>!=]=|[-+*/%<>]+)""")


class Assessor:
    def __init__(self, start: Version, probes: Probes, forbidden: Collection[str], parts: Collection[str]) -> None:
        """`forbidden` has what the student uses against the exercise's rules, and `parts` the functions it asks for."""
        self._parts = parts
        self._forbidden = {re.split("[. ]", rule)[-1] for rule in forbidden}
        self._start = start
        self._source = source = Source.read(start.text)
        self._probes = probes
        self._gutting: list[set[tuple[int, str]]] = []
        """What the repairs wrote that were turned down."""
        texts = {line for node in source.nodes if isinstance(node, ast.Expr) and is_text(node) for line in _lines(node)}
        no_work = texts | {function.lineno for function in source.functions}
        self._words: dict[int, Counter[str]] = {}
        """By slot, for the lines that do something."""
        for line, text in enumerate(source.lines, 1):
            if line not in no_work and (words := _words(text)):
                self._words.setdefault(start.slot_of_line[line], Counter()).update(words)

    def is_hopeless(self, version: Version) -> bool:
        """Too large, or built on a repair that was turned down. It costs no run to know."""
        written = _written(version)
        too_large = version.borrows and version.changed_lines > max(MAX_LINES, MAX_SHARE_OF_FILE * len(self._words))
        return too_large or self._replaces_what_is_forbidden(version) or any(bad <= written for bad in self._gutting)

    def _replaces_what_is_forbidden(self, version: Version) -> bool:
        """To borrow a replacement for it is to solve the exercise, which is no small change."""
        lost = _words(self._start.text) - _words(version.text) if self._forbidden and version.borrows else {}
        return not self._forbidden.isdisjoint(lost)

    def merit(self, repair: Version) -> float:
        """At most its likelihood; 0 for a repair that should not become a hint."""
        repaired = Source.read(repair.text)
        ran = self._probes.lines_run(repair.text)
        scope = self._scope(repair)
        statements = [node for node in repaired.nodes if isinstance(node, ast.stmt)]
        idle = {line for node in statements if ran.isdisjoint(_lines(node)) for line in _lines(node)}
        loops = [node for node in statements if isinstance(node, Loop) and repair.slot_of_line[node.lineno] in scope]
        for loop in loops[:MAX_LOOPS_TRIED]:
            if loop.lineno in ran and self._passes_with(repaired, _switched_off(loop, repaired)):
                idle.update(range(loop.lineno, last_line(loop.body[-1]) + 1))
        kept = self._share_kept(repair, scope, {repair.slot_of_line[line] for line in idle})
        working_loops = {repair.slot_of_line[loop.lineno] for loop in loops if loop.lineno not in idle}
        if (
            self._drops_the_loops(repair, scope, working_loops)
            or self._goes_round_a_block(repair, scope, ran)
            or (repair.borrows and (kept < LEAST_WORDS_KEPT or self._rewrites(repair, repaired, scope)))
        ):
            self._gutting.append(_written(repair))
            return 0
        size = (0.5 + 0.5 * kept) * 0.35 ** max(repair.changed_lines - FEW_LINES, 0)
        disabled = 0.15 if self._disables_a_test(repair, repaired) else 1
        return float(repair.likelihood * size * disabled * manner(self._source, repair, repaired, ran, self._parts))

    def _disables_a_test(self, repair: Version, repaired: Source) -> bool:
        """An edit that only makes a test always true hides that the test should go."""
        edited = {slot for change in repair.changes if change.kind != "indentation" for slot in change.slots}
        return any(
            self._passes_with(repaired, repaired.replace(node.test, "True"))
            for node in repaired.nodes
            if isinstance(node, ast.If) and not isinstance(node.test, ast.Constant) and not node.orelse
            if repair.slot_of_line[node.lineno] in edited
        )

    def _scope(self, repair: Version) -> set[int]:
        """The slots of the functions that the repair changes, and of the top level if it changes that."""
        slots, source = self._start.slot_of_line, self._source
        owners = {slots[line]: source.function_at(line) for line in range(1, len(slots))}
        changed = {owners.get(2 * change.line - 1) for change in repair.changes}
        return {slot for slot, owner in owners.items() if owner in changed}

    def _share_kept(self, repair: Version, scope: set[int], idle: set[int]) -> float:
        own = {slot: words for slot, words in self._words.items() if slot in scope}
        kept = sum((words & _words(repair.slots[slot])).total() for slot, words in own.items() if slot not in idle)
        return kept / (sum(words.total() for words in own.values()) or 1)

    def _drops_the_loops(self, repair: Version, scope: set[int], working: set[int]) -> bool:
        """Whether the student's loops, which are the heart of a function, have all gone or become needless."""
        own = {self._start.slot_of_line[node.lineno] for node in self._source.nodes if isinstance(node, Loop)} & scope
        meant_an_if = all(change.kind == "branch" for change in repair.changes)
        return bool(own) and own.isdisjoint(working) and not meant_an_if

    def _goes_round_a_block(self, repair: Version, scope: set[int], ran: set[int]) -> bool:
        """Whether a stretch of the student's code stays as it is, mistake and all, and only no longer runs."""
        if any(change.kind == "superfluous" for change in repair.changes):
            return False
        edited = {slot for change in repair.changes for slot in change.slots}
        still = {slot for line, slot in enumerate(repair.slot_of_line) if line in ran}
        return len((self._ran & scope) - edited - still) > MAX_BYPASSED

    @cached_property
    def _ran(self) -> set[int]:
        """The slots that the student's own code runs."""
        ran = self._probes.lines_run(self._start.text)
        return {slot for line, slot in enumerate(self._start.slot_of_line) if line in ran}

    def _rewrites(self, repair: Version, repaired: Source, scope: set[int]) -> bool:
        """Whether what is borrowed is a solution by itself, although each of its changes looks small."""
        own = [words for slot, words in self._words.items() if slot in scope]
        swapped = sum(change.borrowed for change in repair.changes)
        added = (_words(repair.text) - _words(self._start.text)).total()
        return (
            swapped > max(2, MOST_LINES_SWAPPED * len(own))
            or added > max(FREE_WORDS, MOST_WORDS_ADDED * sum(words.total() for words in own))
            or self._swaps_a_loop(repair, repaired)
            or (len(own) > 2 and self._returns_the_whole_answer(repair, repaired))
        )

    def _swaps_a_loop(self, repair: Version, repaired: Source) -> bool:
        """Whether one of the student's loops makes way for a step that someone else wrote."""
        before, after = (sum(isinstance(node, Loop) for node in each.nodes) for each in (self._source, repaired))
        return after < before and any(change.kind == "missing-step" for change in repair.changes)

    def _returns_the_whole_answer(self, repair: Version, repaired: Source) -> bool:
        """Whether a borrowed `return` passes as the first line of its function."""
        borrowed = {slot for change in repair.changes if change.borrowed for slot in change.slots}
        return any(
            self._passes_with(repaired, repaired.before(function.body[0], repaired.code(node)))
            for function in repaired.functions
            for node in each(ast.Return, function)
            if repair.slot_of_line[node.lineno] in borrowed
        )

    def _passes_with(self, repaired: Source, patch: Patch) -> bool:
        return self._probes.passes(patched(repaired.text, [patch]))


def _switched_off(loop: Loop, source: Source) -> Patch:
    return source.replace(loop.iter, "()") if isinstance(loop, ast.For) else source.replace(loop.test, "False")


def _written(version: Version) -> set[tuple[int, str]]:
    return {(slot, version.slots[slot]) for change in version.changes for slot in change.slots}


def _words(text: str) -> Counter[str]:
    """Names, values and operators; no comments, brackets or keywords other than `True`, `False` and `None`."""
    return Counter(word for word in _WORD.findall(text) if word and not (keyword.iskeyword(word) and word.islower()))


def _lines(node: ast.stmt) -> range:
    return range(node.lineno, last_line(node) + 1)
