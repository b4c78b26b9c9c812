"""What each top-level name of a file uses: the facts from which the grader decides `forbid` and `require`.

This runs in the sandbox because only that Python is sure to know the file's syntax.

Besides the entries of a rule, a feature is `@name` for mentioning a name of the file, `(name` for calling it,
`?name` for a call that may be to that method, and `~.name` for an attribute of the file's own with a built-in's name.
"""

import ast
import builtins
from collections.abc import Iterator

from .survey import Survey, callees, last_name

Found = list[tuple[str, int]]

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_ALIASES = (ast.Name, ast.Attribute, ast.Lambda)
_PASSING_ON = (*_ALIASES, ast.IfExp, ast.BoolOp, ast.Subscript)


def uses(tree: ast.Module, modules: dict[str, str], setup: str) -> dict[str, Found]:
    """Names are those of the file; `outer.inner` for a nested function or a method; `module:name` in a helper."""
    found: dict[str, Found] = {}
    _File(tree, "", modules, found).read(setup)
    for name, source in modules.items():
        try:
            _File(ast.parse(source), f"{name}:", modules, found).read()
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue  # It cannot be imported either.
    return found


def _own_nodes(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """The nodes of one scope, with its nested scopes as leaves. Without recursion: a student chooses the depth."""
    waiting = nodes[::-1]
    while waiting:
        yield (node := waiting.pop())
        if not isinstance(node, (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef)):
            waiting.extend(reversed(_children(node)))


def _children(node: ast.AST) -> list[ast.AST]:
    # A type annotation does nothing, so `-> list` is no use of `list`.
    skipped = (getattr(node, "annotation", None), getattr(node, "returns", None))
    return [child for child in ast.iter_child_nodes(node) if child not in skipped]


def _without_replaced(body: list[ast.stmt]) -> list[ast.AST]:
    """Without the earlier attempts that a later definition replaces, unless an assignment keeps hold of one."""
    kept: list[ast.AST] = []
    replaced: set[str] = set()
    for node in reversed(body):
        if isinstance(node, _DEFINITIONS):
            if node.name in replaced:
                continue
            replaced.add(node.name)
        holders: list[ast.AST] = [node] if isinstance(node, ast.Assign) else getattr(node, "decorator_list", [])
        holders = [*holders, *node.args.defaults] if isinstance(node, ast.FunctionDef) else holders
        inside = [each for holder in holders for each in ast.walk(holder)]
        # `old = f(5)` keeps only a result.
        called = {each.func for each in inside if isinstance(each, ast.Call) and isinstance(node, ast.Assign)}
        replaced -= {name.id for name in inside if isinstance(name, ast.Name) and name not in called}
        kept.append(node)
    return kept[::-1]


def _may_replace(function: str, value: ast.expr | None) -> bool:
    """`f = cached(f)` does. After a test such as `f = f(3)`, the loader puts the function back."""
    if isinstance(value, ast.Call):
        called = last_name(value.func)
        return called != function and (called not in vars(builtins) or called in ("getattr", "eval"))
    return isinstance(value, _PASSING_ON)


def _still_builtin(body: list[ast.AST], survey: Survey) -> set[ast.AST]:
    """Where the top level reads a built-in before it gives that name a value, as in `sum = sum(numbers)`."""
    early: set[ast.AST] = set()
    bound = set(survey.set_by_functions)
    waiting = [(node, False) for node in reversed(body)]
    while waiting:
        node, repeats = waiting.pop()
        if isinstance(node, (*_DEFINITIONS, ast.alias)):
            bound.add(getattr(node, "asname", None) or node.name)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, ast.Name):
            # In a loop, it may read what a later line has left there the round before.
            if node.id in vars(builtins) and node.id not in bound and (not repeats or survey.is_called(node)):
                early.add(node)
        elif not isinstance(node, ast.Lambda):
            children = _children(node)
            # In the order in which they run: the value before its target, a comprehension's loops before its item.
            if isinstance(node, (ast.Assign, ast.AnnAssign, ast.NamedExpr)):
                children.reverse()
            elif isinstance(node, _COMPREHENSIONS):
                children.sort(key=lambda child: not isinstance(child, ast.comprehension))
            elif isinstance(node, (ast.ExceptHandler, ast.MatchAs, ast.MatchStar)) and node.name:
                bound.add(node.name)
            repeats = repeats or isinstance(node, (ast.For, ast.While))
            waiting += [(child, repeats) for child in reversed(children)]
    return early


