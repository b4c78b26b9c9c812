"""Which statements of a file's top level the parts need. docs/exercise-format.md gives the rule to teachers.

Two questions are answered in turn. `_Values` says which statements make a name's value, and which only belong to the
student's own tests. `TopLevel.needed` then follows those statements back from the names that the cases use.
"""

import ast
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from .scopes import BUILTINS, DEFINITIONS, FUNCTIONS, IMPORTS, Effects, bound_by, effects, root_of, walk
from .statements import LOOPS, TopStatement, flattened, pruned

# What is set in these holds for all code, also for code that never mentions them.
_GLOBAL_SETTINGS = ("sys", "locale", "warnings")
_SETTERS = ("set", "simplefilter", "filterwarnings", "append", "insert")
# Code that uses one of these can get at a variable without naming it.
_REFLECTION = frozenset(("globals", "eval", "exec"))
# Without one of these or an import, code cannot get at the standard input.
_WAYS_TO_INPUT = _REFLECTION | {"input", "open", "vars", "__builtins__", "__import__"}
_CONTAINERS = ("list", "dict", "set")


class TopLevel:
    def __init__(
        self,
        body: list[ast.stmt],
        used: Collection[str] | None,
        given: Collection[str] = (),
        exports: Callable[[str], Iterable[str]] | None = None,
        annotations: bool = True,
    ) -> None:
        """`used`: the names that cases use, or None for a program, which has no tests. `given`: those of `setup`.

        `exports` gives the names that `from MODULE import *` binds.
        """
        self.body = body
        self.statements = flattened(body, annotations)
        self.functions: dict[str, list[Effects]] = {}
        """What a call of each name may do."""
        for statement in self.statements:
            node = statement.node
            if exports and isinstance(node, ast.ImportFrom) and "*" in statement.now.binds:
                statement.now.binds = set(exports(node.module or ""))
            for name in statement.now.binds:
                if isinstance(node, DEFINITIONS) or any(isinstance(each, ast.Lambda) for each in _values(node)):
                    self.functions.setdefault(name, []).append(statement.later)
        self.bindings = Counter(name for statement in self.statements for name in statement.now.binds)
        """How many statements bind each name."""
        values = None if used is None else _Values(self, used, given)
        self._givers: dict[str, list[TopStatement]] = {}
        for statement in self.statements:
            statement.gives = values.given_by(statement) if values else statement.now.binds
            for name in statement.gives:
                self._givers.setdefault(name, []).append(statement)
        self._positions = {name: [each.position for each in givers] for name, givers in self._givers.items()}
        self._mock = None if used is None or "input" in (*used, *given) else self._mock_of_input(given)
        if self._mock:
            self._mock.gives = set()
            del self._givers["input"]

    def _mock_of_input(self, given: Collection[str]) -> TopStatement | None:
        """A replacement for `input`, below the functions that call it, that ignores its prompt and makes up answers."""
        givers = self._givers.get("input", [])
        if len(givers) != 1 or any("input" in each.later.reads for each in self.statements[givers[0].position :]):
            return None
        sources = self.needed((), givers)
        nodes = [node for each in sources for node in ast.walk(each.node)]
        prompts = {node.arg for node in nodes if isinstance(node, ast.arg)}
        loaded = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        imports = any(isinstance(node, IMPORTS) for node in nodes)
        return givers[0] if prompts and not imports and loaded.isdisjoint({*prompts, *given, *_WAYS_TO_INPUT}) else None

    def reach(self, names: Iterable[str], without: Collection[str] = ()) -> set[str]:
        """These names, and those that the functions among them use, directly or not."""
        reached = set(names)
        waiting = list(reached)
        while waiting:
            if (name := waiting.pop()) not in without:
                for function in self.functions.get(name, ()):
                    waiting += (new := function.reads - reached)
                    reached |= new
        return reached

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
                ask(self.reach(statement.now.reads), statement)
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
        always = [each for each in self.statements if _is_declaration(each) and not (each.parents or each.guarded)]
        always = [each for each in always if each is not self._mock]
        kept = self.needed(used, filter(self._may_be_registered, always))
        if any(_REFLECTION & (each.now.reads | each.later.reads) for each in kept):
            kept = self.needed(self._givers, kept)
        settings = _Settings(self, kept)
        inside = settings.in_functions()
        kept = self.needed(effects(inside)[0].reads, [*kept, *settings.statements])
        kept = self.needed((), [*kept, *always], uncalled=set(always) - kept)
        body = pruned(self.body, {each.node for each in kept})
        lifted = [each.node for each in self.statements if each in kept and not kept.issuperset(each.parents)]
        for node in lifted:
            body.insert(sum(each.lineno < node.lineno for each in body), node)
        return body + inside, kept


