"""Where, for each value that the parts use, the making of it ends and the student's own tests begin.

`RATE = 6` below a function may finish the solution, or prepare a test. The source cannot tell, so this module does not
decide. It offers a few boundaries, and `verdict.boundary` keeps the one with which the visible cases go best. A name's
first value counts with each of them, and a later write if it comes before the boundary:

    tests        the main guard, or the first call below the name's last user that keeps nothing for the parts
    calls        the first call of any function that uses the name, also under the main guard
    definitions  the first function below that value that uses it, if any; but only if a call follows
    end          the end of the file

A replacement for `input`, `open` or `print` in a file that calls its user counts with `end` only.
"""

import ast
from collections.abc import Collection
from functools import cached_property
from sys import maxsize as NEVER
from typing import NamedTuple

from .scopes import root_of
from .statements import LOOPS, TopStatement
from .wire import BOUNDARIES
from .writes import MODULE_STATE, FunctionTable, Writes, assigned

# Students replace these to test code that talks to the world.
_MOCKED = frozenset(("input", "open", "print"))

Gives = dict[TopStatement, set[str]]


class _Call(NamedTuple):
    """A statement that runs code of the parts."""

    position: int
    """Of the outermost loop around it, if there is one."""
    uses: set[str]
    is_test: bool
    """Whether it runs now, and writes to nothing that the parts read."""


class OwnTests:
    def __init__(
        self, statements: list[TopStatement], functions: FunctionTable, used: Collection[str], given: Collection[str]
    ) -> None:
        self._statements = statements
        self._functions = functions
        self._writes = writes = Writes(statements, functions, used, given)
        self._mocked = (_MOCKED & writes.applied).difference(used, given)
        self._assigned: set[str] = set().union(*(each.binds for each in functions.among(writes.reached)))
        """The names that the parts give a value themselves, and that need no first one."""
        self._state = self._assigned.union(*(each.changes for each in functions.among(writes.reached)))
        self._first = dict.fromkeys((*given, *self._mocked, MODULE_STATE), -1)
        """The position of each name's first value. A new definition starts over."""
        self._outside = set(given)
        """The names that have a value without the main guard."""
        self._doubts: list[tuple[TopStatement, str]] = []
        """The writes that count with some boundaries only."""
        self._boundaries: dict[str, dict[str, int]] = {}
        for statement in statements:
            for name in writes.by[statement]:
                if name in writes.reached or name == MODULE_STATE:
                    self._note(statement, name)
            # A call whose result is dropped may be there for what one part prepares for the others.
            if isinstance(node := statement.node, ast.Expr) and (callee := root_of(node.value)) in writes.parts:
                others = writes.parts - {callee}
                changed = writes.through(statement, without=others) & functions.reach(others, without={callee})
                self._doubts += [(statement, name) for name in changed - writes.by[statement] - {callee}]

    def _note(self, statement: TopStatement, name: str) -> None:
        defines = statement.is_declaration or (name in self._writes.parts and self._writes.makes_a_function(statement))
        if defines and not statement.guarded and name not in self._mocked:
            if name in statement.now.binds:
                self._first[name] = statement.position
        elif name in self._first or name in self._assigned:
            self._doubts.append((statement, name))
        self._first.setdefault(name, statement.position)
        if not statement.guarded and name != MODULE_STATE:
            self._outside.add(name)

    def gives(self, boundary: str) -> Gives:
        """For each statement, the names whose loaded value it helps to make."""
        gives = dict(self._writes.by)
        for statement, name in self._doubts:
            counts = self._counts(statement, name, boundary)
            gives[statement] = gives[statement] | {name} if counts else gives[statement] - {name}
        return gives

    def distinct(self) -> list[str]:
        """The boundaries after the first, without those that come to the same as an earlier one."""
        by_outcome: dict[tuple[bool, ...], str] = {}
        for boundary in BOUNDARIES:
            by_outcome.setdefault(tuple(self._counts(*doubt, boundary) for doubt in self._doubts), boundary)
        return list(by_outcome.values())[1:]

    def _counts(self, statement: TopStatement, name: str, boundary: str) -> bool:
        if boundary == "end":
            return True
        if name not in self._writes.by[statement]:
            return False
        if boundary == "tests" and self._fills(statement, name):
            return True
        if boundary == "tests" and statement.guarded and name in self._outside:
            return False
        if name in self._mocked and any(name in each.uses for each in self._calls):
            return False
        # What is set in a module may be meant for any part.
        names = self._writes.parts if name == MODULE_STATE else (name,)
        return not names or any(statement.position < self._positions(each)[boundary] for each in names)

    def _fills(self, statement: TopStatement, name: str) -> bool:
        """A table that lacks its end may well pass the visible cases, so they cannot be left to decide this."""
        is_in_loop = any(isinstance(each.node, LOOPS) for each in statement.parents)
        return is_in_loop and name in statement.now.changes and name not in self._state

    def _positions(self, name: str) -> dict[str, int]:
        if name not in self._boundaries:
            first = self._first.get(name, -1)
            users = [each.position for each in self._definitions if name in each.later.reads or name in each.now.binds]
            calls = [each for each in self._calls if name in each.uses]
            calls = [each for each in calls if each.position > first or name in self._assigned]
            last_user = max(users, default=-1)
            tests = [each.position for each in calls if each.is_test and each.position > last_user]
            first_call = min((each.position for each in calls), default=NEVER)
            first_user = min((position for position in users if position >= first), default=first)
            self._boundaries[name] = {
                "tests": min(tests, default=NEVER),
                "calls": first_call,
                "definitions": min(first_call, first_user + 1) if calls else NEVER,
            }
        return self._boundaries[name]

    @cached_property
    def _definitions(self) -> list[TopStatement]:
        """Those of the parts and their helpers."""
        functions = self._writes.reached & self._functions.keys()
        named = [each for each in self._statements if not functions.isdisjoint(each.now.binds)]
        return [each for each in named if each.is_declaration or isinstance(assigned(each.node), ast.Lambda)]

    @cached_property
    def _calls(self) -> list[_Call]:
        functions = self._writes.reached & self._functions.keys()
        # To set a `global` anew around a call, or to keep the result in one, is what tests do.
        keepable = self._writes.reached.difference(*(each.binds for each in self._functions.among(self._functions)))
        found = []
        made_by: dict[str, set[str]] = {}
        """For an object of the tests, the functions and classes that its methods may run."""
        for statement in self._statements:
            # A test function counts where it stands, since a framework may be what calls it.
            does = statement.later if statement.is_declaration else statement.now
            named = does.calls | {name for callee, name in does.hands if callee not in ("isinstance", "setattr")}
            named = named.union(*(made_by.get(name, ()) for name in does.calls))
            is_own = statement.is_declaration and not functions.isdisjoint(statement.now.binds)
            if not is_own and (called := self._functions.reach(named) & functions):
                block = (statement, *statement.inside)
                keeps = any(keepable & self._writes.by[each] & self._writes.through(each, functions) for each in block)
                loop = next((each for each in statement.parents if isinstance(each.node, LOOPS)), statement)
                is_test = not (keeps or statement.is_declaration)
                found.append(_Call(loop.position, self._functions.reach(called), is_test))
                made_by |= dict.fromkeys(statement.now.binds - self._writes.reached, called)
        return found
