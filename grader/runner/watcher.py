"""Sees what a part's code really uses, in a process whose results are not graded.

The student's code is rewritten so that each place that may concern a rule hands its value to the watcher. A profiler
would miss `list`, `reversed` and every other class, and the code could switch it off.
"""

import ast
import builtins
import sys
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

from .scopes import COMPREHENSIONS, root_of
from .uses import BUILT_IN_METHODS, CONSTRUCTS, PartCode, is_namesake, loop_rules, only_compared, place
from .wire import Fields

_NAME = "__watcher__"
_ANONYMOUS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


class _Site(NamedTuple):
    module: str
    line: int
    function: str


class RuleWatcher:
    """Its public methods, but for `rewrite`, are called by the rewritten code."""

    def __init__(self, code: PartCode, seen: list[Fields], pristine: dict[str, Any]) -> None:
        """The first use for each rule is added to `seen`."""
        self.code = code
        self.sites: list[_Site] = []
        self._seen = seen
        self._pristine = pristine
        self.open = {*code.forbid, *code.require}
        """The rules that nothing has been seen for yet."""
        self._required: dict[CodeType, str] = {}
        """The code of functions that were found under the name of a required one, such as a lambda or a wrapper."""
        self._own_modules = {"student", "__main__"} | {name[1:-4] for name in code.lines}
        vars(builtins)[_NAME] = self

    def rewrite(self, body: list[ast.stmt], module: str = "") -> list[ast.stmt]:
        """Changes the nodes in place."""
        tree = ast.Module(body[:], [])
        _Rewriter(self, module, only_compared(ast.walk(tree))).visit(tree)
        return ast.fix_missing_locations(tree).body

    def _note(self, rule: str, site: int, line: int | None = None) -> None:
        """A case may also call code that is not the part's, and may be free to do what the part is not."""
        frame: FrameType | None = sys._getframe() if rule in self.open else None
        while frame and frame.f_lineno not in self.code.lines.get(frame.f_code.co_filename, ()):
            frame = frame.f_back
        if frame:
            self.open.discard(rule)
            module, own_line, function = self.sites[site]
            self._seen.append(place(rule, module, line or own_line, function) | {"certain": True})

    def reached(self, site: int, rules: tuple[str, ...], value: object = None) -> object:
        for rule in rules:
            self._note(rule, site)
        return value

    def named(self, site: int, name: str, value: object) -> object:
        if not self.open:
            return value
        if name in self.code.forbid and value is self._pristine.get(name, self):
            self._note(name, site)
        code = value.__code__ if isinstance(value, FunctionType) else None
        for rule, aliases in self.code.aliases.items():
            if name not in aliases or not callable(value):
                continue
            # A function of the student's counts once it is called. Other code cannot say that it is.
            if code and code.co_filename in self.code.lines:
                self._required[code] = rule
            else:
                self._note(rule, site)
        return value

    def attribute(self, site: int, name: str, owner: object, *default: object) -> object:
        value = getattr(owner, name, *default)
        if (rule := f".{name}") in self.open:
            if isinstance(owner, ModuleType):
                counts = not is_namesake(owner.__name__, name) and owner.__name__ not in self._own_modules
            else:
                counts = rule in self.code.require or not self._is_own(owner, name)
            if counts and hasattr(owner, name):
                self._note(rule, site)
        return self.named(site, name, value) if owner is builtins or name not in self._pristine else value

    def item(self, site: int, value: object) -> object:
        """What `vars(builtins)[...]` or the like gave."""
        name = getattr(value, "__name__", None)
        return self.named(site, name, value) if isinstance(name, str) else value

    def text(self, site: int, source: object) -> object:
        """What `eval` or `exec` is about to run."""
        try:
            nodes = list(ast.walk(ast.parse(source.strip()))) if isinstance(source, str) else []
        except (SyntaxError, ValueError):
            nodes = []
        scope = sys._getframe(1).f_globals
        for node in nodes:
            if isinstance(node, ast.Name):
                self.named(site, node.id, scope.get(node.id, self._pristine.get(node.id)))
            self.reached(site, (f".{node.attr}",) if isinstance(node, ast.Attribute) else loop_rules(node))
        return source

    def entered(self, site: int) -> None:
        if not self.open:
            return
        frame = sys._getframe(1)
        code = frame.f_code
        for rule, aliases in self.code.aliases.items():
            if code.co_name in aliases or self._required.get(code) == rule:
                self._note(rule, site)
        if "recursion" in self.open:
            self._look_for_recursion(frame, site)

    def _look_for_recursion(self, frame: FrameType, site: int) -> None:
        caller, is_direct, line = frame.f_back, True, None
        while caller:
            code = caller.f_code
            if line is None and code.co_filename == frame.f_code.co_filename:
                line = caller.f_lineno
            # A decorator's wrapper serves many functions, so it may be entered twice without any recursion.
            if code is frame.f_code and (is_direct or _functions_in(caller) == _functions_in(frame)):
                self._note("recursion", site, line)
                return
            is_direct = is_direct and code.co_name in _ANONYMOUS
            caller = caller.f_back

    def _is_own(self, owner: object, name: str) -> bool:
        """Whether the attribute comes from a class that the student wrote, or was put on the object."""
        if isinstance(owner, super):
            classes = owner.__self_class__.__mro__  # type: ignore[attr-defined]
            classes = classes[classes.index(owner.__thisclass__) + 1 :]  # type: ignore[attr-defined]
        else:
            classes = (owner if isinstance(owner, type) else type(owner)).__mro__
        maker = next((kind for kind in classes if name in vars(kind)), None)
        if maker is None and name in BUILT_IN_METHODS:
            return True
        maker = maker or classes[0]
        return maker.__module__ in self._own_modules and maker.__name__ not in self.code.given_classes


