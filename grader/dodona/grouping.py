"""Cuts a doctest, whose examples all share one namespace and one folder, into cases that stand alone."""

import re
import sys
from dataclasses import dataclass
from typing import Any

from grader.dodona import snippets
from grader.dodona.draft import DodonaCase, DodonaStep

_FILE_NAME = re.compile(r"[\w ./-]+\.[A-Za-z]\w{0,4}")
_REWRITE = "with open({!r}, 'w', encoding='utf-8') as _file: _file.write({!r})"


@dataclass(frozen=True)
class DoctestExample:
    case: DodonaCase
    """With one step."""
    opens: bool = False
    """The teacher says that a new context starts here."""


class _Groups:
    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def find(self, index: int) -> int:
        while self._parents[index] != index:
            self._parents[index] = self._parents[self._parents[index]]
            index = self._parents[index]
        return index

    def join(self, one: int, other: int) -> None:
        low, high = sorted((self.find(one), self.find(other)))
        self._parents[high] = low


def cases(examples: list[DoctestExample], *, together: bool) -> list[DodonaCase]:
    apart = _apart(examples)
    if apart and (together or _has_state(apart)):
        return [_joined([example.case for example in examples])]
    return apart


def _has_state(cases: list[DodonaCase]) -> bool:
    """The same calls give other results, so the student's code has to remember something between cases."""
    seen: dict[object, tuple[DodonaStep, ...]] = {}
    for case in cases:
        given = (tuple((step.call, step.stdout is None) for step in case.steps), tuple(case.files.items()))
        if not any(step.check for step in case.steps) and seen.setdefault(given, case.steps) != case.steps:
            return True
    return False


def _apart(examples: list[DoctestExample]) -> list[DodonaCase]:
    names = [snippets.names(example.case.steps[0].call or "") for example in examples]
    groups = _Groups(len(examples))
    needs = _join_by_variables(names, groups)
    _join_contexts(examples, names, groups)
    _join_by_effects(examples, names, groups)
    members: dict[int, set[int]] = {}
    for index, found in enumerate(names):
        if not found.definition:
            members.setdefault(groups.find(index), set()).update(needs[index], [index])
    joined = [_joined([examples[index].case for index in sorted(group)]) for group in members.values()]
    return [case for case in joined if case.writes or any(_tests(step) for step in case.steps)]


def with_imports(steps: tuple[DodonaStep, ...]) -> tuple[DodonaStep, ...]:
    """Suites count on `random` or `Decimal` being there, because the judge or the teacher's solution imported it."""
    bound: set[str] = set()
    imports: dict[str, None] = {}
    for step in steps:
        found = snippets.names(step.call or "")
        for name in found.reads:
            if name == "Decimal" and name not in bound:
                imports["from decimal import Decimal"] = None
            elif name in sys.stdlib_module_names and name in found.owners - bound and name not in found.calls:
                imports[f"import {name}"] = None
        bound |= found.binds
    return (*map(DodonaStep, imports), *steps)


def _tests(step: DodonaStep) -> bool:
    found = snippets.names(step.call or "")
    return not step.silent or (not found.definition and any(name not in snippets.BUILTINS for name in found.calls))


def _join_by_variables(names: list[snippets.Names], groups: _Groups) -> list[set[int]]:
    """Also says, for each example, which imports and definitions it needs. Those are repeated, and join nothing."""
    binders: dict[str, int] = {}
    needs: list[set[int]] = []
    for index, found in enumerate(names):
        needs.append({binders["*"]} if "*" in binders else set())
        for binder in (binders[name] for name in found.reads if name in binders):
            if names[binder].definition:
                needs[index] |= {binder, *needs[binder]}
            elif found.definition:
                needs[index].add(binder)
            else:
                groups.join(binder, index)
        binders |= dict.fromkeys(found.binds, index)
    return needs


def _join_contexts(examples: list[DoctestExample], names: list[snippets.Names], groups: _Groups) -> None:
    starts = [index for index, example in enumerate(examples) if example.opens]
    for start, end in zip(starts, [*starts[1:], len(examples)], strict=False):
        if any(found.binds and not found.definition for found in names[start:end]):
            for index in range(start, end):
                groups.join(start, index)


def _join_by_effects(examples: list[DoctestExample], names: list[snippets.Names], groups: _Groups) -> None:
    """A call that never shows a result prepares something: a file, a seed, the next input."""
    silent = [example.case.steps[0].silent and not example.case.writes for example in examples]
    files = _changed_files(names, silent)
    preparations = _preparations(names, silent, files)
    helpers = snippets.BUILTINS.union(*(found.binds for found in names if found.definition))
    users: dict[str, int] = {}
    preparation, preparing = None, False
    for index, found in enumerate(names):
        if found.definition:
            continue
        for file in found.texts & files:
            groups.join(users.setdefault(file, index), index)
        prepares = index in preparations
        # A helper's preparation replaces the one before it. A call of the student's may add to it.
        anew = preparation is None or helpers.issuperset(found.calls)
        if examples[index].opens or (prepares and not preparing and anew):
            preparation = index if prepares else None
        preparing = prepares
        if preparation is not None:
            groups.join(preparation, index)


def _changed_files(names: list[snippets.Names], silent: list[bool]) -> set[str]:
    """The names of the files that an example may write."""
    writers = [found for found, quiet in zip(names, silent, strict=True) if quiet or "open" in found.calls]
    return {text for found in writers for text in found.texts if len(text) < 100 and _FILE_NAME.fullmatch(text)}


def _preparations(names: list[snippets.Names], silent: list[bool], files: set[str]) -> set[int]:
    """The silent examples whose effect lies in no variable or file, and whose function never shows a result."""
    showing = {found.calls[:1] for found, quiet in zip(names, silent, strict=True) if found.calls and not quiet}
    variables = {name for found in names if not found.definition for name in found.binds}
    return {
        index
        for index, found in enumerate(names)
        if silent[index]
        and not (found.binds or variables.intersection(found.reads) or found.texts & files)
        and found.calls[:1] not in showing
    }


def _joined(cases: list[DodonaCase]) -> DodonaCase:
    compare: dict[str, Any] = {}
    for case in cases:
        compare |= case.compare
    if "decimals" in compare:
        compare["decimals"] = min(case.compare["decimals"] for case in cases if "decimals" in case.compare)
    steps: list[DodonaStep] = []
    files: dict[str, str] = {}
    for case in cases:
        # A case gets its files once, so a later version of one has to be written on the way.
        changed = [(name, text) for name, text in case.files.items() if files.get(name, text) != text]
        steps += [*(DodonaStep(_REWRITE.format(*file)) for file in changed), *case.steps]
        files |= case.files
    return DodonaCase(
        steps=tuple(steps),
        files={name: text for case in reversed(cases) for name, text in case.files.items()},
        writes={name: text for case in cases for name, text in case.writes.items()},
        compare=compare,
        hidden=any(case.hidden for case in cases),
    )
