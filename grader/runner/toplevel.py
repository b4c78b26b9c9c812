"""Which statements of a file's top level the parts need. docs/exercise-format.md gives the rule to teachers.

`boundary` says which statements make a name's value, and which belong to the student's own tests. Here those
statements are followed back from the names that the cases use.
"""

import ast
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from .boundary import OwnTests
from .scopes import BUILTINS, DEFINITIONS, effects, root_of
from .settings import ModuleSettings
from .statements import LOOPS, TopStatement, flattened, pruned
from .wire import BOUNDARIES
from .writes import FunctionTable

# Code that uses one of these can get at a variable without naming it.
_REFLECTION = frozenset(("globals", "eval", "exec"))


class TopLevel:
    def __init__(
        self,
        body: list[ast.stmt],
        used: Collection[str] | None,
        given: Collection[str] = (),
        boundary: str = BOUNDARIES[0],
        exports: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        """`used`: the names that cases use, or None for a program, which has no tests. `given`: those of `setup`.

        `exports` gives the names that `from MODULE import *` binds. It is for the rules, to which annotations are
        no code.
        """
        self.body = body
        self.statements = flattened(body, annotations=exports is None)
        for statement in self.statements:
            if exports and isinstance(node := statement.node, ast.ImportFrom) and "*" in statement.now.binds:
                statement.now.binds = set(exports(node.module or ""))
        self.functions = FunctionTable(self.statements)
        self.bindings = Counter(name for statement in self.statements for name in statement.now.binds)
        """How many statements bind each name."""
        tests = None if used is None else OwnTests(self.statements, self.functions, used, given)
        self.other_boundaries = tests.distinct() if tests else []
        gives = tests.gives(boundary) if tests else {each: each.now.binds for each in self.statements}
        self._givers: dict[str, list[TopStatement]] = {}
        for statement in self.statements:
            statement.gives = gives[statement]
            for name in statement.gives:
                self._givers.setdefault(name, []).append(statement)
        self._positions = {name: [each.position for each in givers] for name, givers in self._givers.items()}

    def givers(self, name: str, reader: TopStatement | None = None) -> list[TopStatement]:
        """Where the value that `reader` finds under the name may come from. Without one: the value after loading."""
        candidates = self._givers.get(name, [])
        end = len(candidates)
        if reader and candidates:
            # In a loop, a later statement may have run before.
            loop = next((each for each in (*reader.parents, reader) if isinstance(each.node, LOOPS)), None)
            end = bisect_left(self._positions[name], loop.inside[-1].position + 1 if loop else reader.position)
        found = []
        for index in reversed(range(end)):
            found.append(giver := candidates[index])
            if _hides_earlier(giver, name, reader):
                break
        return found

    def needed(
        self, names: Iterable[str], statements: Iterable[TopStatement] = (), uncalled: Collection[TopStatement] = ()
    ) -> set[TopStatement]:
        """These statements, and all that it takes to run them and to give the names their values.

        The `uncalled` definitions have to be made, but need not work.
        """
        kept: set[TopStatement] = set()
        asked: set[tuple[str, TopStatement | None]] = set()
        waiting = list(statements)

        def ask(names: Iterable[str], reader: TopStatement | None) -> None:
            for name in names:
                if (name, reader) not in asked:
                    asked.add((name, reader))
                    givers = self.givers(name, reader)
                    waiting.extend(givers if givers or name in BUILTINS else self._givers.get("*", ()))

        ask(names, None)
        while waiting:
            if (statement := waiting.pop()) not in kept:
                kept.add(statement)
                waiting += self._context(statement)
                ask(self.functions.reach(statement.now.reads), statement)
                ask(() if statement in uncalled else statement.later.reads, None)
        return kept

    def _context(self, statement: TopStatement) -> list[TopStatement]:
        """The headers above it, and the statements that decide how far its block gets."""
        if self._stands_alone(statement):
            return []
        steering: tuple[type, ...] = (ast.Break, ast.Continue) if isinstance(statement.node, LOOPS) else ()
        found = [each for each in statement.inside if isinstance(each.node, steering)]
        if getattr(statement.node, "handlers", None):
            checks = [each for each in statement.inside if isinstance(each.node, (ast.Expr, ast.Raise, ast.Assert))]
            found += [each for each in checks if each.now.reads.isdisjoint(("print", "input", *self.functions))]
        return [*statement.parents, *found]

    def _stands_alone(self, statement: TopStatement) -> bool:
        """The only definition of a name is the same in whichever block it stands, so that block need not run."""
        return isinstance(statement.node, DEFINITIONS) and self.bindings[statement.node.name] == 1

    def _may_be_registered(self, statement: TopStatement) -> bool:
        """A decorator or a base class of the file's own can hand it to code that never names it."""
        node = statement.node
        takers = [*getattr(node, "decorator_list", ()), *getattr(node, "bases", ())]
        return any(root_of(each) in self.functions for each in takers)

    def to_load(self, used: Collection[str]) -> tuple[list[ast.stmt], set[TopStatement]]:
        """The statements to run in place of the file, and those of the file that are among them."""
        always = [each for each in self.statements if each.is_declaration and each.gives]
        always = [each for each in always if not (each.parents or each.guarded)]
        kept = self.needed(used, filter(self._may_be_registered, always))
        if any(_REFLECTION & (each.now.reads | each.later.reads) for each in kept):
            kept = self.needed(self._givers, kept)
        settings = ModuleSettings(self.statements, self.functions, kept)
        inside = settings.in_functions()
        kept = self.needed(effects(inside)[0].reads, [*kept, *settings.statements])
        kept = self.needed((), [*kept, *always], uncalled=set(always) - kept)
        body = pruned(self.body, {each.node for each in kept})
        lifted = [each.node for each in self.statements if each in kept and not kept.issuperset(each.parents)]
        for node in lifted:
            body.insert(sum(each.lineno < node.lineno for each in body), node)
        return body + inside, kept


def _hides_earlier(giver: TopStatement, name: str, reader: TopStatement | None) -> bool:
    """Whether it surely replaces the name's value, or else asks for the earlier one itself."""
    if giver is reader:
        return False
    if giver.is_header:
        return reader is not None and giver in reader.parents and name in giver.now.binds
    # A statement that calls something may fail, and then the earlier value stays.
    replaces = name in giver.now.binds and (isinstance(giver.node, DEFINITIONS) or not giver.now.calls)
    return not giver.parents and (replaces or name in giver.now.reads)
