"""What the source says about a part's rules: which code is the part's, and what that code mentions.

The source answers for loops and imports, and for a forbidden call in a branch that no case takes. Wherever a name could
mean two things, it leaves the answer to `watcher`, which sees the value.
"""

import ast
import sys
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from importlib import import_module

from .reading import SetupCode, StudentFile
from .salvage import UNREADABLE
from .scopes import BUILTINS, COMPREHENSIONS, DEFINITIONS, FUNCTIONS, IMPORTS, NameScope, bound_by, root_of, walk
from .statements import TopStatement, flattened
from .toplevel import TopLevel
from .wire import FILENAME, Fields, LoadOrder, module_filename

BUILT_IN_METHODS = frozenset(name for kind in (list, tuple, str, dict, set, deque) for name in dir(kind))
CONSTRUCTS = ("for", "while", "loop", "recursion")
_BY_TEXT = ("getattr", "methodcaller", "attrgetter")

Member = tuple[str, str | None]
"""What an import gives: the module, and the name in it, if any."""


class _File:
    def __init__(self, module: str, top: TopLevel) -> None:
        self.module = module
        """Empty for the main file."""
        self.top = top
        self.kept: set[TopStatement] = set()
        self.asked: set[str] = set()


class PartCode:
    """The statements, in all of the student's files, that a part is made from."""

    def __init__(self, file: StudentFile, order: LoadOrder, setup: SetupCode, own: Collection[str]) -> None:
        assert order.rules
        part, self.forbid, self.require = order.rules
        self.aliases = {rule: (rule, *order.names.get(rule, ())) for rule in self.require if _is_name(rule)}
        """The names under which a required function counts."""
        self._from_setup = [each.node for each in flattened(setup.body) if isinstance(each.node, IMPORTS)]
        bodies = {"": [node for node in file.body if not setup.has(node)]}
        bodies |= {name: _parsed(order.modules[name]) for name in own if name not in sys.stdlib_module_names}
        self._bodies = bodies
        self._boundary = order.boundary
        nodes = [node for body in bodies.values() for statement in body for node in ast.walk(statement)]
        self._own_attributes = _own_attributes(nodes)
        self._compared = only_compared(nodes)
        self.given_classes = set(setup.classes)
        self._set_by_functions = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        self._files: dict[str, _File] = {}
        self._found: dict[str, Fields] = {}
        self._waiting: list[tuple[str, set[str]]] = []
        if part is None:
            home = order.homes.get("", "")
            main = self._files[home] = _File(home, self._top_level(home, None))
            running = [each for each in main.top.statements if not each.is_declaration]
            self._add(main, main.top.needed((), running))
        else:
            used = file.roots(order.needs or (), order.names)
            self._files[""] = _File("", self._top_level("", used, setup.binds))
            roots = file.roots((), {part: order.names.get(part, ())})
            self._waiting.append((order.homes.get(part, ""), roots))
        self._follow()
        self.lines = {
            module_filename(each.module) if each.module else FILENAME: {n for kept in each.kept for n in kept.lines}
            for each in self._files.values()
        }
        """By the name of the file in code objects."""

    def uses(self) -> list[Fields]:
        """A `model.observation.Use` for each rule that the source has something to say about."""
        return list(self._found.values())

    def _top_level(self, module: str, used: Collection[str] | None, given: Collection[str] = ()) -> TopLevel:
        return TopLevel(self._bodies[module], used, given, self._boundary, self._exports)

    def _follow(self) -> None:
        while self._waiting:
            module, names = self._waiting.pop(0)
            if module not in self._bodies:
                continue
            if module not in self._files:
                functions = {node.name for node in self._bodies[module] if isinstance(node, DEFINITIONS)}
                self._files[module] = _File(module, self._top_level(module, functions))
            file = self._files[module]
            names, file.asked = names - file.asked, names | file.asked
            for name in sorted(names):
                # As in `from math import gcd`, where the part is the import itself.
                for giver in file.top.givers(name):
                    for member in self._members([giver.node], name):
                        self._note_all(self._of_member(member), file, giver.node, NameScope(name), certain=True)
            self._add(file, file.top.needed(names))

    def _add(self, file: _File, statements: set[TopStatement]) -> None:
        new, file.kept = statements - file.kept, statements | file.kept
        for statement in sorted(new, key=lambda each: each.position):
            if statement.is_header:
                self._note_all(loop_rules(statement.node), file, statement.node, NameScope(), certain=False)
            for node, scope in walk(statement.code, annotations=False):
                self._look_at(node, scope, statement, file)

    def _look_at(self, node: ast.AST, scope: NameScope, statement: TopStatement, file: _File) -> None:
        """For `require`, only an import is certain. All else has to be seen to happen."""
        imports: list[Member] = []
        mentions = list(loop_rules(node))
        if isinstance(node, ast.Call):
            self._look_at_call(node, scope, file)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            imports = self._imported_as(node.id, scope, statement, file)
            is_own = node.id in scope.local or node.id in self._set_by_functions or file.top.givers(node.id)
            mentions += [node.id] * (node.id in BUILTINS and not is_own and node not in self._compared)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            owners = self._imported_as(root_of(node), scope, statement, file)
            imports = [(module, node.attr) for module, name in owners if not name and isinstance(node.value, ast.Name)]
            may_be_own = node.attr in self._own_attributes and f".{node.attr}" not in self.require
            mentions += [f".{node.attr}"] * (not (imports or may_be_own or (owners and node.attr in BUILT_IN_METHODS)))
        for member in imports:
            self._note_all(self._of_member(member), file, node, scope, certain=True)
        self._note_all(mentions, file, node, scope, certain=False)

    def _imported_as(self, name: str, scope: NameScope, statement: TopStatement, file: _File) -> list[Member]:
        if name in scope.local:
            return self._members([scope.local[name]], name)
        givers = file.top.givers(name, None if scope.function else statement)
        return self._members([each.node for each in givers] or self._from_setup, name)

    def _look_at_call(self, node: ast.Call, scope: NameScope, file: _File) -> None:
        callee = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        texts = [each.value for each in node.args if isinstance(each, ast.Constant) and isinstance(each.value, str)]
        if texts and callee in ("__import__", "import_module"):
            self._note_all(self._of_member((texts[0], None)), file, node, scope, certain=True)
        elif texts and callee in _BY_TEXT and texts[0] not in self._own_attributes:
            self._note_all([f".{texts[0]}"], file, node, scope, certain=False)
        called = {callee} | {each.id for each in node.args if isinstance(each, ast.Name) and callee == "map"}
        required = [rule for rule, aliases in self.aliases.items() if not called.isdisjoint(aliases)]
        self._note_all(required, file, node, scope, certain=False)
        may_recurse = "recursion" in self.require and scope.name.endswith(f".{callee}")
        if may_recurse or _calls_itself(node, scope, file.top):
            self._note_all(["recursion"], file, node, scope, certain=False)

    def _note_all(self, rules: Collection[str], file: _File, node: ast.AST, scope: NameScope, certain: bool) -> None:
        for rule in rules:
            if rule in self.forbid or rule in self.require:
                use = place(rule, file.module, getattr(node, "lineno", 1), scope.name)
                use["certain"] = certain or rule in self.forbid
                if rule not in self._found or use["certain"] > self._found[rule]["certain"]:
                    self._found[rule] = use

    def _members(self, binders: Sequence[ast.AST], name: str) -> list[Member]:
        found: list[Member] = []
        for node in binders:
            for alias, bound in zip(node.names, bound_by(node), strict=True) if isinstance(node, IMPORTS) else ():
                if isinstance(node, ast.Import):
                    found += [(alias.name, None)] * (bound == name)
                elif bound == name or (bound == "*" and name in self._exports(getattr(node, "module", "") or "")):
                    found.append((getattr(node, "module", "") or "", name if bound == "*" else alias.name))
        return found

    def _of_member(self, member: Member) -> list[str]:
        """The rules that using it falls under. What lies in another file of the student's is followed there."""
        module, name = member
        pieces = [*module.split("."), *filter(None, [name])]
        rules = [f"import {'.'.join(pieces[:end])}" for end in range(1, len(pieces) + 1)]
        if name and module in self._bodies:
            self._waiting.append((module, {name}))
        elif module == "builtins":
            return [name or ""]
        elif name:
            rules += [name] * (name not in BUILTINS or module == "math")
            rules += [f".{name}"] * (not is_namesake(module, name))
        return rules

    def _exports(self, module: str) -> list[str]:
        if module in self._bodies:
            return [name for each in flattened(self._bodies[module]) for name in each.now.binds]
        try:
            imported = import_module(module)
        except Exception:
            return []
        return getattr(imported, "__all__", None) or [name for name in vars(imported) if name[0] != "_"]


