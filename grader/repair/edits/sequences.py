"""Edits of how code goes over, looks into, adds to and converts its values."""

import ast
from collections.abc import Iterator

from grader.code.nodes import called, mutations
from grader.code.patch import Patch
from grader.repair.edits.edit import Edit, Kind
from grader.repair.edits.scope import Scope

_IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "remove", "add", "update", "clear"}
_WRAPPERS = {"list", "tuple", "set", "str", "int", "float", "round", "abs", "len", "sorted", "reversed", "print"}


def loops(scope: Scope, node: ast.For | ast.comprehension) -> Iterator[Edit]:
    """Going over the items where the indices are meant, and the other way round."""
    source = scope.source
    items, code = node.iter, source.code(node.iter)
    match items:
        case ast.Call(func=ast.Name(id="range"), args=[*_, ast.Call(func=ast.Name(id="len"), args=[inner])]):
            yield scope.rewrite(items, "loop", 0.35, source.code(inner))
        case ast.Call(func=ast.Name(id="range")):
            for argument in items.args:
                if isinstance(argument, ast.Name):
                    likelihood = 0.9 * scope.as_sequence(argument)
                    yield scope.rewrite(argument, "loop", likelihood, f"len({argument.id})")
                    yield scope.rewrite(items, "loop", likelihood * 0.6, argument.id)
        case ast.Call(func=ast.Name(id="len" | "enumerate" as function), args=[inner]):
            yield scope.rewrite(items, "loop", 0.9 * (function == "len"), f"range({code})")
            yield scope.rewrite(items, "loop", 0.5, source.code(inner))
        case _:
            atom = source.atom(items)
            indexes = isinstance(node.target, ast.Name) and node.target.id in scope.numbers
            yield scope.rewrite(items, "loop", 0.8 if indexes else 0.3, f"range(len({code}))")
            yield scope.rewrite(items, "loop", 0.9 if scope.as_number(items) == 1 else 0.1, f"range({code})")
            yield scope.rewrite(items, "copy", 0.5, f"list({code})")
            yield scope.rewrite(items, "bound", 0.15, f"{atom}[1:]")
            yield scope.rewrite(items, "bound", 0.12, f"{atom}[:-1]")
            if isinstance(node.target, ast.Tuple):
                yield scope.rewrite(items, "loop", 0.5, f"enumerate({code})")
                yield scope.rewrite(items, "loop", 0.5, f"{atom}.items()")
    yield scope.rewrite(items, "direction", 0.22, f"reversed({code})")


def stale_lengths(scope: Scope, node: ast.Assign) -> Iterator[Edit]:
    """A length that is worked out once, of a list that goes on changing."""
    match node:
        case ast.Assign([ast.Name(length)], ast.Call(ast.Name("len"), [ast.Name(items)])):
            if scope.assigned.count(length) == 1 and (mutations(scope.body, items) or items in scope.assigned):
                for use in scope.names:
                    if use.id == length and isinstance(use.ctx, ast.Load):
                        yield scope.rewrite(use, "bound", 0.6, f"len({items})")


def shrinking_ranges(scope: Scope, node: ast.For) -> Iterator[Edit]:
    """A loop takes items out. Positions then shift, unless it starts at the end; and the items can run out."""
    source = scope.source
    if not isinstance(node.iter, ast.Call) or called(node.iter) != "range" or not node.iter.args:
        return
    is_position = source.code(node.target) in scope.read
    for items in scope.variables:
        if not any(called(change) in (None, "pop", "remove") for change in mutations(node.body, items)):
            continue
        if is_position:
            bounds = ", ".join([*map(source.code, node.iter.args[:-1][:1]), f"len({items})"])
            yield scope.rewrite(node.iter, "direction", 0.6, f"reversed(range({bounds}))")
        else:
            rounds = node.iter.args[:2][-1]
            yield scope.rewrite(rounds, "bound", 0.6, f"min({source.code(rounds)}, len({items}))")