class _File:
    def __init__(self, tree: ast.Module, prefix: str, helpers: dict[str, str], found: dict[str, Found]) -> None:
        self.tree = tree
        self.prefix = prefix
        self.helpers = helpers
        self.found = found
        self.stars: list[str] = []
        self.survey = Survey(tree)
        self.perhaps_builtin: set[str] = set()
        self.still_builtin: set[ast.AST] = set()
        self.given: dict[str, list[str]] = {}
        self.waiting: list[tuple[ast.AST, str, dict[str, list[str]]]] = []

    def read(self, setup: str = "") -> None:
        body = _without_replaced(self.tree.body)
        top = list(_own_nodes(body))
        defined = {node.name for node in top if isinstance(node, _DEFINITIONS)}
        names = {name: [f"@{self.prefix}{name}"] for name in self.survey.set_by_functions}
        names |= self._bound(body, self.prefix, top=True)
        # To call a variable that holds no function works only while its name is still the built-in's.
        aliases = [n for n in top if isinstance(n, ast.Assign) and isinstance(n.value, _ALIASES)]
        functions = defined | self._bound([*aliases], self.prefix).keys()
        self.perhaps_builtin = (names.keys() - functions) & vars(builtins).keys()
        self.still_builtin = _still_builtin(body, self.survey)
        # What `setup` makes can be used, but how it does so is the teacher's business.
        given = self._bound([*ast.parse(setup).body], self.prefix, top=True)
        self.given = {name: [*found, name] if name in vars(builtins) else found for name, found in given.items()}
        names = self.given | names
        self._scan(body, self.prefix, names, parent=self.prefix)
        for node in top:
            if isinstance(node, (ast.Assign, ast.AnnAssign, ast.NamedExpr)):
                # What a variable is made from counts for the functions that read it: `s = sorted`.
                for target in sorted(self._bound([node], self.prefix).keys() - self.survey.set_by_functions):
                    if target not in defined or _may_replace(target, node.value):
                        self._scan([node], self.prefix + target, names, parent=self.prefix)
        while self.waiting:
            scope, owner, outer = self.waiting.pop()
            self._scope(scope, owner, outer)

    def _bound(self, nodes: list[ast.AST], parent: str, *, top: bool = False) -> dict[str, list[str]]:
        """The features that reading each name of this scope stands for."""
        names: dict[str, list[str]] = {}
        shared: set[str] = set()
        for node in _own_nodes(nodes):
            if isinstance(node, _DEFINITIONS):
                names.setdefault(node.name, []).append(f"@{parent}{node.name}")
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
                names.setdefault(node.id, [f"@{parent}{node.id}"] if top else [])
            elif isinstance(node, ast.arg):
                names.setdefault(node.arg, [])
            elif isinstance(node, (ast.ExceptHandler, ast.MatchAs, ast.MatchStar)) and node.name:
                names.setdefault(node.name, [])
            elif isinstance(node, (ast.Global, ast.Nonlocal)) and not top:
                shared.update(node.names)
            elif isinstance(node, ast.Import):
                for alias in node.names:
                    names.setdefault(alias.asname or alias.name.partition(".")[0], []).extend(self._module(alias.name))
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    if alias.name == "*":
                        self.stars.append(node.module or "")
                    names.setdefault(alias.asname or alias.name, []).extend(self._member(node.module or "", alias.name))
        return {name: features for name, features in names.items() if name not in shared}

    def _module(self, module: str) -> list[str]:
        pieces = module.split(".")
        return [f"import {'.'.join(pieces[:end])}" for end in range(1, len(pieces) + 1)]

    def _member(self, module: str, name: str) -> list[str]:
        if module == "builtins":
            return [name]
        return [*self._module(module), f"@{module}:{name}" if module in self.helpers else f".{name}"]

    def _scope(self, scope: ast.AST, owner: str, outer: dict[str, list[str]]) -> None:
        body = _children(scope)
        named = isinstance(scope, _DEFINITIONS)
        parent = f"{owner}." if named else f"{owner}.<>"
        own = self._bound(body, parent)
        if isinstance(scope, ast.ClassDef):
            # Methods do not see each other's names, but a class uses all of them.
            self.found.setdefault(owner, []).extend((f, scope.lineno) for features in own.values() for f in features)
            own = {}
        if isinstance(scope, _FUNCTIONS):
            # Defaults are evaluated outside the function: `def f(x, sorted=sorted)`.
            defaults: list[ast.AST] = [d for d in (*scope.args.defaults, *scope.args.kw_defaults) if d]
            self._scan(defaults, owner, outer, parent=parent)
        self._scan(body, owner, {**outer, **own}, parent=parent)

    def _scan(self, nodes: list[ast.AST], owner: str, names: dict[str, list[str]], *, parent: str) -> None:
        found = self.found.setdefault(owner, [])
        for node in _own_nodes(nodes):
            if isinstance(node, _DEFINITIONS):
                self.waiting.append((node, parent + node.name, names))
            elif isinstance(node, (ast.Lambda, *_COMPREHENSIONS)):
                self.waiting.append((node, owner, names))
            found.extend((feature, getattr(node, "lineno", 1)) for feature in self._features(node, owner, names))

    def _features(self, node: ast.AST, owner: str, names: dict[str, list[str]]) -> list[str]:
        if isinstance(node, (ast.For, ast.AsyncFor, *_COMPREHENSIONS)):
            return ["for"]
        if isinstance(node, ast.While):
            return ["while"]
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            return self._name(node.id, self.given if node in self.still_builtin else names)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            return (
                [f"~.{node.attr}"] if self.survey.is_namesake(node) else self._attribute(node.value, node.attr, names)
            )
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant) and "builtins" in ast.dump(node):
            return [str(node.slice.value)]
        if isinstance(node, ast.Call):
            return self._call(node, owner, names)
        return []

    def _name(self, name: str, names: dict[str, list[str]]) -> list[str]:
        if name in names:
            return names[name]
        if name in vars(builtins):
            return [name, *self._member("math", name)] if name == "pow" and "math" in self.stars else [name]
        return [feature for module in self.stars for feature in self._member(module, name)]

    def _attribute(self, value: ast.expr, attribute: str, names: dict[str, list[str]]) -> list[str]:
        features = [f".{attribute}"]
        if isinstance(value, ast.Name):
            modules = [f[7:] for f in names.get(value.id, []) if f.startswith("import ")]
            for module in ["builtins"] if value.id == "__builtins__" else modules:
                features += self._member(module, attribute)
        return features

    def _call(self, node: ast.Call, owner: str, names: dict[str, list[str]]) -> list[str]:
        called = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        texts = [a.value for a in node.args if isinstance(a, ast.Constant) and isinstance(a.value, str)]
        if texts and called == "getattr":
            return self._attribute(node.args[0], texts[0], names)
        if texts and called in ("__import__", "import_module"):
            return self._module(texts[0])
        if texts and called in ("eval", "exec"):
            try:
                inner = list(ast.walk(ast.parse(texts[0].strip())))
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                return []
            return [feature for each in inner for feature in self._features(each, owner, names)]
        given = callees(node)
        own = [f for name in given if isinstance(name, ast.Name) for f in names.get(name.id, []) if f.startswith("@")]
        possible = []
        enclosing = owner.rpartition(".")[0]
        own_class = enclosing.removeprefix(self.prefix)
        if isinstance(node.func, ast.Attribute) and "." in owner and not self._is_imported(node.func.value, names):
            is_own = self.survey.is_method_of(node.func, own_class)
            own += [f"@{enclosing}.{called}"] if is_own else []
            possible = [f"?{enclosing}.{called}"] if is_own is None else []
        elif owner.endswith(f".__{called}__") and node.args:
            # Such as `len(self.rest)` in `__len__`.
            possible = [] if self.survey.holds_another(node.args[0], own_class) else [f"?{owner}"]
        builtin = [called] if called in self.perhaps_builtin and f"@{self.prefix}{called}" in own else []
        return [*builtin, *own, *(f"({feature[1:]}" for feature in own), *possible]

    def _is_imported(self, value: ast.expr, names: dict[str, list[str]]) -> bool:
        while isinstance(value, ast.Attribute):
            value = value.value
        return any(feature.startswith("import ") for feature in names.get(getattr(value, "id", ""), []))