def _is_declaration(statement: TopStatement) -> bool:
    return isinstance(statement.node, (*DEFINITIONS, *IMPORTS))


def _hides_earlier(giver: TopStatement, name: str, reader: TopStatement | None) -> bool:
    """Whether it surely replaces the name's value, or else asks for the earlier one itself."""
    if giver is reader:
        return False
    if giver.is_header:
        return reader is not None and giver in reader.parents and name in giver.now.binds
    # A statement that calls something may fail, and then the earlier value stays.
    replaces = name in giver.now.binds and (isinstance(giver.node, DEFINITIONS) or not giver.now.calls)
    return not giver.parents and (replaces or name in giver.now.reads)


class _Values:
    """Goes through the statements in order, and tells the making of a value from a test's meddling with it."""

    def __init__(self, top: TopLevel, used: Collection[str], given: Collection[str]) -> None:
        self._top = top
        self._parts = {name for name in used if name in top.functions}
        self._reached = top.reach(used)
        functions = [function for name in self._reached for function in top.functions.get(name, ())]
        self._state = self._parts.union(*(each.binds | each.changes for each in functions))
        """What the parts change themselves."""
        self._applied: set[str] = set().union(*(each.applies for each in functions))
        self._callables = self._applied & {*BUILTINS, *given}
        """The names that hold a function or a class, which a variable does not replace."""
        self._made = set(given)
        """The names, and attributes of classes, that have a value by now."""
        self._outside = set(given) | BUILTINS
        """Those that have one without the main guard."""
        self._blank: set[str] = set()
        """Those whose value is still `None` or an empty container."""
        self._tested: set[str] = set()
        """Those that a test has used. Their value is final: what changes it is the next test."""
        self._last_read = self._last_reads()
        self._imported: set[str] = set()
        self._views: dict[str, set[str]] = {}
        """For a variable such as `row` in `for row in grid`, the variables that it is a piece of."""
        loops = [each for each in top.statements if isinstance(each.node, LOOPS)]
        self._test_loops = {loop for loop in loops if any(map(self._tries_a_part, loop.inside))}

    def _last_reads(self) -> dict[str, int]:
        """For each name, the position of the last definition that reads it, or reads a constant that is made of it."""
        top = self._top
        definitions = [each for each in top.statements if not each.now.binds.isdisjoint(self._reached)]
        last = {name: each.position for each in definitions for name in each.later.reads}
        for each in reversed(top.statements):
            written = (each.now.binds | each.now.changes) - self._state
            constants = [name for name in written if name in last and top.bindings[name] == 1]
            if constants and not (each.guarded or _is_declaration(each) or self._parts_called_by(each)):
                position = min(each.position, max(last[name] for name in constants))
                reads = each.now.reads.union(*(parent.now.reads for parent in each.parents))
                last |= {name: max(position, last.get(name, 0)) for name in reads}
        return last

    def given_by(self, statement: TopStatement) -> set[str]:
        node, now = statement.node, statement.now
        if _is_declaration(statement):
            return self._declared(statement)
        # What was called and has no value in the file came from `import *`.
        self._callables |= (now.applies & self._applied) - self._made
        tested = self._parts_called_by(statement)
        binds, changes = self._written(statement)
        among_tests = not self._test_loops.isdisjoint(statement.parents)
        is_test = bool(tested) or among_tests or self._only_shows(statement)
        gives = {name for name in binds if self._may_bind(name, statement, is_test)}
        gives |= {name for name in changes - binds if self._may_change(name, statement, is_test)}
        # A variable that the called part sets itself is not made by keeping that call's result in it.
        gives -= now.binds & self._set_by(tested)
        if among_tests or (isinstance(node, ast.For) and any(map(self._parts_called_by, statement.inside))):
            # A loop of tests may fill a table on the way, but what it sets anew is set for those tests.
            gives -= (now.binds - now.reads) & self._reached & (self._made | self._state)
        if tested and gives.isdisjoint(self._reached):
            # What is set between two functions may be meant for the second.
            later = {name for name, position in self._last_read.items() if position > statement.position}
            self._tested |= self._top.reach(tested) - later
        places = gives & binds | {place for place in _attributes_set(node) if place.partition(".")[0] in gives}
        self._record(places, statement.guarded, blank=any(map(_is_blank, _values(node))))
        if not statement.guarded:
            self._blank -= gives - binds
        is_view = isinstance(node, ast.For) or any(map(_is_piece, _values(node)))
        pieces = now.reads.union(*(self._views.get(name, ()) for name in now.reads)) if is_view else set()
        self._views.update(dict.fromkeys(now.binds, pieces))
        return gives

    def _parts_called_by(self, statement: TopStatement) -> set[str]:
        now = statement.now
        called = now.calls | {given for callee, given in now.hands if callee not in ("isinstance", "setattr")}
        return self._top.reach(called) & self._parts

    def _tries_a_part(self, statement: TopStatement) -> bool:
        """Whether it calls a part, and keeps the result for none."""
        is_dropped = isinstance(statement.node, ast.Expr) and statement.now.changes.isdisjoint(self._reached)
        return (is_dropped or self._only_shows(statement)) and bool(self._parts_called_by(statement))

    def _set_by(self, parts: set[str]) -> set[str]:
        functions = self._top.functions
        return set().union(*(each.binds for name in self._top.reach(parts) for each in functions.get(name, ())))

    def _only_shows(self, statement: TopStatement) -> bool:
        """Whether it calls something for a result that no part gets, as a test of a helper does."""
        node, now = statement.node, statement.now
        if isinstance(node, ast.Expr):
            return root_of(node.value) == "print"
        is_plain = isinstance(node, ast.Assign) and all(isinstance(each, ast.Name) for each in node.targets)
        return isinstance(node, ast.Assert) or (is_plain and now.binds.isdisjoint(self._reached))

    def _declared(self, statement: TopStatement) -> set[str]:
        node, names = statement.node, statement.now.binds
        if statement.guarded:
            names = names - (self._outside - BUILTINS - self._blank)
        self._record(names, statement.guarded, blank=False)
        if isinstance(node, IMPORTS):
            self._imported |= names
            self._callables |= names & self._applied
        else:
            self._callables |= names
            self._tested -= names
        if isinstance(node, ast.ClassDef):
            for member in node.body:
                places = {f"{node.name}.{name}" for name in effects([member])[0].binds}
                self._record(places, False, blank=any(map(_is_blank, _values(member))))
                self._tested |= places
        return names

    def _record(self, places: set[str], guarded: bool, blank: bool) -> None:
        self._made |= places
        self._blank = self._blank | places if blank else self._blank - places
        if not guarded:
            self._outside |= places
        elif not blank:
            self._outside -= places

    def _written(self, statement: TopStatement) -> tuple[set[str], set[str]]:
        """What it binds and what it changes in place: itself, or through functions that are no parts."""
        top, now = self._top, statement.now
        helpers = top.reach(now.calls, without=self._parts) - self._parts
        functions = [function for name in helpers for function in top.functions.get(name, ())]
        binds = now.binds.union(*(each.binds for each in functions))
        changes = now.changes.union(*(each.changes for each in functions))
        for callee, given in now.hands:
            if callee in top.functions:
                may_change = callee not in self._parts and any(each.changes_locals for each in functions)
            else:
                may_change = callee in self._imported and isinstance(statement.node, ast.Expr)
            if may_change and given not in top.functions:
                changes.add(given)
        if "globals" in now.changes or "exec" in now.calls:
            binds |= self._reached - self._made - BUILTINS
        changes = changes.union(*(self._views.get(name, ()) for name in changes))
        return binds, changes - self._imported - BUILTINS.difference(self._made)

    def _may_bind(self, name: str, statement: TopStatement, is_test: bool) -> bool:
        if name in self._callables and not self._may_be_a_function(statement):
            return False
        if statement.guarded and name in self._outside:
            return name in self._blank and name not in self._state
        if name not in self._made or name in self._callables:
            return True
        return name not in self._tested and not (is_test and (name in self._state or name in self._imported))

    def _may_change(self, name: str, statement: TopStatement, is_test: bool) -> bool:
        places = [place for place in _attributes_set(statement.node) if place.startswith(f"{name}.")]
        if places and name in self._callables:
            is_new = places[0] not in self._made or places[0] in self._blank
            return is_new or self._may_be_a_function(statement) or not {name, places[0]} & self._tested
        if name in self._tested:
            return False
        if statement.guarded and name in self._outside:
            fills = name in self._blank or any(isinstance(each.node, LOOPS) for each in statement.parents)
            return fills and name not in self._state
        return not (is_test and name in self._state)

    def _may_be_a_function(self, statement: TopStatement) -> bool:
        """True for `f = cached(f)`, and not for `f = f(3)` or `max = 5`."""
        functions = self._top.functions
        for value in _values(statement.node):
            if isinstance(value, ast.Call):
                wraps = any(given in functions for _, given in statement.now.hands)
                return wraps and root_of(value) not in BUILTINS - {"staticmethod", "classmethod", "property"}
            known = root_of(value) in functions or root_of(value) in self._imported | BUILTINS
            return isinstance(value, (ast.Lambda, ast.IfExp)) or known
        return False