def first_matches(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    """`remove` and `index` take the first of equal items, where the last is meant."""
    match node:
        case ast.Call(ast.Attribute(ast.Name(items), "remove" | "index" as method), [item]):
            last = f"len({items}) - 1 - {items}[::-1].index({scope.source.code(item)})"
            text = f"{items}.pop({last})" if method == "remove" else f"({last})"
            yield scope.rewrite(node, "direction", 0.4 if method == "remove" else 0.15, text)


def indices(scope: Scope, node: ast.Subscript) -> Iterator[Edit]:
    source = scope.source
    value = source.atom(node.value)
    if not isinstance(node.ctx, ast.Load):
        return
    yield scope.rewrite(node, "index", 0.28, value)
    if isinstance(node.slice, ast.Slice):
        if node.slice.step is None:
            lower, upper = (source.code(bound) if bound else "" for bound in (node.slice.lower, node.slice.upper))
            for other in (f"{upper}:{lower}", f"{lower}:", f":{upper}", lower or upper or ":"):
                yield scope.rewrite(node, "bound", 0.25, f"{value}[{other}]")
        return
    index = source.code(node.slice)
    yield scope.rewrite(node, "index", 0.12, f"{value}[{index}:]")
    yield scope.rewrite(node, "index", 0.12, f"{value}[:{index}]")
    if isinstance(node.slice, ast.Name):
        yield scope.rewrite(node, "index", 0.25, index)
    elif isinstance(node.slice, ast.BinOp):
        yield scope.rewrite(node.slice, "index", 0.08, f"({index}) % len({value})")
    if isinstance(node.value, ast.Subscript):
        yield scope.edit(node, "order", 0.3, *source.swap(node.value.slice, node.slice))


def missing_indices(scope: Scope, node: ast.Name | ast.Subscript) -> Iterator[Edit]:
    """A whole tuple where one of its fields is meant, or an index where the item is."""
    source = scope.source
    parent = source.parents[node]
    used = isinstance(parent, ast.Compare | ast.Assign | ast.AugAssign | ast.Return | ast.BinOp | ast.List)
    if not isinstance(node.ctx, ast.Load) or not (used or (isinstance(parent, ast.Call) and node in parent.args)):
        return
    code = source.code(node)
    likelihood = (0.22 if isinstance(parent, ast.Compare) else 0.1) * (scope.as_sequence(node) > 0)
    for field in (0, 1):
        yield scope.rewrite(node, "index", likelihood, f"{code}[{field}]")
    if code in scope.numbers:
        for name in scope.sequences:
            yield scope.rewrite(node, "index", 0.22, f"{name}[{code}]")
    elif code in scope.sequences:
        yield scope.rewrite(node, "conversion", 0.2, f"len({code})")
        for name in scope.numbers:
            yield scope.rewrite(node, "index", 0.18, f"{code}[{name}]")


def compared_fields(scope: Scope, node: ast.Compare) -> Iterator[Edit]:
    source = scope.source
    sides = [node.left, *node.comparators]
    if all(isinstance(side, ast.Name | ast.Subscript) and scope.as_sequence(side) for side in sides):
        for field in (0, 1):
            yield scope.edit(node, "index", 0.3, *(source.replace(s, f"{source.code(s)}[{field}]") for s in sides))


def brackets(scope: Scope, node: ast.Subscript | ast.Call | ast.Attribute) -> Iterator[Edit]:
    source = scope.source
    parent = source.parents[node]
    match node:
        case ast.Subscript(value=ast.Attribute() | ast.Name() as value) if not isinstance(node.slice, ast.Slice):
            code = source.code(value)
            if isinstance(node.ctx, ast.Load) and code not in scope.variables:
                likelihood = 0.1 if code.startswith("self.") or scope.types(value) else 0.85
                yield scope.rewrite(node, "brackets", likelihood, f"{code}({source.code(node.slice)})")
        case ast.Call(func=ast.Name(id=name), args=[index]) if name in scope.variables:
            yield scope.rewrite(node, "brackets", 0.9, f"{name}[{source.code(index)}]")
        case ast.Attribute(ctx=ast.Load()) if getattr(parent, "func", None) is not node:
            likelihood = 0.15 if source.code(node.value) == "self" else 0.85
            yield scope.rewrite(node, "brackets", likelihood, f"{source.code(node)}()")


def additions(scope: Scope, node: ast.AugAssign | ast.BinOp | ast.Call) -> Iterator[Edit]:
    """An item where a sequence of one item is meant, and the other way round."""
    source = scope.source
    match node:
        case ast.AugAssign(op=ast.Add(), target=target, value=value):
            yield from _joined(scope, value, scope.as_sequence(target))
        case ast.BinOp(op=ast.Add(), left=left, right=right):
            yield from _joined(scope, right, scope.as_sequence(left) * 0.8)
            yield from _joined(scope, left, scope.as_sequence(right) * 0.7)
        case ast.Call(
            func=ast.Attribute(value=owner, attr="append" | "extend" | "add" | "insert" as name), args=[item]
        ):
            items, code = source.atom(owner), source.code(item)
            for other in ("append", "extend", "add"):
                yield scope.rewrite(node, "adding", 0.15 if other == "add" else 0.5, f"{items}.{other}({code})")
            yield scope.rewrite(node, "direction", 0.3 * (name == "append"), f"{items}.insert(0, {code})")
            if isinstance(item, ast.List | ast.Tuple) and len(item.elts) == 1:
                yield scope.rewrite(item, "adding", 0.7, source.code(item.elts[0]))
            if isinstance(source.parents[node], ast.Expr) and isinstance(owner, ast.Name):
                yield scope.rewrite(node, "adding", 0.2, f"{items} += ({code},)")
        case ast.Call(func=ast.Attribute(attr="pop"), args=[] | [ast.Constant()]):
            # Without the list's name, so that the same mistake with another list is seen to be the same.
            patch = Patch(source.end(node.func) - len("pop"), source.end(node), "pop()" if node.args else "pop(0)")
            yield scope.edit(node, "index", 0.4, patch)


def _joined(scope: Scope, node: ast.expr, fit: float) -> Iterator[Edit]:
    source = scope.source
    match node:
        case ast.List(elts=[item]) | ast.Tuple(elts=[item]) | ast.Call(func=ast.Name(id="list" | "tuple"), args=[item]):
            yield scope.rewrite(node, "adding", 0.35 * fit, source.atom(item))
        case _:
            item = node
            yield scope.rewrite(node, "conversion", 0.3 * fit, f"str({source.code(node)})")
            yield scope.rewrite(node, "conversion", 0.2 * (1 - fit), f"int({source.code(node)})")
    yield scope.rewrite(node, "adding", 0.8 * fit, f"[{source.code(item)}]")
    yield scope.rewrite(node, "adding", 0.55 * fit, f"({source.code(item)},)")


def empties(scope: Scope, node: ast.List | ast.Tuple | ast.Dict | ast.Constant) -> Iterator[Edit]:
    """The wrong kind of thing to start from."""
    source = scope.source
    code = source.code(node)
    if not isinstance(source.parents[node], ast.Assign) or not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return
    if code in ("[]", "()", "{}", "''", '""', "None"):
        for other, likelihood in {"[]": 0.75, "()": 0.35, "0": 0.25, '""': 0.2, "{}": 0.15, "set()": 0.1}.items():
            yield scope.rewrite(node, "initial-value", likelihood, other)
    elif isinstance(node, ast.List | ast.Tuple):
        yield scope.rewrite(node, "initial-value", 0.45, "[]" if isinstance(node, ast.List) else "()")
        items = ", ".join(map(source.code, node.elts))
        yield scope.rewrite(node, "conversion", 0.3, f"({items},)" if isinstance(node, ast.List) else f"[{items}]")


def results(scope: Scope, node: ast.Return) -> Iterator[Edit]:
    source = scope.source
    if node.value is None or isinstance(node.value, ast.Constant):
        return
    value, atom = node.value, source.atom(node.value)
    code = atom if isinstance(value, ast.Tuple) else source.code(value)
    sequence, number = scope.as_sequence(value), scope.as_number(value)
    converters = {"list": 0.55 * sequence, "tuple": 0.55 * sequence, "''.join": 0.15 * sequence, "set": 0.1 * sequence}
    converters |= {"int": 0.3 * number, "float": 0.2 * number, "round": 0.15 * number, "str": 0.12, "bool": 0.12}
    for function, likelihood in converters.items():
        yield scope.rewrite(value, "conversion", likelihood, f"{function}({code})")
    yield scope.rewrite(value, "direction", 0.5 * sequence, f"{atom}[::-1]")
    yield scope.rewrite(value, "bound", 0.15 * sequence, f"{atom}[:-1]")
    yield scope.rewrite(value, "bound", 0.15 * sequence, f"{atom}[1:]")
    for name in scope.parameters:
        yield scope.rewrite(value, "bound", 0.5 * sequence * scope.as_number(ast.Name(name)), f"{atom}[:{name}]")


def conversions(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    source = scope.source
    name, code = called(node), source.code(node)
    if name == "input" and called(source.parents[node]) not in ("int", "float"):
        yield scope.rewrite(node, "conversion", 0.8, f"int({code})")
        yield scope.rewrite(node, "conversion", 0.6, f"float({code})")
    elif name in ("map", "filter", "zip", "reversed", "range", "keys", "values", "items", "set"):
        yield scope.rewrite(node, "conversion", 0.4 * (not isinstance(source.parents[node], ast.For)), f"list({code})")
    if name in _WRAPPERS and isinstance(node.func, ast.Name) and len(node.args) == 1:
        kept = not isinstance(source.parents[node], ast.Expr)
        likelihood = 0.9 if name == "print" else 0.1 if name == "len" else 0.25
        kind: Kind = "print-or-return" if name == "print" else "conversion"
        yield scope.rewrite(node, kind, likelihood * kept, source.atom(node.args[0]))


def orderings(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    name = called(node)
    given = {keyword.arg for keyword in node.keywords}
    end = scope.source.end(node) - 1
    separator = ", " if (node.args or given) and not scope.source.code(node)[:-1].rstrip().endswith(",") else ""
    if name in ("sort", "sorted") and "reverse" not in given:
        yield scope.edit(node, "direction", 0.6, Patch(end, end, f"{separator}reverse=True"))
    if name in ("sort", "sorted", "min", "max") and "key" not in given:
        for function in (last for last in node.args[-1:] if isinstance(last, ast.Lambda)):
            yield scope.rewrite(function, "arguments", 0.95, f"key={scope.source.code(function)}")
        for table in (table for table in scope.variables if "dict" in scope.types(ast.Name(table))):
            yield scope.edit(node, "key", 0.6, Patch(end, end, f"{separator}key={table}.get"))
        yield scope.edit(node, "key", 0.35, Patch(end, end, f"{separator}key=lambda item: item[1]"))
        yield scope.edit(node, "key", 0.2, Patch(end, end, f"{separator}key=len"))


def in_place(scope: Scope, node: ast.Attribute) -> Iterator[Edit]:
    """The result of a method that changes its list and returns None. Its brackets may be missing too."""
    source = scope.source
    if node.attr not in _IN_PLACE or not isinstance(node.ctx, ast.Load):
        return
    call = source.parents[node]
    use = call if isinstance(call, ast.Call) and call.func is node else node
    parent = source.parents[use]
    owner, code = source.code(node.value), source.code(use) + "()" * (use is node)
    if owner == "list" and owner not in scope.variables and isinstance(use, ast.Call) and use.args:
        owner = source.code(use.args[0])  # `list.reverse(items)`
    kind: Kind = "brackets" if use is node else "in-place"
    statement = next((outer for outer in source.around_in_scope(node) if isinstance(outer, ast.stmt)), None)
    if isinstance(parent, ast.Expr):
        if node.attr == "sort" and isinstance(use, ast.Call):
            options = "".join(f", {source.code(keyword)}" for keyword in use.keywords)
            yield scope.rewrite(use, "copy", 0.3, f"{owner} = sorted({owner}{options})")
    elif isinstance(parent, ast.Assign | ast.AugAssign | ast.Compare) and owner == source.code(_left(parent)):
        yield scope.rewrite(parent, kind, 0.95, code)
    elif statement is not None and source.indent(statement) is not None:
        yield scope.edit(use, kind, 0.9, source.before(statement, code), source.replace(use, owner))
        yield scope.rewrite(use, kind, 0.8 * (node.attr == "reverse"), f"{owner}[::-1]")


def _left(node: ast.Assign | ast.AugAssign | ast.Compare) -> ast.expr:
    return (
        node.targets[0] if isinstance(node, ast.Assign) else node.left if isinstance(node, ast.Compare) else node.target
    )


def copies(scope: Scope, node: ast.Assign) -> Iterator[Edit]:
    if isinstance(node.value, ast.Name | ast.Attribute):
        code = scope.source.code(node.value)
        yield scope.rewrite(node.value, "copy", 0.6 * scope.as_sequence(node.value), f"list({code})")
        yield scope.rewrite(node.value, "copy", 0.2 * scope.as_sequence(node.value), f"{code}.copy()")