def _is_name(rule: str) -> bool:
    return rule.isidentifier() and rule not in CONSTRUCTS


def place(rule: str, module: str, line: int, function: str) -> Fields:
    """A line of another file than the main one would point at the wrong code."""
    return {"rule": rule, "line": None if module else line, "function": f"{module}.{function}".strip(".")}


def loop_rules(node: ast.AST) -> tuple[str, ...]:
    if isinstance(node, (ast.For, ast.AsyncFor, *COMPREHENSIONS)):
        return "for", "loop"
    return ("while", "loop") if isinstance(node, ast.While) else ()


def only_compared(nodes: Iterable[ast.AST]) -> set[ast.AST]:
    """The built-ins that are looked at and cannot be called from there, as in `isinstance(x, str)`. That is no use."""
    operands: list[ast.expr] = []
    for node in nodes:
        match node:
            case ast.Call(ast.Name("isinstance" | "issubclass"), [_, kind]) | ast.MatchClass(kind):
                operands.append(kind)
            case ast.Compare(left, _, others):
                operands += [left, *others]
    found: set[ast.AST] = set()
    while operands:
        match operands.pop():
            case ast.Name(name) as node if name in BUILTINS:
                found.add(node)
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                operands += items
            case ast.BinOp(left, ast.BitOr(), right):
                operands += [left, right]
    return found


