"""Edits that put one name for another: of a variable, a function or a method."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import islice, permutations

from grader.code.nodes import called, each
from grader.code.patch import Patch
from grader.code.scopes import stores
from grader.repair.edits.edit import Edit
from grader.repair.edits.scope import Scope

_CONFUSED = (
    ("min", "max"),
    ("any", "all"),
    ("sum", "len"),
    ("list", "tuple"),
    ("list", "set"),
    ("int", "float", "round"),
    ("floor", "ceil"),
    ("ord", "chr"),
    ("sorted", "reversed"),
    ("sin", "cos"),
    ("lower", "upper"),
    ("islower", "isupper"),
    ("isalpha", "isdigit", "isalnum"),
    ("strip", "lstrip", "rstrip"),
    ("startswith", "endswith"),
    ("index", "find", "count"),
    ("find", "rfind"),
    ("keys", "values", "items"),
    ("remove", "pop"),
    ("read", "readline", "readlines"),
    ("sort", "reverse"),
)
_CONVERTERS = {"list", "tuple", "set", "int", "float"}
_BUILT_IN = ("True", "False", "None", "len", "range", "print", "input", "enumerate", "sum", "min", "max", "abs")
_METHODS = frozenset(name for kind in (list, str, dict, set) for name in dir(kind) if not name.startswith("_"))
_MODULES = ("math", "random", "string", "itertools", "collections", "sys", "re", "copy")
_IN_MATH = ("sqrt", "pi", "floor", "ceil", "sin", "cos", "log", "gcd", "factorial")


def variables(scope: Scope, node: ast.Name) -> Iterator[Edit]:
    parent = scope.source.parents[node]
    if scope.is_unknown(node.id) or node.id == "self" or getattr(parent, "func", None) is node:
        return
    others = [name for name in scope.variables if name != node.id]
    if isinstance(node.ctx, ast.Store):
        if isinstance(parent, ast.Assign | ast.AugAssign):
            for name in others:
                yield scope.rewrite(node, "name", 0.1 if node.id in scope.read else 0.6, name)
        return
    # A built-in that is not called is most often a variable's name gone wrong: `list[0]` for `lst[0]`.
    likelihood = 0.3 if node.id in scope.variables or node.id in scope.outer else 0.7
    if isinstance(parent, ast.Return):
        likelihood = 0.6
    for name in others:
        other = ast.Name(name)
        alike = 1 - abs(scope.as_sequence(node) - scope.as_sequence(other)) * 0.8
        yield scope.rewrite(node, "name", min(likelihood * alike * (1 if name in scope.read else 1.8), 0.9), name)


def unread_parameters(scope: Scope, node: ast.Constant | ast.For) -> Iterator[Edit]:
    """A parameter that is never read: the example's value stands in its place, or a loop should pick items by it."""
    source = scope.source
    for name in (name for name in scope.parameters if name not in scope.read):
        if isinstance(node, ast.Constant):
            yield scope.rewrite(node, "constant", 0.5 * (type(node.value) in (int, float, str)), name)
        elif isinstance(node.target, ast.Name) and (margin := source.indent(node.body[0])) is not None:
            indented = list(source.reindent(node.body[0], node.body[-1], margin + source.indent_step))
            for field in ("", "[0]", "[1]"):
                test = source.before(node.body[0], f"if {node.target.id}{field} == {name}:")
                yield scope.edit(node.body[0], "missing-case", 0.45, test, *indented)


def unknown_names(scope: Scope, node: ast.Name) -> Iterator[Edit]:
    """A name that has no value anywhere, mended in all its places at once."""
    source = scope.source
    if not scope.is_unknown(node.id):
        return
    places = [name for name in scope.names if name.id == node.id]
    if node is not places[0]:
        return
    others = dict.fromkeys(scope.variables, 0.6)
    others.update(dict.fromkeys(_close(node.id, [*scope.variables, *scope.outer, *_BUILT_IN, *_CONVERTERS]), 0.95))
    others.update({word: 0.8 for word in ("True", "False") if word.startswith(node.id.capitalize())})
    if isinstance(source.parents.get(scope.node), ast.ClassDef):
        others[f"self.{node.id}"] = 0.9
    for name, likelihood in others.items():
        edit = scope.edit(node, "unknown-name", likelihood, *(source.replace(place, name) for place in places))
        yield edit.also_at(place.lineno for place in places)
    for loop in source.around_in_scope(node):
        if isinstance(loop, ast.For) and isinstance(loop.target, ast.Name):
            yield scope.rewrite(loop.target, "name", 0.5, node.id)
    if node.id in _MODULES or node.id in _IN_MATH:
        line = f"import {node.id}" if node.id in _MODULES else f"from math import {node.id}"
        yield scope.edit(node, "unknown-name", 0.95, source.before(scope.body[0], line))


def _close(name: str, known: Iterable[str]) -> list[str]:
    return get_close_matches(name[:40], sorted({other for other in known if len(other) <= 40})[:200], n=3)