def _functions_in(frame: FrameType) -> list[int]:
    """Those that it was given, as arguments or in its closure."""
    code, variables = frame.f_code, frame.f_locals
    given = [variables.get(name) for name in (*code.co_varnames[: code.co_argcount], *code.co_freevars)]
    return [id(value) for value in given if callable(value)]


class _Rewriter(ast.NodeTransformer):
    def __init__(self, watcher: RuleWatcher, module: str, compared: set[ast.AST]) -> None:
        code = watcher.code
        self._compared = compared
        self._sites = watcher.sites
        self._module = module
        self._function = ""
        self._rules = {*code.forbid, *code.require}
        self._watches_calls = "recursion" in self._rules or bool(code.aliases)
        self._names = self._rules.union(*code.aliases.values()).difference(CONSTRUCTS)

    def _call(self, method: str, at: Any, *arguments: Any) -> ast.Call:
        self._sites.append(_Site(self._module, at.lineno, self._function))
        given = [
            each if isinstance(each, ast.AST) else ast.Constant(each) for each in (len(self._sites) - 1, *arguments)
        ]
        call = ast.Call(ast.Attribute(ast.Name(_NAME, ast.Load()), method, ast.Load()), given, [])  # type: ignore[arg-type]
        return ast.copy_location(call, at)

    def generic_visit(self, node: Any) -> Any:
        if isinstance(node, ast.pattern) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Name)):
            return node
        annotations = {field: getattr(node, field) for field in ("annotation", "returns") if field in node._fields}
        vars(node).update(dict.fromkeys(annotations))
        super().generic_visit(node)
        vars(node).update(annotations)
        if rules := tuple(self._rules.intersection(loop_rules(node))):
            if not isinstance(node, COMPREHENSIONS):
                return [ast.copy_location(ast.Expr(self._call("reached", node, rules)), node), node]
            node.generators[0].iter = self._call("reached", node, rules, node.generators[0].iter)
        return node

    def visit_ClassDef(self, node: Any) -> Any:
        outer, self._function = self._function, f"{self._function}.{node.name}".lstrip(".")
        self.generic_visit(node)
        if self._watches_calls and not isinstance(node, ast.ClassDef):
            start = int(ast.get_docstring(node) is not None)
            node.body.insert(start, ast.copy_location(ast.Expr(self._call("entered", node)), node))
        self._function = outer
        return node

    visit_FunctionDef = visit_AsyncFunctionDef = visit_ClassDef

    def visit_Lambda(self, node: ast.Lambda) -> Any:
        self.generic_visit(node)
        if self._watches_calls:
            node.body = ast.copy_location(ast.BoolOp(ast.Or(), [self._call("entered", node), node.body]), node.body)
        return node

    def visit_Name(self, node: ast.Name) -> Any:
        is_watched = node.id in self._names and isinstance(node.ctx, ast.Load) and node not in self._compared
        return self._call("named", node, node.id, node) if is_watched else node

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load) and not self._names.isdisjoint((node.attr, f".{node.attr}")):
            return self._call("attribute", node, node.attr, node.value)
        return node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        names = [getattr(each, "id", "") for each in ast.walk(node.value)]
        is_watched = isinstance(node.ctx, ast.Load) and ("builtins" in names or "__builtins__" in names)
        self.generic_visit(node)
        return self._call("item", node, node) if is_watched else node

    def visit_Call(self, node: ast.Call) -> Any:
        callee = root_of(node) if isinstance(node.func, ast.Name) else ""
        self.generic_visit(node)
        if any(isinstance(each, ast.Starred) for each in node.args):
            return node
        if callee in ("eval", "exec") and node.args:
            node.args[0] = self._call("text", node, node.args[0])
        elif callee == "getattr" and len(node.args) > 1 and "getattr" not in self._rules:
            return self._call("attribute", node, node.args[1], node.args[0], *node.args[2:])
        return node