class _Settings:
    """The statements that set up a module, such as `sys.setrecursionlimit(9999)` and `getcontext().prec = 50`."""

    def __init__(self, top: TopLevel, kept: set[TopStatement]) -> None:
        self._top = top
        self._modules = {
            name: (getattr(each.node, "module", None) or alias.name).partition(".")[0]
            for each in top.statements
            if isinstance(each.node, IMPORTS)
            for alias, name in zip(each.node.names, bound_by(each.node), strict=True)
        }
        self._starred = {self._modules["*"]} if "*" in self._modules else set()
        reads = set().union(*(each.now.reads | each.later.reads for each in kept))
        self._used = {module for name, module in self._modules.items() if name in reads} | self._starred
        self.statements = [each for each in top.statements if not each.is_header and self._is_setting(each.node)]

    def in_functions(self) -> list[ast.stmt]:
        """Those in a function such as `main` that the top level calls, where they need none of its variables."""
        called = set().union(*(each.now.calls for each in self._top.statements))
        found = []
        for statement in self._top.statements:
            if isinstance(node := statement.node, FUNCTIONS) and node.name in called and not node.args.args:
                for setting in filter(self._is_setting, node.body):
                    names = {each for each in ast.walk(setting) if isinstance(each, ast.Name)}
                    if not any(each in names and each.id in scope.local for each, scope in walk([node])):
                        found.append(setting)
        return found

    def _is_setting(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Assign) and not isinstance(node.targets[0], ast.Name):
            name, is_setter = root_of(node.targets[0]), True
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            name = root_of(node.value)
            is_setter = getattr(node.value.func, "attr", name).startswith(_SETTERS)
        else:
            return False
        if name in self._modules:
            modules = {self._modules[name]}
        else:
            modules = self._starred if is_setter and name not in BUILTINS and not self._top.bindings[name] else set()
        matters = modules & self._used or (is_setter and modules.intersection(_GLOBAL_SETTINGS))
        return bool(matters) and effects([node])[0].reads.isdisjoint(self._top.functions)


def _values(node: ast.AST) -> list[ast.expr]:
    """The value of an assignment, if it is one."""
    return [node.value] if isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value else []


def _attributes_set(node: ast.AST) -> list[str]:
    targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
    attributes = [each for each in targets if isinstance(each, ast.Attribute)]
    return [f"{each.value.id}.{each.attr}" for each in attributes if isinstance(each.value, ast.Name)]


def _is_blank(value: ast.expr) -> bool:
    if isinstance(value, ast.Call):
        return root_of(value) in _CONTAINERS and not (value.args or value.keywords)
    if isinstance(value, ast.Dict):
        return not value.keys
    return value.value is None if isinstance(value, ast.Constant) else getattr(value, "elts", None) == []


def _is_piece(value: ast.expr) -> bool:
    is_copy = isinstance(getattr(value, "slice", None), ast.Slice)
    return isinstance(value, (ast.Name, ast.Attribute, ast.Subscript)) and not is_copy