def is_namesake(module: str, name: str) -> bool:
    """`itertools.count` and `os.path.join` only share their name with a method of a list or a string."""
    return name in BUILT_IN_METHODS and module.partition(".")[0] in sys.stdlib_module_names


def _calls_itself(call: ast.Call, scope: NameScope, top: TopLevel) -> bool:
    function, callee = scope.function, call.func
    if not isinstance(function, FUNCTIONS):
        return False
    first = function.args.args[0].arg if function.args.args else None
    if isinstance(callee, ast.Attribute):
        return callee.attr == function.name and first == "self" and getattr(callee.value, "id", "") == first
    name = getattr(callee, "id", "")
    if name in scope.local:
        return scope.local[name] is function
    called, waiting = {name}, [name]
    while waiting:
        # To call a class is not to call all of its methods.
        for each in [giver for giver in top.givers(waiting.pop()) if isinstance(giver.node, FUNCTIONS)]:
            waiting += each.later.calls - called
            called.update(waiting)
    return scope.name in called


def _own_attributes(nodes: list[ast.AST]) -> set[str]:
    def names() -> Iterator[str]:
        for node in nodes:
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                yield node.attr
            elif isinstance(node, ast.keyword) and node.arg:
                yield node.arg
            elif isinstance(node, ast.ClassDef):
                yield from (name for each in flattened(node.body) for name in each.now.binds)
            elif isinstance(node, ast.Call) and "namedtuple" in (root_of(node), getattr(node.func, "attr", "")):
                texts = [str(each.value) for each in ast.walk(node) if isinstance(each, ast.Constant)]
                yield from " ".join(texts).replace(",", " ").split()

    return set(names())


def _parsed(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except UNREADABLE:
        return []  # It cannot be imported either.