def functions(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    name = called(node)
    if name is None:
        return
    end = scope.source.end(node.func)
    for other in dict.fromkeys(other for group in _CONFUSED if name in group for other in group if other != name):
        converts = {name, other} <= _CONVERTERS
        yield scope.edit(node, "conversion" if converts else "function", 0.5, Patch(end - len(name), end, other))
    if isinstance(node.func, ast.Name) and name in scope.outer:
        for other in [line.name for line in scope.source.tree.body if isinstance(line, ast.FunctionDef)][:8]:
            yield scope.rewrite(node.func, "function", 0.25, other)


def ownerless_methods(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    """A method called as a function: `count(x)` or `count(items, x)` for `items.count(x)`."""
    if isinstance(node.func, ast.Name) and (method := node.func.id) in _METHODS and scope.is_unknown(method):
        for name in scope.sequences:
            yield scope.rewrite(node.func, "unknown-name", 0.8, f"{name}.{method}")
        if node.args:
            rest = ", ".join(map(scope.source.code, node.args[1:]))
            yield scope.rewrite(node, "unknown-name", 0.8, f"{scope.source.atom(node.args[0])}.{method}({rest})")


def arguments(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    for first, second in zip(node.args[:4], node.args[1:], strict=False):
        yield scope.edit(node, "order", 0.35, *scope.source.swap(first, second))


def argument_counts(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    """A call of one of the file's own functions with an argument too few or too many."""
    name = called(node)
    own = [line for line in scope.source.tree.body if isinstance(line, ast.FunctionDef) and line.name == name]
    if not own or node.keywords or not isinstance(node.func, ast.Name):
        return
    given = [scope.source.code(argument) for argument in node.args[:6]]
    places = range(len(given) + 1)
    match len(own[-1].args.args) - len(given):
        case 1:
            lists = [[*given[:place], other, *given[place:]] for other in scope.variables for place in places]
        case -1:
            lists = [given[:place] + given[place + 1 :] for place in places]
        case _:
            lists = []
    for others in lists:
        yield scope.rewrite(node, "arguments", 0.7, f"{name}({', '.join(others)})")


def uncalled(scope: Scope, node: ast.Name) -> Iterator[Edit]:
    """One of the file's own functions, named but not called."""
    own = [line for line in scope.source.tree.body if isinstance(line, ast.FunctionDef) and line.name == node.id]
    if not own or node.id in scope.variables or isinstance(scope.source.parents[node], ast.Call | ast.keyword):
        return
    loops = [outer.target for outer in scope.source.around_in_scope(node) if isinstance(outer, ast.For)]
    fields = [f"{item.id}[{field}]" for item in loops if isinstance(item, ast.Name) for field in (0, 1)]
    for given in islice(permutations([*fields, *scope.variables], len(own[-1].args.args)), 30):
        yield scope.rewrite(node, "arguments", 0.6, f"{node.id}({', '.join(given)})")


def hidden_builtins(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    """A variable with the name of a built-in that is called too."""
    name = node.func.id if isinstance(node.func, ast.Name) else ""
    if name in scope.assigned and name not in scope.parameters and hasattr(builtins, name):
        source = scope.source
        places = [n for n in scope.names if n.id == name and getattr(source.parents[n], "func", None) is not n]
        edit = scope.edit(places[0], "name", 0.95, *(source.replace(place, f"{name}_") for place in places))
        yield edit.also_at(place.lineno for place in places)


def sides(scope: Scope, node: ast.Assign) -> Iterator[Edit]:
    if isinstance(node.targets[0], ast.Name | ast.Subscript) and isinstance(node.value, ast.Name | ast.Subscript):
        yield scope.edit(node, "order", 0.35, *scope.source.swap(node.targets[0], node.value))


def pairs(scope: Scope, node: ast.Tuple) -> Iterator[Edit]:
    if len(node.elts) == 2:
        yield scope.edit(node, "order", 0.3, *scope.source.swap(*node.elts))


def attributes(scope: Scope, node: ast.Attribute) -> Iterator[Edit]:
    source = scope.source
    end = source.end(node)
    if (method := source.code(node.value)) in _METHODS and scope.is_unknown(method) and node.attr in scope.variables:
        yield scope.rewrite(node, "unknown-name", 0.95, f"{node.attr}.{method}")
    if isinstance(node.value, ast.Name) and node.value.id == "self":
        own = scope.attributes
        others = dict.fromkeys(own[:8], 0.25) | dict.fromkeys(_close(node.attr, own), 0.7)
    elif node.attr not in _METHODS:
        others = dict.fromkeys(_close(node.attr, _METHODS), 0.8)
    else:
        others = {}
    for other, likelihood in others.items():
        yield scope.edit(node, "name", likelihood, Patch(end - len(node.attr), end, other))


def missing_self(scope: Scope, node: ast.Name) -> Iterator[Edit]:
    if not isinstance(scope.source.parents.get(scope.node), ast.ClassDef) or node.id not in scope.variables:
        return
    if node.id in scope.attributes or (isinstance(node.ctx, ast.Store) and node.id not in scope.read):
        yield scope.rewrite(node, "name", 0.7, f"self.{node.id}")


def leftovers(scope: Scope, node: ast.For) -> Iterator[Edit]:
    """A loop's variable, used after the loop as if it held the item that the loop picked. It holds the last one."""
    source = scope.source
    picks = node.body[-1]
    if not isinstance(node.target, ast.Name) or not isinstance(picks, ast.If) or picks.orelse:
        return
    name, block = node.target.id, source.block(node)
    after = block[block.index(node) + 1 :]
    uses = [use for use in each(ast.Name, after) if use.id == name]
    if uses and not stores(after, name) and None not in (source.indent(node), source.indent(picks.body[-1])):
        picked = f"{name}_picked"
        start = source.before(node, f"{picked} = {source.atom(node.iter)}[0]")
        patches = source.after(picks.body[-1], f"{picked} = {name}"), *(source.replace(use, picked) for use in uses)
        for edit in scope.edit(uses[0], "name", 0.7, *patches), scope.edit(uses[0], "name", 0.65, start, *patches):
            yield edit.also_at(use.lineno for use in uses)
